"""From what was found in responses to their results, by a calibration."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from pictomark.calibration.decisions import Decision, logistic
from pictomark.calibration.marker import LEAST_SUSPICION
from pictomark.encoders.lexicon import Lexicon
from pictomark.scoring.deciding import Decider, RawScores
from pictomark.scoring.features import Features
from pictomark.scoring.results import Result, SentenceScore, Versions


class Grader:
    def __init__(self, decider: Decider, lexicon: Lexicon, least_kept: float) -> None:
        """Raw scores keep every word under at least that much suspicion, listed or not."""
        self._decider, self._calibration, self._lexicon = decider, decider.calibration, lexicon
        self.least_suspicion = self.least_kept = min(least_kept, decider.words.least_suspicion)
        if self._calibration.marker:
            self.least_suspicion = min(self.least_suspicion, LEAST_SUSPICION)

    def results(
        self, features: Sequence[Features], pictures: Sequence[str], versions: Sequence[Versions]
    ) -> Iterator[tuple[Result, RawScores]]:
        """`pictures` gives each row's digest."""
        calibration, known = self._calibration, self._within_exam(features, pictures)
        curves, least = calibration.curves, self.least_kept
        for at, (response, row, sentences, advisories, guesswork, scores, found) in enumerate(
            features
        ):
            ids = response.response_id, response.prompt_id
            if scores is None:
                result = Result(
                    *ids, Decision.UNSCORABLE, None, None, [], [], advisories, False, versions[row]
                )
                yield result, RawScores(curves, 0, guesswork, None, -math.inf, [])
                continue
            relevance, estimate = known.get(at) or (calibration.relevance(scores.score), None)
            kept = [word for word in found if word.suspicion >= least]
            raw = RawScores(curves, scores.score, guesswork, estimate, least, kept)
            decision, mark, words = self._decider.decide(
                response.text,
                pictures[row],
                raw,
                relevance=relevance,
                advised=bool(advisories),
                sentences=len(sentences),
            )
            alone = list(map(calibration.relevance, scores.by_sentence)) or [relevance]
            by_sentence = [
                SentenceScore(each.start, each.end, its_relevance)
                for each, its_relevance in zip(sentences, alone, strict=True)
            ]
            twice = scores.read_twice
            result = Result(
                *ids,
                decision,
                relevance,
                mark,
                by_sentence,
                words,
                advisories,
                twice,
                versions[row],
            )
            yield result, raw

    def _within_exam(
        self, features: Sequence[Features], pictures: Sequence[str]
    ) -> dict[int, tuple[float, float | None]]:
        """The relevance and estimated mark of the answers to pictures that the exam knows."""
        exam, marker = self._calibration.exam, self._calibration.marker
        if not exam:
            return {}
        known = {
            at: each.scores
            for at, each in enumerate(features)
            if each.scores and pictures[each.picture] in exam.calibrated
        }
        if not known:
            return {}
        numbers = np.array([exam.calibrated[pictures[features[at].picture]] for at in known])
        vectors = np.array([each.vector for each in known.values()])
        scores = np.array([each.score for each in known.values()])
        relevances = map(logistic, exam.log_odds(scores, vectors, numbers))
        estimates = [None] * len(known)
        if marker:
            wordings = [features[at].wording(self._lexicon) for at in known]
            estimates = marker.estimates(wordings, exam.centred(vectors), numbers).tolist()
        return dict(zip(known, zip(relevances, estimates, strict=True), strict=True))
