"""From what was found in responses to their results, by a calibration."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from calibration.calibration import Calibration
from calibration.decisions import Decision, Thresholds, content_mark, logistic
from calibration.marker import LEAST_SUSPICION
from encoders.lexicon import Lexicon
from scoring.examining import Examined
from scoring.results import Result, SentenceScore, Versions
from scoring.suspect_words import WordJudge


class Standing(NamedTuple):
    relevance: float
    thresholds: Thresholds
    estimate: float | None  # Of the examiners' mark.
    doubted: bool


class Grader:
    def __init__(
        self, calibration: Calibration, lexicon: Lexicon, word_threshold: float | None
    ) -> None:
        self._calibration, self._lexicon = calibration, lexicon
        self._words = WordJudge(calibration, word_threshold)
        self.least_suspicion = self.least_listed = self._words.least_suspicion
        if calibration.marker:
            self.least_suspicion = min(self.least_suspicion, LEAST_SUSPICION)

    def results(
        self, examined: Sequence[Examined], prompts: dict[int, int], versions: Sequence[Versions]
    ) -> Iterator[Result]:
        """`prompts` numbers the pictures, by row, that the calibration's exam knows."""
        calibration, known = self._calibration, self._within_exam(examined, prompts)
        for at, (response, row, sentences, advisories, spared, judgement, found) in enumerate(
            examined
        ):
            ids = response.response_id, response.prompt_id
            if judgement is None:
                yield Result(
                    *ids, Decision.UNSCORABLE, None, None, [], [], advisories, False, versions[row]
                )
                continue
            relevance, thresholds, estimate, doubted = known.get(at) or Standing(
                calibration.relevance(judgement.score), calibration, None, False
            )
            decision = thresholds.decision(
                relevance, advised=doubted or bool(advisories), spared=spared
            )
            words, flagged = self._words.judge(response.text, found, decision is Decision.OFF_TOPIC)
            default_mark = content_mark(decision, relevance, flagged / len(sentences))
            mark: int | float = default_mark
            if marker := calibration.marker:
                estimate = marker.rescaled(default_mark) if estimate is None else estimate
                mark = marker.mark(estimate, decision)
            alone = list(map(calibration.relevance, judgement.by_sentence)) or [relevance]
            scores = [
                SentenceScore(each.start, each.end, its_relevance)
                for each, its_relevance in zip(sentences, alone, strict=True)
            ]
            yield Result(
                *ids,
                decision,
                relevance,
                mark,
                scores,
                words,
                advisories,
                judgement.read_twice,
                versions[row],
            )

    def _within_exam(
        self, examined: Sequence[Examined], prompts: dict[int, int]
    ) -> dict[int, Standing]:
        exam, marker = self._calibration.exam, self._calibration.marker
        known = {
            at: each.judgement
            for at, each in enumerate(examined if prompts else ())
            if each.judgement and each.picture in prompts
        }
        if not (exam and known):
            return {}
        numbers = np.array([prompts[examined[at].picture] for at in known])
        vectors = np.array([each.vector for each in known.values()])
        scores = np.array([each.score for each in known.values()])
        log_odds = exam.log_odds(scores, vectors, numbers)
        estimates = [None] * len(known)
        if marker:
            wordings = [examined[at].wording(self._lexicon) for at in known]
            estimates = marker.estimates(wordings, exam.centred(vectors), numbers).tolist()
        return {
            at: Standing(logistic(odds), thresholds, estimate, known[at].score < exam.doubt_below)
            for at, odds, number, estimate in zip(known, log_odds, numbers, estimates, strict=True)
            if (thresholds := exam.prompts[number].thresholds)
        }
