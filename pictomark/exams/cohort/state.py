"""What an exam looked like when it was last learnt from, and asking a worker to learn again."""

import json
from typing import Literal, NamedTuple

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, exists, func, select

from pictomark.db.cohort_tables import cohort_states
from pictomark.db.dialects import upsert
from pictomark.db.review_tables import errands
from pictomark.db.tables import activations, current_results, responses
from pictomark.exams.errands import UNFINISHED, ErrandKind, Json, add_errand
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.prompts import StoredPrompt, prompts_of


class ResponseTotals(NamedTuple):
    """They change with every response that is added, revised, erased, claimed or first scored."""

    last: int = 0
    stored: int = 0
    revisions: int = 0
    with_candidates: int = 0
    scored: int = 0


class CohortState(BaseModel):
    format: Literal[1] = 1
    totals: ResponseTotals = ResponseTotals()
    activation: int = 0  # The exam's latest, apart from those that undo another.
    # When the cohort was last learnt. Both are by `prompt_key`.
    answers: dict[str, int] = {}
    wrong_pictures: list[str] = []


def prompt_key(prompt: StoredPrompt) -> str:
    """Prompts that have the same picture are one prompt to the cohort."""
    return f"{prompt.picture} {prompt.settings}"


def stored_state(connection: Connection, exam_id: int) -> CohortState:
    content = connection.scalar(select(cohort_states.c.content).filter_by(exam_id=exam_id))
    return CohortState.model_validate_json(content) if content else CohortState()


def state_of(exam: Exam) -> CohortState:
    with exam.database.reading() as connection:
        return stored_state(connection, exam.id)


def store_state(connection: Connection, exam_id: int, state: CohortState) -> None:
    row = {"content": state.model_dump_json()}
    new = upsert(connection, cohort_states).values(exam_id=exam_id, **row)
    connection.execute(new.on_conflict_do_update(index_elements=["exam_id"], set_=row))


def response_totals(connection: Connection, exam_id: int) -> ResponseTotals:
    sums = func.max(responses.c.id), func.count(), func.sum(responses.c.revision)
    counts = func.count(responses.c.candidate), func.count(current_results.c.result_id)
    query = select(*sums, *counts).select_from(responses.outerjoin(current_results))
    row = connection.execute(query.where(responses.c.exam_id == exam_id)).one()
    return ResponseTotals._make(int(each or 0) for each in row)


def latest_activation(connection: Connection, exam_id: int, **having: object) -> int:
    latest = select(func.max(activations.c.id)).filter_by(exam_id=exam_id, **having)
    return connection.scalar(latest) or 0


def has_news(exam: Exam) -> bool:
    with exam.database.reading() as connection:
        state, totals = stored_state(connection, exam.id), response_totals(connection, exam.id)
        activation = latest_activation(connection, exam.id, undoes=False)
    return bool(totals.stored) and (state.totals, state.activation) != (totals, activation)


def wrong_pictures(exam: Exam) -> list[StoredPrompt]:
    wrong = state_of(exam).wrong_pictures
    return [each for each in prompts_of(exam) if prompt_key(each) in wrong] if wrong else []


def ask_to_learn(exam: Exam, max_changed: float | None = None, night: str | None = None) -> int:
    """With `max_changed`, the worker then starts a run. Return the errand."""
    with exam.lock(LockMode.ADDING) as connection:
        return add_learning(connection, exam, max_changed, night)


def add_learning(
    connection: Connection, exam: Exam, max_changed: float | None = None, night: str | None = None
) -> int:
    given: Json = {"max_changed": max_changed, "night": night}
    same = select(errands.c.id).where(_asked(exam), errands.c.worker.is_(None))
    waiting = connection.scalar(same.where(errands.c.input == json.dumps(given)).limit(1))
    return waiting or add_errand(connection, exam, ErrandKind.LEARN, given)


def is_learning(exam: Exam) -> bool:
    with exam.database.reading() as connection:
        return bool(connection.scalar(select(exists().where(_asked(exam)))))


def _asked(exam: Exam) -> ColumnElement[bool]:
    return (errands.c.exam_id == exam.id) & (errands.c.kind == ErrandKind.LEARN.value) & UNFINISHED
