"""Storing responses: all of a submission or none of it, and never the same one twice."""

import time
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, exists, insert, literal, select, update

from encoders.errors import InputError, name_a_few
from encoders.pictures import Picture
from scoring.results import Response
from workers import tables
from workers.database import Database

ROWS_PER_STATEMENT = 5_000


def store_submission(
    database: Database, exam: str, responses: Sequence[Response], pictures: Mapping[str, Picture]
) -> int:
    """Return how many responses were new. Any that had been set aside get another try."""
    if not exam.strip():
        raise InputError("The exam's name is empty.")
    for picture in pictures.values():
        picture.require_readable()  # The sender can mend a damaged picture; a worker can't.
    with database.transaction() as connection:
        exam_id = _locked_exam(connection, exam)
        prompt_ids = _register_prompts(connection, exam_id, pictures)
        new = 0
        for start in range(0, len(responses), ROWS_PER_STATEMENT):
            chunk = responses[start : start + ROWS_PER_STATEMENT]
            new += _add_responses(connection, exam_id, prompt_ids, chunk)
    return new


def _locked_exam(connection: Connection, name: str) -> int:
    """Writing first makes simultaneous submissions take turns."""
    exams = tables.exams
    missing = select(literal(name)).where(~exists().where(exams.c.name == name))
    connection.execute(insert(exams).from_select(["name"], missing))
    found = connection.execute(select(exams.c.id).where(exams.c.name == name).with_for_update())
    return int(found.scalar_one())


def _register_prompts(
    connection: Connection, exam_id: int, pictures: Mapping[str, Picture]
) -> dict[str, int]:
    prompts = tables.prompts
    of_exam = select(prompts).where(prompts.c.exam_id == exam_id)
    digests = {row.name: row.picture_digest for row in connection.execute(of_exam)}
    for name, picture in pictures.items():
        if name not in digests:
            if not connection.scalar(
                select(exists().where(tables.pictures.c.digest == picture.digest))
            ):
                stored = {"digest": picture.digest, "content": picture.content}
                connection.execute(insert(tables.pictures), stored)
            prompt = {"exam_id": exam_id, "name": name, "picture_digest": picture.digest}
            connection.execute(insert(prompts), prompt)
        elif digests[name] != picture.digest:
            raise InputError(
                f"This exam already has another picture for the prompt {name!r}, so nothing was "
                "stored. Use the first picture, a new prompt_id or a new exam."
            )
    return {row.name: row.id for row in connection.execute(of_exam)}


def _add_responses(
    connection: Connection, exam_id: int, prompt_ids: dict[str, int], chunk: Sequence[Response]
) -> int:
    responses, jobs = tables.responses, tables.jobs
    these = (responses.c.exam_id == exam_id) & responses.c.name.in_(
        [response.response_id for response in chunk]
    )
    columns = select(responses.c.name, responses.c.prompt_id, responses.c.text)
    columns = columns.add_columns(responses.c.question, responses.c.min_words)
    stored = {name: content for name, *content in connection.execute(columns.where(these))}
    if conflicts := [
        each.response_id
        for each in chunk
        if each.response_id in stored
        and stored[each.response_id]
        != [prompt_ids[each.prompt_id], each.text, each.question, each.min_words]
    ]:
        raise InputError(
            f"This exam already has another text, prompt, question or min_words under "
            f"{name_a_few(conflicts)}, so nothing was stored. "
            "Give these responses new ids, or use a new exam."
        )
    if stored:
        ids = select(responses.c.id).where(these)
        set_aside = jobs.c.failure.is_not(None) & jobs.c.response_id.in_(ids)
        connection.execute(update(jobs).where(set_aside).values(failure=None, leased_until=0))
    now = time.time()
    rows = [
        {
            "exam_id": exam_id,
            "name": response.response_id,
            "prompt_id": prompt_ids[response.prompt_id],
            "text": response.text,
            "question": response.question,
            "min_words": response.min_words,
            "submitted_at": now,
        }
        for response in chunk
        if response.response_id not in stored
    ]
    if rows:
        added = connection.scalars(insert(responses).returning(responses.c.id), rows)
        connection.execute(insert(jobs), [{"response_id": id_, "leased_until": 0} for id_ in added])
    return len(rows)
