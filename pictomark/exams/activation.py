"""Changing what an exam is scored with. Stored results stay until a run replaces them."""

from collections.abc import Mapping
from enum import StrEnum
from types import MappingProxyType

from sqlalchemy import Connection, delete, insert, select, update

from pictomark.calibration.scale import Scale
from pictomark.db.dialects import AnyRow, clock
from pictomark.db.tables import LIVE, activations, exams, jobs, prompts, runs
from pictomark.encoders.pictures import Picture
from pictomark.errors import NotFoundError, name_a_few
from pictomark.exams.artifacts import require_not_erased, store_picture, stored_picture
from pictomark.exams.exam import Exam, LockMode, live_calibration
from pictomark.exams.prompt_settings import store_settings, stored_settings
from pictomark.exams.rescoring.states import OPEN, RunState
from pictomark.exams.scales import alike_but_for_scale, on_exams_scale, score_live_on
from pictomark.exams.shown_prompts import keep_settings
from pictomark.exams.stats.overview import calibrations_counting
from pictomark.exams.stored_calibrations import calibrations_in, store_for_exam
from pictomark.formats.prompt_settings import merged, require_suited
from pictomark.scoring.prompts import PromptSettings

NO_SETTINGS: Mapping[str, PromptSettings] = MappingProxyType({})


class ActivationKind(StrEnum):
    """Each is the name of the column that holds what is in force: the exam's, or the prompt's."""

    CALIBRATION = "calibration"
    PICTURE = "picture"
    SETTINGS = "settings"


def activate(
    exam: Exam,
    author: str,
    calibration: str | None,
    pictures: Mapping[str, Picture],
    settings: Mapping[str, PromptSettings] = NO_SETTINGS,
    *,
    scale: Scale | None = None,
) -> list[str]:
    """`calibration` is a stored one's version. Return the names of whatever changed."""
    for picture in pictures.values():
        picture.require_readable()
    changed = []
    with exam.lock(LockMode.ALONE) as connection:
        if calibration or scale:
            changed += _change_calibration(connection, exam, calibration, scale, author)
        of_exam = connection.execute(select(prompts).where(prompts.c.exam_id == exam.id))
        known, named = {row.name: row for row in of_exam}, dict.fromkeys([*pictures, *settings])
        if strangers := named.keys() - known.keys():
            raise NotFoundError(f"The exam {exam.name!r} has no prompt {name_a_few(strangers)}.")
        for name in named:
            given = settings.get(name, PromptSettings())
            kinds = change_prompt(
                connection, exam.id, known[name], pictures.get(name), given, author
            )
            changed += [f"the {kind} of {name!r}" for kind in kinds]
        if changed:
            supersede_runs(connection, exam.id)
    return changed


def _change_calibration(
    connection: Connection, exam: Exam, version: str | None, scale: Scale | None, author: str
) -> list[str]:
    calibrations, live = calibrations_in(connection), live_calibration(connection, exam.id)
    old = calibrations(exam.calibration(connection))
    asked = calibrations(version) if version else old
    new = asked.rescaled(scale) if scale else on_exams_scale(asked, old)
    if new.version != asked.version:
        store_for_exam(connection, exam.id, asked)
    if new.version == old.version:
        return []
    if new.version != asked.version:
        store_for_exam(connection, exam.id, new)
    put_in_force(connection, exam.id, ActivationKind.CALIBRATION, None, new.version, author)
    has_marks = calibrations_counting(connection, exam.id)
    score_live_on(connection, exam.id, live, calibrations(live) if has_marks else new)
    changed = [] if alike_but_for_scale(old, new) else ["the calibration"]
    if new.scale_in_force != old.scale_in_force or not changed:
        changed.append(f"the scale (now {new.scale_in_force})")
    return changed


def change_prompt(
    connection: Connection,
    exam_id: int,
    prompt: AnyRow,
    picture: Picture | None,
    given: PromptSettings,
    author: str,
) -> list[ActivationKind]:
    """The settings that aren't given stay, but for the panels of a picture that is replaced."""
    new, settings = {}, stored_settings(connection, prompt.id, prompt.settings)
    if picture and picture.digest != prompt.picture:
        store_picture(connection, picture)
        new[ActivationKind.PICTURE] = picture.digest
        settings = merged(settings, PromptSettings(panels=None))
    if given.panels:
        require_suited(prompt.name, given, picture or stored_picture(connection, prompt.picture))
    if (settings := merged(settings, given)).version != prompt.settings:
        store_settings(connection, prompt.id, settings)
        new[ActivationKind.SETTINGS] = settings.version
    for kind, version in new.items():
        put_in_force(connection, exam_id, kind, prompt.id, version, author)
    return list(new)


def put_in_force(
    connection: Connection,
    exam_id: int,
    kind: ActivationKind,
    prompt_id: int | None,
    version: str,
    author: str,
    undoes: bool = False,
) -> None:
    if kind is ActivationKind.CALIBRATION:
        require_not_erased(connection, version)
    if kind is ActivationKind.PICTURE and prompt_id:
        keep_settings(connection, prompt_id)
    table, id_ = (exams, exam_id) if prompt_id is None else (prompts, prompt_id)
    connection.execute(update(table).where(table.c.id == id_).values({kind.value: version}))
    row = {"exam_id": exam_id, "kind": kind.value, "prompt_id": prompt_id, "version": version}
    row |= {"author": author, "undoes": undoes}
    connection.execute(insert(activations), row | {"made_at": clock(connection)})


def supersede_runs(connection: Connection, exam_id: int) -> None:
    """An unpublished run would bring results up to something that is no longer in force."""
    connection.execute(delete(jobs).where(jobs.c.exam_id == exam_id, jobs.c.lane != LIVE))
    unpublished = update(runs).where(runs.c.exam_id == exam_id, runs.c.state.in_(OPEN))
    connection.execute(unpublished.values(state=RunState.SUPERSEDED, undone_at=clock(connection)))
