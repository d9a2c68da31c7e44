"""Registering exams and their prompts."""

from typing import Annotated

from fastapi import APIRouter, File, Form, Path, Query, Request, UploadFile

from pictomark.encoders.pictures import MAX_BYTES, Picture
from pictomark.entries import MAX_NAME_LENGTH
from pictomark.errors import InputError
from pictomark.exams import prompts
from pictomark.exams.exam import Exam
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
    """If it exists, nothing changes."""
    return _described(request, context_of(request).create_exam(key_of(request).organisation, exam))


@router.get("/{exam}")
def get_exam(request: Request, exam: InPath) -> models.ExamBody:
    return _described(request, exam_named(request, exam))


@router.put("/{exam}/prompts/{prompt_id:path}")
def put_prompt(
    request: Request,
    exam: InPath,
    prompt_id: InPath,
    picture: Annotated[UploadFile, File(description="A picture or a short clip.")],
    question: Annotated[str, Form(max_length=MAX_TEXT_LENGTH)] = "",
    min_words: Annotated[int | None, Form(ge=0, le=MAX_MIN_WORDS)] = None,
    replace: Annotated[
        bool, Query(description="Let another picture take over, which makes its results stale.")
    ] = False,
) -> models.PromptBody:
    """Add a prompt, or reword it for later responses."""
    stored = exam_named(request, exam)
    if len(content := picture.file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise InputError(f"The picture is over {MAX_BYTES // 10**6} MB. Save a smaller copy.")
    uploaded, author = Picture(content, "The picture"), f"the key {key_of(request).name}"
    return _prompt(
        prompts.put_prompt(
            stored, prompt_id, uploaded, question, min_words, author=author, replace=replace
        )
    )


def _described(request: Request, exam: Exam) -> models.ExamBody:
    version = exam.current_calibration()
    calibration = context_of(request).artifacts.calibration(version)
    return models.ExamBody(
        name=exam.name,
        model=calibration.model,
        calibration=version,
        worst_mark=calibration.scale[0],
        best_mark=calibration.scale[1],
        waiting=exam.waiting(),
        prompts=list(map(_prompt, prompts.prompts_of(exam))),
    )


def _prompt(prompt: prompts.StoredPrompt) -> models.PromptBody:
    return models.PromptBody(prompt_id=prompt.name, **prompt._asdict())
