"""From what was found in responses to their results, by a calibration."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from pictomark.calibration.decisions import Decision, logistic
from pictomark.calibration.marker import LEAST_SUSPICION
from pictomark.encoders.lexicon import Lexicon
from pictomark.scoring.deciding import Decider, RawScores
from pictomark.scoring.features import Features
from pictomark.scoring.prompt_features import PromptFeatures
from pictomark.scoring.prompts import Task
from pictomark.scoring.results import (
    PICTURE_VERSION_LENGTH,
    CoveredPoint,
    Result,
    SentenceScore,
    Versions,
)
from pictomark.scoring.second_reader import OFF

NOT_CHECKED = {Task.CHART: ("trends", "values"), Task.CREATIVE: ("words",)}


class Grader:
    def __init__(
        self, decider: Decider, lexicon: Lexicon, least_kept: float, second_reader: str
    ) -> None:
        """Raw scores keep every word under at least that much suspicion, listed or not."""
        self._decider, self._calibration, self._lexicon = decider, decider.calibration, lexicon
        self._second_reader = second_reader
        self.least_suspicion = self.least_kept = min(least_kept, decider.words.least_suspicion)
        if self._calibration.marker:
            self.least_suspicion = min(self.least_suspicion, LEAST_SUSPICION)

    def results(self, features: Sequence[Features]) -> Iterator[tuple[Result, RawScores]]:
        known, versions = self._within_exam(features), cache(self._versions)
        for at, each in enumerate(features):
            yield self._result(each, known.get(at), versions(each.prompt))

    def _result(
        self, features: Features, known: tuple[float, float | None] | None, versions: Versions
    ) -> tuple[Result, RawScores]:
        response, prompt, sentences, advisories, guesswork, scores, found, coverage = features
        calibration, pictures = self._calibration, prompt.pictures
        result = partial(
            Result,
            response.response_id,
            response.prompt_id,
            advisories=advisories,
            versions=versions,
            task=pictures.task,
        )
        if scores is None:
            raw = RawScores(calibration.curves, 0, guesswork, None, -math.inf, [])
            return result(Decision.UNSCORABLE, None, None, [], [], read_twice=False), raw
        relevance, estimate = known or (calibration.relevance(scores.score), None)
        kept = [word for word in found if word.suspicion >= self.least_kept]
        raw = RawScores(
            calibration.curves, scores.score, guesswork, estimate, self.least_kept, kept
        )
        if coverage:
            raw = replace(
                raw,
                earned=coverage.earned,
                earned_if_on_topic=coverage.if_on_topic,
                wrong_words=len(self._decider.words.flagged(kept)),
            )
        decision, mark, words = self._decider.decide(
            response.text,
            pictures.digest,
            raw,
            relevance=relevance,
            advisories=advisories,
            sentences=len(sentences),
        )
        alone = list(map(calibration.relevance, scores.by_sentence)) or [relevance]
        about, count = scores.pictures, len(pictures.views)
        if count == 1 or not about:
            about, count = [()] * len(sentences), 0
        by_sentence = [
            SentenceScore(each.start, each.end, its_relevance, sorted([n + 1 for n in its]))
            for each, its_relevance, its in zip(sentences, alone, about, strict=True)
        ]
        return result(
            decision,
            relevance,
            mark,
            by_sentence,
            words,
            read_twice=scores.read_twice,
            pictures_not_mentioned=[n + 1 for n in range(count) if all(n not in e for e in about)],
            points_covered=[CoveredPoint(e.name, e.start, e.end) for e in coverage.covered]
            if coverage
            else [],
            points_missed=list(dict.fromkeys(e.name for e in coverage.missed)) if coverage else [],
            not_checked=list(NOT_CHECKED.get(pictures.task, ())),
        ), raw

    def _versions(self, prompt: PromptFeatures) -> Versions:
        pictures, calibration = prompt.pictures, self._calibration
        once = calibration.knows(pictures.digest) or pictures.chart_kinds
        return Versions(
            calibration.model,
            calibration.version,
            pictures.digest[:PICTURE_VERSION_LENGTH],
            OFF if once else self._second_reader,
            "-".join(filter(None, (pictures.task.value, pictures.tables))),
            prompt.settings.version,
        )

    def _within_exam(self, features: Sequence[Features]) -> dict[int, tuple[float, float | None]]:
        """The relevance and estimated mark of the answers to pictures that the exam knows."""
        exam, marker = self._calibration.exam, self._calibration.marker
        if not exam:
            return {}
        known = {
            at: each.scores
            for at, each in enumerate(features)
            if each.scores and each.prompt.pictures.digest in exam.calibrated
        }
        if not known:
            return {}
        numbers = np.array([exam.calibrated[features[at].prompt.pictures.digest] for at in known])
        vectors = np.array([each.vector for each in known.values()])
        scores = np.array([each.score for each in known.values()])
        relevances = map(logistic, exam.log_odds(scores, vectors, numbers))
        estimates = [None] * len(known)
        if marker:
            wordings = [features[at].wording(self._lexicon) for at in known]
            estimates = marker.estimates(wordings, exam.centred(vectors), numbers).tolist()
        return dict(zip(known, zip(relevances, estimates, strict=True), strict=True))
