"""Applying a calibration's thresholds, which stored results can undergo without any network."""

import json
from dataclasses import dataclass, replace
from typing import NamedTuple

from pydantic import TypeAdapter

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.decisions import Decision, content_mark
from pictomark.errors import ServiceError
from pictomark.scoring.results import PICTURE_VERSION_LENGTH, Result, SuspectWord
from pictomark.scoring.suspect_words import Finding, WordFlagger

RAW_SCORES_FORMAT = 1  # A new field with a default needs no new format.


@dataclass(frozen=True)
class RawScores:
    """What a decision rests on, besides the relevance, sentences and advisories of its result."""

    curves: str  # Of the calibration that these were worked out with.
    score: float
    guesswork: bool
    estimate: float | None  # Of the examiners' mark.
    least_suspicion: float  # Words under less were left out.
    words: list[Finding]

    def to_json(self) -> str:
        words = [word._asdict() for word in self.words]
        named = {"format": RAW_SCORES_FORMAT, **vars(self), "words": words}
        return json.dumps(named, separators=(",", ":"))

    @staticmethod
    def from_json(stored: str) -> "RawScores":
        named = json.loads(stored)
        if named["format"] != RAW_SCORES_FORMAT:
            raise ServiceError("A newer release stored these scores. Upgrade Pictomark.")
        return _RAW_SCORES.validate_python(named)


_RAW_SCORES = TypeAdapter(RawScores)


class DecisionAndMark(NamedTuple):
    decision: Decision
    mark: int | float
    suspect_words: list[SuspectWord]


class Decider:
    """Turns raw scores into a decision, a mark and suspect words, by one calibration."""

    def __init__(self, calibration: Calibration, word_threshold: float | None = None) -> None:
        self.calibration = calibration
        self.words = WordFlagger(calibration, word_threshold)

    def decide(
        self,
        text: str,
        picture: str,
        raw: RawScores,
        *,
        relevance: float,
        advised: bool,
        sentences: int,
    ) -> DecisionAndMark:
        """`picture` is the file's digest."""
        calibration, score = self.calibration, raw.score
        decision = calibration.thresholds(picture).decision(
            relevance,
            advised=advised or calibration.doubts(picture, score),
            spared=calibration.spares(score, raw.guesswork),
        )
        words, flagged = self.words.flags(text, raw.words, decision is Decision.OFF_TOPIC)
        mark = self.mark(decision, relevance, flagged / sentences, raw.estimate)
        return DecisionAndMark(decision, mark, words)

    def mark(
        self, decision: Decision, relevance: float, share_flagged: float, estimate: float | None
    ) -> int | float:
        default_mark = content_mark(decision, relevance, share_flagged)
        if not (marker := self.calibration.marker):
            return default_mark
        return marker.mark(
            marker.rescaled(default_mark) if estimate is None else estimate, decision
        )

    def regraded(
        self, text: str, picture: str, earlier: Result, raw: RawScores, settings: str = ""
    ) -> Result | None:
        """What scoring would give now, or None if more than thresholds have changed.

        `settings` is the version of the prompt's.
        """
        if (
            raw.curves != self.calibration.curves
            or raw.least_suspicion > self.words.least_suspicion
            or earlier.versions.picture != picture[:PICTURE_VERSION_LENGTH]
            or earlier.versions.prompt != settings
        ):
            return None
        versions = replace(earlier.versions, calibration=self.calibration.version)
        if earlier.relevance is None:
            return replace(earlier, versions=versions)
        decision, mark, words = self.decide(
            text,
            picture,
            raw,
            relevance=earlier.relevance,
            advised=bool(earlier.advisories),
            sentences=len(earlier.sentences),
        )
        return replace(
            earlier, decision=decision, mark=mark, suspect_words=words, versions=versions
        )
