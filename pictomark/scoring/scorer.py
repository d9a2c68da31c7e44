"""The one path from responses to results."""

import logging
import math
import os
from collections.abc import Iterable, Iterator, Mapping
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
from pictomark.scoring.model import Model
from pictomark.scoring.results import PICTURE_VERSION_LENGTH, Response, Result, Versions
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
        twin.second_reader = second and second.doubting(twin._doubt())
        return twin

    @cached_property
    def second_reader(self) -> SecondReader | None:
        """Settled once, so that no result depends on what else its batch needed."""
        encoder, distilled = self.model.encoder, self.model.relevance.settings.distilled
        if not (self._wants_second_reader and distilled and isinstance(encoder, Siglip)):
            return None
        try:
            return SecondReader(encoder, self._doubt())
        except ModelError as error:
            log.warning("The first reader will work alone. %s", error)
            return None

    def score(
        self,
        picture: PathLike,
        texts: Iterable[str],
        *,
        question: str = "",
        min_words: int | None = None,
    ) -> list[Result]:
        """Score texts about one picture. Their ids count from "1"."""
        if isinstance(texts, str):
            raise InputError("Give the texts as a list, even when there is only one.")
        prompt_id = Path(picture).stem
        responses = [
            Response(str(at), prompt_id, text, question, min_words)
            for at, text in enumerate(texts, start=1)
        ]
        return list(self.score_responses(responses, {prompt_id: picture}))

    def score_responses(
        self, responses: Iterable[Response], pictures: Mapping[str, PathLike | Picture]
    ) -> Iterator[Result]:
        """Score responses to any prompts, in order. `pictures` is keyed by `prompt_id`."""
        return (result for result, _ in self._scored(responses, pictures, math.inf))

    def score_with_raw_scores(
        self, responses: Iterable[Response], pictures: Mapping[str, Picture]
    ) -> Iterator[tuple[Result, RawScores]]:
        """Each result with what it takes to grade it again under other thresholds."""
        least_kept = self.calibration.suspicion_at(KEPT_WORD_PROBABILITY)
        return self._scored(responses, pictures, least_kept)

    def _scored(
        self,
        responses: Iterable[Response],
        pictures: Mapping[str, PathLike | Picture],
        least_kept: float,
    ) -> Iterator[tuple[Result, RawScores]]:
        calibration = self.calibration
        loaded = [
            picture if isinstance(picture, Picture) else Picture.read(picture)
            for picture in pictures.values()
        ]
        vectors = self.model.encoder.views(loaded).to(self.model.device)
        rows = {prompt_id: row for row, prompt_id in enumerate(pictures)}
        digests = [each.digest for each in loaded]
        known = {row for row, digest in enumerate(digests) if calibration.knows(digest)}
        if calibration.exam:
            self._warn_of_strangers([each for row, each in enumerate(loaded) if row not in known])
        # An exam's own knowledge does the second reader's work, and its promise can't then depend
        # on a setting or on the hardware.
        second = self.second_reader if len(known) < len(loaded) else None
        versions = [
            Versions(
                self.model.version,
                calibration.version,
                digest[:PICTURE_VERSION_LENGTH],
                second.version if second and row not in known else OFF,
            )
            for row, digest in enumerate(digests)
        ]
        grader = Grader(Decider(calibration, self._word_threshold), self.model.lexicon, least_kept)
        extractor = FeatureExtractor(
            self.model, calibration, second, grader.least_suspicion, grader.least_kept
        )
        for chunk in in_chunks(responses, rows):
            with collector_paused():
                scored = list(
                    grader.results(extractor.extract(chunk, vectors, known), digests, versions)
                )
            yield from scored

    def _doubt(self) -> tuple[float, float]:
        low, high = map(self.calibration.score_at, self.calibration.second_reading)
        return low, high

    def _warn_of_strangers(self, pictures: list[Picture]) -> None:
        if new := [each for each in pictures if each.digest not in self._strangers]:
            self._strangers.update(each.digest for each in new)
            log.warning(
                "The calibration has no labels for %s, or the file has changed since. The model's "
                "own relevance thresholds apply there, and the report's promise doesn't.",
                name_a_few([f"{Path(each.name).name} ({each.digest[:12]})" for each in new]),
            )
