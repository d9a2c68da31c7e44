"""Applying a calibration's thresholds, which stored results can undergo without any network."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pydantic import TypeAdapter

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.cohort import with_typicality
from pictomark.calibration.decisions import TOP_MARK, Decision, content_mark
from pictomark.errors import ServiceError
from pictomark.scoring.key_points.marks import OVERRULED_CODES, mark_share
from pictomark.scoring.results import PICTURE_VERSION_LENGTH, Advisory, Result, SuspectWord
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
    earned: float | None = None  # The share of its key points, if it was marked by them.
    earned_if_on_topic: float | None = None
    wrong_words: int = 0  # How many were flagged then, and so covered nothing.
    typicality: float = 1  # How near it is to what the other candidates said, from 0 to 1.
    other_estimates: dict[str, float] = field(default_factory=dict)  # By mark column.
    vouched: bool = False  # Whether the cohort settled a doubt, in place of the second reader.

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
        advisories: Sequence[Advisory],
        sentences: int,
    ) -> DecisionAndMark:
        """`picture` is the file's digest."""
        calibration, score = self.calibration, raw.score
        decision = calibration.thresholds(picture).decision(
            relevance,
            advised=bool(advisories) or (calibration.doubts(picture, score) and not raw.vouched),
            spared=calibration.spares(score, raw.guesswork),
        )
        words = self.words.listed(text, raw.words, decision is Decision.OFF_TOPIC)
        mark = self.mark(decision, raw, relevance, advisories, sentences)
        return DecisionAndMark(decision, mark, words)

    def mark(
        self,
        decision: Decision,
        raw: RawScores,
        relevance: float,
        advisories: Sequence[Advisory],
        sentences: int,
    ) -> int | float:
        if raw.earned is not None:
            codes, fits = (
                [each.code for each in advisories],
                relevance >= self.calibration.straying[0],
            )
            share = mark_share(raw.earned, raw.wrong_words, codes, fits=fits)
            if decision is Decision.ON_TOPIC and raw.estimate is None:
                decision = Decision.REVIEW  # Only off topic gets the worst mark by default.
            share = with_typicality(share, raw.typicality)
        else:
            flagged = {each.sentence for each in self.words.flagged(raw.words)}
            share = content_mark(decision, relevance, len(flagged) / sentences) / TOP_MARK
        return self.calibration.mark(decision, share, raw.estimate)

    def mark_as_decided(self, decision: Decision, result: Result, raw: RawScores) -> int | float:
        """The mark of a scored response, had we been as sure of this decision as an examiner."""
        assert result.relevance is not None
        relevance, advisories = result.relevance, result.advisories
        if decision is Decision.ON_TOPIC:
            relevance, raw = 1, replace(raw, earned=raw.earned_if_on_topic or raw.earned)
            advisories = [each for each in advisories if each.code not in OVERRULED_CODES]
        # As for a doubted response, that is never the mark for being off topic.
        return self.mark(Decision.REVIEW, raw, relevance, advisories, len(result.sentences))

    def other_marks(self, decision: Decision, raw: RawScores) -> dict[str, int | float]:
        estimates = raw.other_estimates.items()
        return {name: self.calibration.mark(decision, 0, each) for name, each in estimates}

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
            or (raw.earned is not None and len(self.words.flagged(raw.words)) != raw.wrong_words)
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
            advisories=earlier.advisories,
            sentences=len(earlier.sentences),
        )
        return replace(
            earlier,
            decision=decision,
            mark=mark,
            marks=self.other_marks(decision, raw),
            suspect_words=words,
            versions=versions,
        )
