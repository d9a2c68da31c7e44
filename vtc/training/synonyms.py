"""Pairs of words, in each of their forms, of which the second can stand for the first."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from pictomark.encoders.training.grammar import inflected

_TAGS = {"nouns": ("NN", "NNS"), "verbs": ("VB", "VBZ", "VBG", "VBD"), "adjectives": ("JJ",)}


@cache
def synonym_pairs() -> frozenset[tuple[str, str]]:
    written = tomllib.loads((files(__package__) / "synonyms.toml").read_text("utf-8"))
    pairs = set()
    for kind, groups in written.items():
        for group in re.split(r"[|\n]", groups):
            alike, _, general = map(str.split, group.replace(">>", ">").partition(">"))
            others = general if ">>" in group else alike + general
            pairs |= {
                (inflected(word, tag), inflected(other, tag))
                for word in alike
                for other in others
                for tag in _TAGS[kind]
                if other != word
            }
    return frozenset(pairs)
