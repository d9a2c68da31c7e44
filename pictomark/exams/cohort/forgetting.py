"""Taking back what an exam has learnt: after an erasure, or with a run that is undone."""

from sqlalchemy import Connection

from pictomark.exams.activation import supersede_runs
from pictomark.exams.cohort.calibrations import empty_learnt, replace_if_emptied
from pictomark.exams.cohort.findings import bring_back_findings, keep_published_findings
from pictomark.exams.cohort.state import CohortState, add_learning, store_state, stored_state
from pictomark.exams.exam import Exam, LockMode


def forget_erased(connection: Connection, exam: Exam) -> None:
    """Every cohort that the exam has had goes at once, and a worker learns from who is left."""
    empty_learnt(connection, exam.id)
    state = stored_state(connection, exam.id)
    if replace_if_emptied(connection, exam.id):
        supersede_runs(connection, exam.id)
        state = CohortState(totals=state.totals)
    if state.totals.last:
        store_state(connection, exam.id, state)
        add_learning(connection, exam)


def undo_learning(connection: Connection, exam_id: int) -> None:
    """Once the calibration from before the run is back in force."""
    keep_published_findings(connection, exam_id)
    replace_if_emptied(connection, exam_id)


def start_afresh(exam: Exam) -> None:
    """So that what a person has undone is learnt again."""
    with exam.lock(LockMode.ALONE) as connection:
        bring_back_findings(connection, exam.id)
        store_state(connection, exam.id, CohortState())
