"""Changing what an exam is scored with. Stored results stay until a run replaces them."""

from collections.abc import Mapping

from sqlalchemy import Connection, delete, insert, select, update

from pictomark.db.dialects import clock
from pictomark.db.tables import LIVE, activations, exams, jobs, prompts, runs
from pictomark.encoders.pictures import Picture
from pictomark.errors import NotFoundError, name_a_few
from pictomark.exams.artifacts import store_picture
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.rescoring.states import OPEN, RunState


def activate(
    exam: Exam, author: str, calibration: str | None, pictures: Mapping[str, Picture]
) -> list[str]:
    """`calibration` is a stored one's version. Return the names of whatever changed."""
    for picture in pictures.values():
        picture.require_readable()
    changed = []
    with exam.lock(LockMode.ALONE) as connection:
        if calibration and calibration != exam.calibration(connection):
            put_in_force(connection, exam.id, None, calibration, author)
            changed.append("the calibration")
        of_exam = connection.execute(select(prompts).where(prompts.c.exam_id == exam.id))
        known = {row.name: row for row in of_exam}
        if strangers := pictures.keys() - known.keys():
            raise NotFoundError(f"The exam {exam.name!r} has no prompt {name_a_few(strangers)}.")
        for name, picture in pictures.items():
            if picture.digest != known[name].picture:
                store_picture(connection, picture)
                put_in_force(connection, exam.id, known[name].id, picture.digest, author)
                changed.append(f"the picture of {name!r}")
        if changed:
            supersede_runs(connection, exam.id)
    return changed


def put_in_force(
    connection: Connection,
    exam_id: int,
    prompt_id: int | None,
    version: str,
    author: str,
    undoes: bool = False,
) -> None:
    """A prompt's picture or, with no prompt, the exam's calibration."""
    if prompt_id is None:
        connection.execute(update(exams).where(exams.c.id == exam_id).values(calibration=version))
    else:
        connection.execute(update(prompts).where(prompts.c.id == prompt_id).values(picture=version))
    row = {"exam_id": exam_id, "prompt_id": prompt_id, "version": version, "author": author}
    connection.execute(insert(activations), row | {"undoes": undoes, "made_at": clock(connection)})


def supersede_runs(connection: Connection, exam_id: int) -> None:
    """An unpublished run would bring results up to something that is no longer in force."""
    connection.execute(delete(jobs).where(jobs.c.exam_id == exam_id, jobs.c.lane != LIVE))
    unpublished = update(runs).where(runs.c.exam_id == exam_id, runs.c.state.in_(OPEN))
    connection.execute(unpublished.values(state=RunState.SUPERSEDED, undone_at=clock(connection)))
