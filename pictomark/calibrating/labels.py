"""Verdicts as labels. Every one teaches, and only those of the random sample set rates."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from pictomark.calibration.decisions import Decision
from pictomark.calibration.guarantee import Risk, answers_needed
from pictomark.db.review_tables import samples
from pictomark.db.tables import current_results, overrides, prompts, responses, results
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.exam import Exam
from pictomark.exams.outcomes import CURRENT_RESULT, OVERRIDING, pages
from pictomark.exams.overrides import Origin
from pictomark.exams.shown_prompts import JUDGED_PICTURE
from pictomark.scoring.results import Response

RATES = (0.001, 0.002, 0.005, 0.01, 0.015, 0.02, 0.03, 0.04, 0.05)  # Of false flags.
FEWEST = answers_needed(Risk().false_word_flags)
TOO_FEW = f"A calibration needs at least {FEWEST} on-topic responses from the random sample."
_LABELS = {Decision.ON_TOPIC.value: True, Decision.OFF_TOPIC.value: False}


class SampleProgress(NamedTuple):
    size: int
    labelled: int
    skipped: int  # Of those drawn at random.
    counted: frozenset[int]  # The responses whose labels count in rates.
    honest: int  # How many of those are on topic and scorable.

    @property
    def rates(self) -> list[float]:
        """The false-flag rates that it can vouch for."""
        return rates_within_reach(self.honest)


class Label(NamedTuple):
    row: int
    response: Response
    on_topic: bool
    random: bool
    mark: float | None


def rates_within_reach(honest: int) -> list[float]:
    return [rate for rate in RATES if honest >= max(answers_needed(rate), FEWEST)]


def sample_of(connection: Connection, exam: Exam) -> SampleProgress:
    """A verdict from the flagged queue counts once the labelling has passed its place.

    Until then, counting it would fill a half-labelled sample with flagged responses.
    """
    joined = samples.outerjoin(
        current_results, current_results.c.response_id == samples.c.response_id
    )
    joined = joined.outerjoin(results, CURRENT_RESULT.onclause).outerjoin(overrides, OVERRIDING)
    query = select(samples, results.c.relevance, overrides.c.decision, overrides.c.origin)
    rows = connection.execute(query.select_from(joined).where(samples.c.exam_id == exam.id)).all()
    left = [row for row in rows if not row.decision]
    # A later draw can move a labelled, doubtful response far ahead, where no one has been yet.
    in_turn = [
        row.place
        for row in rows
        if row.origin == (Origin.RANDOM if row.at_random else Origin.DOUBTFUL)
    ]
    furthest = max(in_turn, default=0)
    end = min((row.place for row in left if row.place > furthest), default=float("inf"))
    reached = [row for row in rows if row.at_random and row.place < end]
    return SampleProgress(
        size=len(rows),
        labelled=len(rows) - len(left),
        skipped=sum(not row.decision for row in reached),
        counted=frozenset(row.response_id for row in reached if row.decision),
        honest=sum(
            row.decision == Decision.ON_TOPIC and row.relevance is not None for row in reached
        ),
    )


def labels_of(artifacts: ArtifactStore, exam: Exam, sample: SampleProgress) -> list[Label]:
    """A mark is a label only if an examiner gave it. It is converted to the present scale."""
    scale = artifacts.calibration(exam.current_calibration()).scale_in_force
    query = select(responses.c.id, responses.c.name, prompts.c.name)
    query = query.add_columns(*responses.c["text", "question", "min_words"])
    query = query.add_columns(*overrides.c["decision", "mark", "mark_given", "calibration"])
    joined = responses.join(prompts).join(current_results).join(overrides, OVERRIDING)
    query = query.where(prompts.c.picture == JUDGED_PICTURE)  # The others saw an earlier picture.
    labels = []
    for page in pages(exam, query.select_from(joined).where(overrides.c.decision.in_(_LABELS))):
        for id_, *response, decision, mark, given, version in page:
            its_scale = artifacts.calibration(version).scale_in_force
            mark = scale.converted(mark, its_scale) if given else None
            on_topic, random = _LABELS[decision], id_ in sample.counted
            labels.append(Label(id_, Response(*response), on_topic, random, mark))
    return labels
