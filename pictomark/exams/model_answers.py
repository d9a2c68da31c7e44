"""The good answers that examiners write for a prompt. A calibration takes them as references."""

from collections.abc import Sequence

from sqlalchemy import delete, insert, select

from pictomark.db.review_tables import model_answers
from pictomark.db.tables import prompts
from pictomark.errors import InputError
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.prompts import StoredPrompt
from pictomark.scoring.results import Response

MOST_MODEL_ANSWERS = 100


def model_answers_of(exam: Exam) -> list[Response]:
    query = select(prompts.c.name, model_answers.c.text).select_from(model_answers.join(prompts))
    query = query.where(prompts.c.exam_id == exam.id).order_by(model_answers.c.id)
    with exam.database.reading() as connection:
        return [Response("a model answer", *row) for row in connection.execute(query)]


def checked_model_answers(texts: Sequence[str]) -> list[Response]:
    if len(texts) > MOST_MODEL_ANSWERS:
        raise InputError(f"A prompt can have {MOST_MODEL_ANSWERS} model answers at most.")
    return [Response(f"model answer {at}", "", text) for at, text in enumerate(texts, start=1)]


def set_model_answers(exam: Exam, prompt: StoredPrompt, checked: Sequence[Response]) -> None:
    with exam.lock(LockMode.ADDING) as connection:
        connection.execute(delete(model_answers).where(model_answers.c.prompt_id == prompt.id))
        for each in checked:
            connection.execute(insert(model_answers).values(prompt_id=prompt.id, text=each.text))
