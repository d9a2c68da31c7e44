"""An exam's prompts: each a picture and, if the exam gives them, a question and a least length."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, exists, insert, select, update

from pictomark.calibration.calibration import Calibration
from pictomark.db.dialects import AnyRow, among
from pictomark.db.tables import activations, prompts, responses
from pictomark.encoders.pictures import Picture
from pictomark.entries import require_name
from pictomark.errors import ConflictError, NotFoundError
from pictomark.exams.activation import ActivationKind, change_prompt, put_in_force, supersede_runs
from pictomark.exams.artifacts import PromptVersion, store_picture, stored_picture
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.prompt_settings import never_set
from pictomark.scoring.prompts import PromptSettings
from pictomark.scoring.results import Response


class StoredPrompt(NamedTuple):
    id: int
    name: str
    picture: str  # Its digest.
    question: str
    min_words: int | None
    settings: str  # Their version.

    @property
    def version(self) -> PromptVersion:
        return PromptVersion(self.id, self.picture, self.settings)


def prompts_of(exam: Exam) -> list[StoredPrompt]:
    found = select(*prompts.c[StoredPrompt._fields]).where(prompts.c.exam_id == exam.id)
    with exam.database.reading() as connection:
        return list(map(StoredPrompt._make, connection.execute(found.order_by(prompts.c.id))))


def prompt_named(exam: Exam, name: str) -> StoredPrompt:
    require_name("prompt_id", name)
    with exam.database.reading() as connection:
        if row := prompt_rows(connection, exam.id, [name]).get(name):
            return StoredPrompt._make(row)
    raise NotFoundError(f"The exam {exam.name!r} has no prompt {name!r}.")


def prompt_rows(connection: Connection, exam_id: int, names: Collection[str]) -> dict[str, AnyRow]:
    named = (prompts.c.exam_id == exam_id) & among(connection, prompts.c.name, names)
    found = connection.execute(select(*prompts.c[StoredPrompt._fields]).where(named))
    return {row.name: row for row in found}


def register_pictures(
    connection: Connection, exam_id: int, by_prompt: Mapping[str, Picture], author: str
) -> None:
    """Add the prompts that are new. The others must have the same picture as before."""
    known = prompt_rows(connection, exam_id, by_prompt)
    for name, picture in by_prompt.items():
        if name not in known:
            store_picture(connection, picture)
            new = insert(prompts).values(exam_id=exam_id, name=name, picture=picture.digest)
            id_ = connection.execute(new.returning(prompts.c.id)).scalar_one()
            put_in_force(connection, exam_id, ActivationKind.PICTURE, id_, picture.digest, author)
        elif known[name].picture != picture.digest:
            raise ConflictError(
                f"This exam already has another picture for the prompt {name!r}, so nothing was "
                "stored. Use that picture or a new prompt_id, or replace the picture first."
            )


def register_settings(
    connection: Connection, exam_id: int, by_prompt: Mapping[str, PromptSettings], author: str
) -> None:
    """Only what a prompt has never had, so that sending a file again undoes nobody's work."""
    if not by_prompt:  # Most submissions, which mustn't pay for a query.
        return
    changed = []
    for name, prompt in prompt_rows(connection, exam_id, by_prompt).items():
        given = never_set(connection, prompt.id, by_prompt[name])
        kinds = change_prompt(connection, exam_id, prompt, None, given, author)
        changed.append(kinds and _is_answered(connection, prompt.id))
    if any(changed):
        supersede_runs(connection, exam_id)


def _is_answered(connection: Connection, prompt_id: int) -> bool:
    return bool(connection.scalar(select(exists().where(responses.c.prompt_id == prompt_id))))


def put_prompt(
    exam: Exam,
    name: str,
    picture: Picture | None,
    question: str = "",
    min_words: int | None = None,
    *,
    author: str,
    replace: bool = False,
    settings: PromptSettings | None = None,
) -> StoredPrompt:
    """Add or reword a prompt. Responses that are already stored keep the wording that they had."""
    require_name("prompt_id", name)
    Response(name, name, "", question, min_words)  # It holds the limits.
    if picture is None:
        prompt_named(exam, name)
    else:
        picture.require_readable()
    given = settings or PromptSettings()
    alone = replace or given.model_fields_set
    with exam.lock(LockMode.ALONE if alone else LockMode.ADDING) as connection:
        if picture and not (replace and prompt_rows(connection, exam.id, [name])):
            register_pictures(connection, exam.id, {name: picture}, author)
        row = prompt_rows(connection, exam.id, [name])[name]
        changed = change_prompt(connection, exam.id, row, picture, given, author)
        if changed and _is_answered(connection, row.id):
            supersede_runs(connection, exam.id)
        ours = update(prompts).where(prompts.c.id == row.id)
        connection.execute(ours.values(question=question, min_words=min_words))
    return prompt_named(exam, name)


def question_of(exam: Exam, prompt: StoredPrompt) -> str:
    """The prompt's own or, since a file gives it with each response, its latest response's."""
    latest = select(responses.c.question).where(responses.c.prompt_id == prompt.id)
    with exam.database.reading() as connection:
        asked = prompt.question or connection.scalar(
            latest.order_by(responses.c.id.desc()).limit(1)
        )
    return asked or ""


def has_had_picture(exam: Exam, digest: str) -> bool:
    had = exists().where(activations.c.exam_id == exam.id, activations.c.version == digest)
    with exam.database.reading() as connection:
        return bool(
            connection.scalar(select(had.where(activations.c.kind == ActivationKind.PICTURE.value)))
        )


def uncalibrated(calibration: Calibration, its_prompts: Iterable[StoredPrompt]) -> list[str]:
    """The names of those whose picture a calibration from labels wasn't fitted on."""
    unknown = [each.name for each in its_prompts if not calibration.knows(each.picture)]
    return unknown if calibration.exam else []


class PromptPictures(Mapping[str, Picture]):
    """An exam's pictures by prompt, each read only when it is asked for."""

    def __init__(self, exam: Exam) -> None:
        self._database = exam.database
        self._digests = {each.name: each.picture for each in prompts_of(exam)}

    def __getitem__(self, name: str) -> Picture:
        with self._database.reading() as connection:
            return stored_picture(connection, self._digests[name], name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._digests)

    def __len__(self) -> int:
        return len(self._digests)
