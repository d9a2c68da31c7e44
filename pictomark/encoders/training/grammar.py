"""Sentences and paragraphs drawn from `grammar.toml`, about what captions seldom mention."""

import random
import re
import tomllib
from functools import cache
from importlib.resources import files

from lemminflect import getInflection

from pictomark.encoders.training.corpus import Words, training_words

ROOM_SETTINGS = ("sleeping", "cooking", "washing", "sitting", "meeting", "")
KEEPS_TO_SETTING = 0.9
_SLOT = re.compile(r"\{(\w+)(?::(\w+))?\}")


def generated(rule: str, rng: random.Random, setting: str = "") -> Words:
    return training_words(re.sub(r"\ba (?=[aeio]|um)", "an ", _expanded(rule, rng, setting)))


def _expanded(rule: str, rng: random.Random, setting: str) -> str:
    if f"{setting}.{rule}" in _rules() and rng.random() < KEEPS_TO_SETTING:
        rule = f"{setting}.{rule}"

    def fill(slot: re.Match[str]) -> str:
        words, tag = _expanded(slot[1], rng, setting).split(), slot[2]
        if tag:
            head = -1 if tag == "NNS" else 0
            words[head] = inflected(words[head], tag)
        return " ".join(words)

    return _SLOT.sub(fill, rng.choice(_rules()[rule]))


@cache
def inflected(lemma: str, tag: str) -> str:
    return str(getInflection(lemma, tag)[0])


@cache
def _rules() -> dict[str, list[str]]:
    written = tomllib.loads((files(__package__) / "grammar.toml").read_text("utf-8"))
    return {name: re.split(r"\s*[|\n]\s*", text.strip()) for name, text in written.items()}
