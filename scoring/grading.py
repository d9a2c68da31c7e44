"""From what was found in responses to their results, by a calibration."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from calibration.decisions import Decision, logistic
from calibration.marker import LEAST_SUSPICION
from encoders.lexicon import Lexicon
from scoring.examining import Examined
from scoring.results import Result, SentenceScore, Versions
from scoring.verdicts import Grounds, Verdicts


class Grader:
    def __init__(self, verdicts: Verdicts, lexicon: Lexicon, least_kept: float) -> None:
        """The grounds keep every word under at least that much suspicion, listed or not."""
        self._verdicts, self._calibration, self._lexicon = verdicts, verdicts.calibration, lexicon
        self.least_suspicion = self.least_kept = min(least_kept, verdicts.words.least_suspicion)
        if self._calibration.marker:
            self.least_suspicion = min(self.least_suspicion, LEAST_SUSPICION)

    def results(
        self, examined: Sequence[Examined], pictures: Sequence[str], versions: Sequence[Versions]
    ) -> Iterator[tuple[Result, Grounds]]:
        """`pictures` gives each row's digest."""
        calibration, known = self._calibration, self._within_exam(examined, pictures)
        curves, least = calibration.curves, self.least_kept
        for at, (response, row, sentences, advisories, guesswork, judgement, found) in enumerate(
            examined
        ):
            ids = response.response_id, response.prompt_id
            if judgement is None:
                result = Result(
                    *ids, Decision.UNSCORABLE, None, None, [], [], advisories, False, versions[row]
                )
                yield result, Grounds(curves, 0, guesswork, None, -math.inf, [])
                continue
            relevance, estimate = known.get(at) or (calibration.relevance(judgement.score), None)
            kept = [word for word in found if word.suspicion >= least]
            grounds = Grounds(curves, judgement.score, guesswork, estimate, least, kept)
            decision, mark, words = self._verdicts.verdict(
                response.text,
                pictures[row],
                grounds,
                relevance=relevance,
                advised=bool(advisories),
                sentences=len(sentences),
            )
            alone = list(map(calibration.relevance, judgement.by_sentence)) or [relevance]
            scores = [
                SentenceScore(each.start, each.end, its_relevance)
                for each, its_relevance in zip(sentences, alone, strict=True)
            ]
            twice = judgement.read_twice
            result = Result(
                *ids, decision, relevance, mark, scores, words, advisories, twice, versions[row]
            )
            yield result, grounds

    def _within_exam(
        self, examined: Sequence[Examined], pictures: Sequence[str]
    ) -> dict[int, tuple[float, float | None]]:
        """The relevance and estimated mark of the answers to pictures that the exam knows."""
        exam, marker = self._calibration.exam, self._calibration.marker
        if not exam:
            return {}
        known = {
            at: each.judgement
            for at, each in enumerate(examined)
            if each.judgement and pictures[each.picture] in exam.calibrated
        }
        if not known:
            return {}
        numbers = np.array([exam.calibrated[pictures[examined[at].picture]] for at in known])
        vectors = np.array([each.vector for each in known.values()])
        scores = np.array([each.score for each in known.values()])
        relevances = map(logistic, exam.log_odds(scores, vectors, numbers))
        estimates = [None] * len(known)
        if marker:
            wordings = [examined[at].wording(self._lexicon) for at in known]
            estimates = marker.estimates(wordings, exam.centred(vectors), numbers).tolist()
        return dict(zip(known, zip(relevances, estimates, strict=True), strict=True))
