"""The texts that are timed. No sentence appears twice, even in another letter case."""

import random
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from benchmarks.made_up import OFF_TOPIC_SHARE
from benchmarks.sets import ON_TOPIC
from pictomark.encoders.pictures import Picture
from pictomark.encoders.text import split_sentences, words_of
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_responses
from pictomark.scoring.results import Response

ESSAY_WORDS = 150
_BEFORE = (
    "",
    "Now",
    "Here",
    "So",
    "Well",
    "Today",
    "I think",
    "Maybe",
    "I see",
    "Look",
    "Yes",
    "And",
)
_AFTER = ("", "now", "here", "too", "again", "today", "I think", "there")


class Workload(NamedTuple):
    responses: list[Response]
    folder: Path

    @classmethod
    def read(cls, data: Path, name: str) -> "Workload":
        """As the set has them, repeats and all."""
        file, where = ON_TOPIC[name]
        return cls(read_responses(data / file, where), (data / file).parent / "pictures")

    def pictures(self) -> dict[str, Picture]:
        return read_pictures(self.folder, self.responses)

    def distinct(self) -> "Workload":
        seen: set[tuple[str, ...]] = set()
        kept = []
        for response in self.responses:
            sentences = {sentence.words for sentence in split_sentences(response.text)}
            if sentences and not sentences & seen:
                seen |= sentences
                kept.append(response)
        return self._replace(responses=kept)

    def with_strays(self) -> "Workload":
        """With 2% moved to another prompt."""
        rng, responses = random.Random(0), list(self.responses)
        prompts = {each.prompt_id for each in responses}
        for at in rng.sample(range(len(responses)), round(OFF_TOPIC_SHARE * len(responses))):
            elsewhere = rng.choice(sorted(prompts - {responses[at].prompt_id}))
            responses[at] = replace(responses[at], prompt_id=elsewhere)
        return self._replace(responses=responses)

    def joined(self, words: int) -> "Workload":
        """Essays of about that length, each from answers to one picture."""
        drafts: dict[str, str] = {}
        essays = []
        for each in self.responses:
            text = each.text.strip().rstrip(".")
            drafts[each.prompt_id] = (
                f"{drafts.get(each.prompt_id, '')} {text[:1].upper()}{text[1:]}."
            )
            if len(words_of(drafts[each.prompt_id])) >= words - 5:
                essays.append(replace(each, text=drafts.pop(each.prompt_id).strip()))
        return self._replace(responses=essays)

    def grown(self, count: int) -> "Workload":
        """Each answer again and again, between other little words."""
        texts = (
            (each.prompt_id, f"{before} {each.text.rstrip('. ')} {after}".strip() + ".")
            for before, after in product(_BEFORE, _AFTER)
            for each in self.responses
        )
        grown = [Response(f"r{number}", *each) for number, each in enumerate(islice(texts, count))]
        return self._replace(responses=grown)
