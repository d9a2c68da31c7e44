"""The one path from responses to results."""

import logging
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Self

from pictomark.calibration.calibration import FILE_NAME, Calibration
from pictomark.encoders.devices import best_device
from pictomark.encoders.pictures import Picture
from pictomark.encoders.siglip import Siglip
from pictomark.errors import InputError, ModelError, name_a_few
from pictomark.garbage import collector_paused
from pictomark.scoring.deciding import Decider, RawScores
from pictomark.scoring.features import FeatureExtractor, in_chunks
from pictomark.scoring.grading import Grader
from pictomark.scoring.key_points.rubrics import rubric_of
from pictomark.scoring.model import Model
from pictomark.scoring.prompts import Prompt, PromptSettings, PromptSummary, Task, as_prompt
from pictomark.scoring.results import Response, Result
from pictomark.scoring.second_reader import OFF, SecondReader
from pictomark.settings import ScoringSettings

PathLike = str | os.PathLike[str]
# Raw scores keep the words that are this likely to be wrong, for a later, lower word threshold.
KEPT_WORD_PROBABILITY = 0.2
log = logging.getLogger("pictomark.scoring")


class Scorer:
    def __init__(self, settings: ScoringSettings, calibration: Calibration | None = None) -> None:
        self.model = Model(settings, best_device())
        path = settings.calibration or settings.model / FILE_NAME
        self.calibration = calibration or Calibration.load(path)
        if self.calibration.model != self.model.version:
            command = "calibrate" if self.calibration.exam else "train calibration"
            raise ModelError(
                f"{path} was made for model {self.calibration.model}, not {self.model.version}. "
                f"Use that model, or run `pictomark {command}` again with this one."
            )
        self._word_threshold = settings.word_threshold
        self._strangers: set[str] = set()
        self._wants_second_reader = settings.second_reader
        if self.model.vtc is None:
            log.warning("This model flags no words until you run `pictomark train vtc` for it.")

    @classmethod
    def load(
        cls,
        model: PathLike | None = None,
        *,
        calibration: PathLike | None = None,
        word_threshold: float | None = None,
        encoder_dir: PathLike | None = None,
        second_reader: bool | None = None,
    ) -> Self:
        """The shipped model and calibration, unless arguments or PICTOMARK_* name others."""
        return cls(
            ScoringSettings.resolve(
                model=model,
                calibration=calibration,
                word_threshold=word_threshold,
                encoder_dir=encoder_dir,
                second_reader=second_reader,
            )
        )

    def recalibrated(self, calibration: Calibration) -> Self:
        """A scorer that shares this one's networks, for another calibration of the same model."""
        assert calibration.model == self.model.version
        second, twin = self.second_reader, copy(self)
        twin.calibration, twin._strangers = calibration, set()
        twin.second_reader = second and second.recalibrated(calibration)
        return twin

    @cached_property
    def second_reader(self) -> SecondReader | None:
        """Settled once, so that no result depends on what else its batch needed."""
        encoder, distilled = self.model.encoder, self.model.relevance.settings.distilled
        if not (self._wants_second_reader and distilled and isinstance(encoder, Siglip)):
            return None
        try:
            return SecondReader(encoder, self.calibration)
        except ModelError as error:
            log.warning("The first reader will work alone. %s", error)
            return None

    def score(
        self,
        picture: PathLike | Sequence[PathLike],
        texts: Iterable[str],
        *,
        question: str = "",
        min_words: int | None = None,
        task: Task | str | None = None,
    ) -> list[Result]:
        """Score texts about one picture, or several in order. Their ids count from "1"."""
        if isinstance(texts, str):
            raise InputError("Give the texts as a list, even when there is only one.")
        paths = [picture] if isinstance(picture, (str, os.PathLike)) else list(picture)
        if not paths:
            raise InputError("Give at least one picture.")
        prompt_id = Path(paths[0]).stem
        responses = [
            Response(str(at), prompt_id, text, question, min_words)
            for at, text in enumerate(texts, start=1)
        ]
        settings = PromptSettings(task=None if task is None else Task.named(task))
        prompt = Prompt(Picture.of(list(map(Picture.read, paths)), prompt_id), settings)
        return list(self.score_responses(responses, {prompt_id: prompt}))

    def score_responses(
        self, responses: Iterable[Response], pictures: Mapping[str, PathLike | Picture | Prompt]
    ) -> Iterator[Result]:
        """Score responses to any prompts, in order. `pictures` is keyed by `prompt_id`."""
        return (result for result, _ in self._scored(responses, pictures, math.inf))

    def score_with_raw_scores(
        self, responses: Iterable[Response], pictures: Mapping[str, Picture | Prompt]
    ) -> Iterator[tuple[Result, RawScores]]:
        """Each result with what it takes to grade it again under other thresholds."""
        least_kept = self.calibration.suspicion_at(KEPT_WORD_PROBABILITY)
        return self._scored(responses, pictures, least_kept)

    def summary(self, prompt: PathLike | Picture | Prompt, question: str = "") -> PromptSummary:
        """What scoring makes of a prompt: its task, pictures, printed words and key points."""
        read = self.model.prompts.read(as_prompt(prompt), question, self.calibration)
        rubric, seen = rubric_of(read, self.model, self.calibration), read.pictures
        return PromptSummary(
            task=seen.task,
            pictures=len(seen.views),
            panels=seen.panels,
            printed=seen.printed,
            key_points=tuple(rubric.key_points() if rubric else ()),
        )

    def _scored(
        self,
        responses: Iterable[Response],
        pictures: Mapping[str, PathLike | Picture | Prompt],
        least_kept: float,
    ) -> Iterator[tuple[Result, RawScores]]:
        calibration = self.calibration
        prompts = {prompt_id: as_prompt(each) for prompt_id, each in pictures.items()}
        # A damaged picture or a missing encoder is an error before any result is given.
        self.model.encoder.views([part for each, _ in prompts.values() for part in each.parts()])
        unknown = [each for each, _ in prompts.values() if not calibration.knows(each.digest)]
        if calibration.exam:
            self._warn_of_strangers(unknown)
        twice = any(calibration.reads_twice(each.digest) for each, _ in prompts.values())
        second = self.second_reader if twice else None
        decider = Decider(calibration, self._word_threshold)
        grader = Grader(decider, self.model.lexicon, least_kept, second.version if second else OFF)
        extractor = FeatureExtractor(
            self.model, calibration, second, grader.least_suspicion, grader.least_kept
        )
        for chunk in in_chunks(responses):
            with collector_paused():
                scored = list(
                    grader.results(extractor.extract(chunk, prompts, calibration.needs_vectors))
                )
            yield from scored

    def _warn_of_strangers(self, pictures: list[Picture]) -> None:
        if new := [each for each in pictures if each.digest not in self._strangers]:
            self._strangers.update(each.digest for each in new)
            log.warning(
                "The calibration has no labels for %s, or the file has changed since. The model's "
                "own relevance thresholds apply there, so the error rates in the report don't.",
                name_a_few([f"{Path(each.name).name} ({each.digest[:12]})" for each in new]),
            )
