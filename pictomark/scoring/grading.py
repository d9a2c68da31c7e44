"""From what was found in responses to their results, by a calibration."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, partial

from pictomark.calibration.cohort import with_typicality
from pictomark.calibration.decisions import Decision
from pictomark.calibration.marker import LEAST_SUSPICION, MARK
from pictomark.encoders.lexicon import Lexicon
from pictomark.scoring.deciding import Decider, RawScores
from pictomark.scoring.exam_scores import ExamScore, exam_scores
from pictomark.scoring.features import Features
from pictomark.scoring.key_points.points import Coverage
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

USUAL_CONTENT = "what most responses say"
NOTICEABLE_LOSS = 0.05  # As a share of the top mark.


def _points_missed(coverage: Coverage, raw: RawScores) -> list[str]:
    """Marks that are lost for being unlike the cohort are accounted for too."""
    missed = list(dict.fromkeys(each.name for each in coverage.missed))
    loss = coverage.earned - with_typicality(coverage.earned, raw.typicality)
    return [*missed, USUAL_CONTENT] if loss > NOTICEABLE_LOSS and raw.estimate is None else missed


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
        known = exam_scores(self._calibration, features, self._lexicon)
        versions = cache(self._versions)
        for at, each in enumerate(features):
            yield self._result(each, known.get(at), versions(each.prompt))

    def _result(
        self, features: Features, known: ExamScore | None, versions: Versions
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
        if scores is None or known is None:
            raw = RawScores(calibration.curves, 0, guesswork, None, -math.inf, [])
            return result(Decision.UNSCORABLE, None, None, [], [], read_twice=False), raw
        relevance, estimates = known.relevance, dict(known.estimates)
        kept = [word for word in found if word.suspicion >= self.least_kept]
        raw = RawScores(
            calibration.curves,
            scores.score,
            guesswork or self._lacks_second_reading(pictures.digest, scores.score),
            estimates.pop(MARK, None),
            self.least_kept,
            kept,
            earned=coverage.earned if coverage else None,
            earned_if_on_topic=coverage.if_on_topic if coverage else None,
            wrong_words=len(self._decider.words.flagged(kept)) if coverage and kept else 0,
            typicality=scores.typicality,
            other_estimates=estimates,
            vouched=scores.vouched,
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
            marks=self._decider.other_marks(decision, raw),
            pictures_not_mentioned=[n + 1 for n in range(count) if all(n not in e for e in about)],
            points_covered=[CoveredPoint(e.name, e.start, e.end) for e in coverage.covered]
            if coverage
            else [],
            points_missed=_points_missed(coverage, raw) if coverage else [],
            not_checked=list(NOT_CHECKED.get(pictures.task, ())),
        ), raw

    def _versions(self, prompt: PromptFeatures) -> Versions:
        pictures, calibration = prompt.pictures, self._calibration
        once = not calibration.reads_twice(pictures.digest) or pictures.chart_kinds
        return Versions(
            calibration.model,
            calibration.version,
            pictures.digest[:PICTURE_VERSION_LENGTH],
            OFF if once else self._second_reader,
            "-".join(filter(None, (pictures.task.value, pictures.tables))),
            prompt.settings.version,
        )

    def _lacks_second_reading(self, picture: str, score: float) -> bool:
        """An exam's thresholds can count on a reader that is now off. Its promise must hold."""
        calibration = self._calibration
        counted_on = calibration.exam and calibration.exam.read_twice and calibration.knows(picture)
        if not counted_on or self._second_reader != OFF:
            return False
        return score >= calibration.score_at(calibration.second_reading[0])
