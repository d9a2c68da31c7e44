"""A prompt with its question, read once for all the responses to it."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import torch
from torch import Tensor

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.cohort import PictureCohort
from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.text import words_of
from pictomark.scoring.picture_features import PictureFeatures, PictureReader
from pictomark.scoring.prompts import Prompt, PromptSettings
from pictomark.scoring.tasks.chart_facts import ChartFacts
from pictomark.scoring.tasks.charts import ChartTerms
from pictomark.scoring.tasks.questions import cues_in
from pictomark.scoring.tasks.terms import terms_of

REMEMBERED = 256
# A sentence restates the question when it has this share of the question's terms, and this share of
# its own terms are the question's.
RESTATED, BORROWED, FEWEST_ASKED = 0.5, 0.75, 2
Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class PromptFeatures:
    pictures: PictureFeatures
    question: str
    settings: PromptSettings
    lexicon: Lexicon
    cohort: PictureCohort | None = None

    def restates_question(self, terms: Sequence[str]) -> bool:
        asked, own = self._asked, set(terms)
        shared = len(asked & own)
        return shared >= max(FEWEST_ASKED, RESTATED * len(asked), BORROWED * len(own))

    def echoes_question(self, terms: Sequence[str]) -> bool:
        return len(self._asked.intersection(terms)) >= FEWEST_ASKED

    @cached_property
    def chart_terms(self) -> ChartTerms:
        """Print can be misread, and a learner can copy it as it is, so both spellings count."""
        return ChartTerms(terms_of([*self._words, *self.lexicon.respelt(self._words)]))

    @cached_property
    def chart_facts(self) -> ChartFacts:
        return ChartFacts(self._words, self.pictures.chart_kinds or {})

    @cached_property
    def _asked(self) -> frozenset[str]:
        return frozenset(terms_of(self.lexicon.respelt(words_of(self.question))))

    @cached_property
    def _words(self) -> list[str]:
        return words_of("\n".join([self.question, *self.pictures.printed]))


class PromptReader:
    def __init__(self, pictures: PictureReader, lexicon: Lexicon) -> None:
        self._pictures, self._lexicon = pictures, lexicon
        self._known_pictures: OrderedDict[Hashable, PictureFeatures] = OrderedDict()
        self._known_prompts: OrderedDict[Hashable, PromptFeatures] = OrderedDict()

    def read(self, prompt: Prompt, question: str, calibration: Calibration) -> PromptFeatures:
        """For a calibration of format 1, a lone picture with nothing set is simply described."""
        infer = calibration.format > 1
        (picture, settings), cues = prompt, cues_in(question)

        def pictures() -> PictureFeatures:
            if infer or settings.task or settings.panels or len(picture.parts()) > 1:
                return self._pictures.read(prompt, cues)
            return self._pictures.whole(picture)

        key = picture.digest, settings.task, settings.panels, cues, infer
        seen = _remembered(self._known_pictures, key, pictures)
        cohort = calibration.cohort.of(picture.digest) if calibration.cohort else None
        return _remembered(
            self._known_prompts,
            (seen, question, settings.version, cohort and calibration.curves),
            lambda: PromptFeatures(seen, question, settings, self._lexicon, cohort),
        )


def _remembered(
    known: OrderedDict[Hashable, Value], key: Hashable, make: Callable[[], Value]
) -> Value:
    """Unlike `lru_cache`, it holds no picture's file."""
    value = known.pop(key, None) or make()
    known[key] = value
    if len(known) > REMEMBERED:
        known.popitem(last=False)
    return value


def stacked_views(prompts: Iterable[PromptFeatures]) -> tuple[list[int], Tensor]:
    """Each prompt's row, and the views. Prompts that differ only in their question share a row."""
    rows: dict[PictureFeatures, int] = {}
    found = [rows.setdefault(prompt.pictures, len(rows)) for prompt in prompts]
    return found, torch.stack([each.overall for each in rows])
