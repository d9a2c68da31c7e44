"""Every version of its settings that a prompt has had. `activation` says which is in force."""

from collections.abc import Mapping

from sqlalchemy import Connection, select

from pictomark.db.dialects import upsert
from pictomark.db.tables import prompt_settings, prompts
from pictomark.errors import NotFoundError
from pictomark.exams.exam import Exam
from pictomark.formats.prompt_settings import fields_of, merged
from pictomark.scoring.prompts import PromptSettings


def store_settings(connection: Connection, prompt_id: int, settings: PromptSettings) -> None:
    if settings.version:
        row = {"version": settings.version, "content": settings.model_dump_json()}
        new = upsert(connection, prompt_settings).on_conflict_do_nothing()
        connection.execute(new, row | {"prompt_id": prompt_id})


def stored_settings(connection: Connection, prompt_id: int, version: str) -> PromptSettings:
    if not version:
        return PromptSettings()
    content = select(prompt_settings.c.content).filter_by(prompt_id=prompt_id, version=version)
    if (found := connection.scalar(content)) is None:
        raise NotFoundError("The prompt has been erased.")
    return PromptSettings.model_validate_json(found)


def settings_of(exam: Exam) -> dict[str, PromptSettings]:
    """Those in force, by prompt."""
    its = prompt_settings.c
    in_force = (its.prompt_id == prompts.c.id) & (its.version == prompts.c.settings)
    query = select(prompts.c.name, its.content).outerjoin_from(prompts, prompt_settings, in_force)
    with exam.database.reading() as connection:
        rows = connection.execute(query.where(prompts.c.exam_id == exam.id).order_by(prompts.c.id))
        return {name: PromptSettings.model_validate_json(content or "{}") for name, content in rows}


def never_set(connection: Connection, prompt_id: int, given: PromptSettings) -> PromptSettings:
    """What is given, less each setting that the prompt has or once had."""
    contents = connection.scalars(select(prompt_settings.c.content).filter_by(prompt_id=prompt_id))
    had = list(map(PromptSettings.model_validate_json, contents))
    fields = fields_of(given).items()
    return PromptSettings(**{k: v for k, v in fields if not any(getattr(each, k) for each in had)})


def overruled(exam: Exam, given: Mapping[str, PromptSettings]) -> list[str]:
    """The prompts for which a submission gave something other than the exam has."""
    in_force = settings_of(exam) if given else {}
    said = {
        name: PromptSettings(**{k: v for k, v in fields_of(its).items() if v})
        for name, its in given.items()
    }
    return [
        name
        for name, its in said.items()
        if merged(in_force[name], its).version != in_force[name].version
    ]
