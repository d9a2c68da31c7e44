"""Registering exams and their prompts."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, File, Form, Path, Query, Request, UploadFile

from pictomark.calibration.scale import Scale
from pictomark.encoders.pictures import MAX_BYTES, MOST_PICTURES, Picture
from pictomark.entries import MAX_NAME_LENGTH
from pictomark.errors import InputError
from pictomark.exams import prompts
from pictomark.exams.activation import activate
from pictomark.exams.exam import Exam
from pictomark.exams.prompt_settings import settings_of
from pictomark.exams.rescoring.runs import start_run
from pictomark.exams.scales import scale_of_exam
from pictomark.formats.prompt_settings import fields_of, given_settings
from pictomark.scoring.prompts import PromptSettings, Task
from pictomark.scoring.results import MAX_MIN_WORDS, MAX_TEXT_LENGTH
from pictomark.server.api import models
from pictomark.server.api.errors import ERRORS
from pictomark.server.api.gate import NEEDS_KEY, context_of, key_of

router = APIRouter(prefix="/v1/exams", tags=["exams"], dependencies=[NEEDS_KEY], responses=ERRORS)
InPath = Annotated[str, Path(min_length=1, max_length=MAX_NAME_LENGTH)]


def exam_named(request: Request, name: str) -> Exam:
    return Exam.named(context_of(request).database, key_of(request).organisation, name)


@router.get("")
def list_exams(request: Request) -> models.ExamNames:
    exams = Exam.of(context_of(request).database, key_of(request).organisation)
    return models.ExamNames(exams=[exam.name for exam in exams])


@router.put("/{exam}")
def create_exam(request: Request, exam: InPath) -> models.ExamBody:
    """If the exam already exists, nothing changes."""
    return _described(request, context_of(request).create_exam(key_of(request).organisation, exam))


@router.get("/{exam}")
def get_exam(request: Request, exam: InPath) -> models.ExamBody:
    return _described(request, exam_named(request, exam))


@router.put("/{exam}/scale")
def set_scale(request: Request, exam: InPath, scale: models.ScaleBody) -> models.ExamBody:
    """A run converts any marks that the exam has. The old marks count until it is published."""
    stored, context = exam_named(request, exam), context_of(request)
    changed = activate(stored, _author(request), None, {}, scale=Scale.of(**scale.model_dump()))
    if changed and (run := start_run(stored, context.settings.max_changed)):
        context.wake(stored.waiting(run.row.id))
    return _described(request, stored)


@router.put("/{exam}/prompts/{prompt_id:path}")
def put_prompt(
    request: Request,
    exam: InPath,
    prompt_id: InPath,
    picture: Annotated[
        list[UploadFile],
        File(
            description="A picture or a short clip, or pictures in order.", max_length=MOST_PICTURES
        ),
    ],
    question: Annotated[str, Form(max_length=MAX_TEXT_LENGTH)] = "",
    min_words: Annotated[int | None, Form(ge=0, le=MAX_MIN_WORDS)] = None,
    task: Annotated[
        Task | None, Form(description="If you leave it out, it doesn't change.")
    ] = None,
    replace: Annotated[
        bool, Query(description="Replace the prompt's picture. Its results become stale.")
    ] = False,
) -> models.PromptBody:
    """Add a prompt, or reword it for later responses."""
    stored = exam_named(request, exam)
    whole = Picture.of(list(_uploaded(picture)), "The set of pictures")
    prompt = prompts.put_prompt(
        stored,
        prompt_id,
        whole,
        question,
        min_words,
        author=_author(request),
        replace=replace,
        settings=PromptSettings(task=task) if task else None,
    )
    return _prompt(prompt, settings_of(stored))


@router.patch("/{exam}/prompts/{prompt_id:path}")
def change_prompt_settings(
    request: Request, exam: InPath, prompt_id: InPath, settings: PromptSettings
) -> models.PromptBody:
    """Only the settings that you send change. Send null to let Pictomark choose one.

    New responses get them at once, and stored results become stale.
    """
    stored = exam_named(request, exam)
    activate(stored, _author(request), None, {}, {prompt_id: given_settings(**fields_of(settings))})
    return _prompt(prompts.prompt_named(stored, prompt_id), settings_of(stored))


@router.get("/{exam}/prompts/{prompt_id:path}")
def get_prompt(request: Request, exam: InPath, prompt_id: InPath) -> models.SummarisedPrompt:
    """With the task, panels and key points that scoring uses, whether set or proposed."""
    stored = exam_named(request, exam)
    prompt = prompts.prompt_named(stored, prompt_id)
    body, summary = (
        _prompt(prompt, settings_of(stored)),
        context_of(request).summary(stored, prompt),
    )
    return models.SummarisedPrompt(**dict(body), summary=summary)


def _uploaded(files: list[UploadFile]) -> Iterator[Picture]:
    for number, each in enumerate(files, 1):
        name = f"Picture {number}" if files[1:] else "The picture"
        if len(content := each.file.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise InputError(f"{name} is over {MAX_BYTES // 10**6} MB. Save a smaller copy.")
        yield Picture(content, name)


def _author(request: Request) -> str:
    return f"the key {key_of(request).name}"


def _described(request: Request, exam: Exam) -> models.ExamBody:
    version = exam.current_calibration()
    calibration = context_of(request).artifacts.calibration(version)
    stored, settings = prompts.prompts_of(exam), settings_of(exam)
    scale, coming = scale_of_exam(context_of(request).artifacts, exam)
    return models.ExamBody(
        name=exam.name,
        model=calibration.model,
        calibration=version,
        worst_mark=scale.worst,
        best_mark=scale.best,
        scale=scale,
        next_scale=coming,
        waiting=exam.waiting(),
        prompts=[_prompt(each, settings) for each in stored],
    )


def _prompt(prompt: prompts.StoredPrompt, settings: dict[str, PromptSettings]) -> models.PromptBody:
    fields = prompt._asdict() | {"settings": settings[prompt.name]}
    return models.PromptBody.model_validate(fields | {"prompt_id": prompt.name})
