"""One prompt: its question, and its task, panels, key points and model answers."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from starlette.responses import Response

from pictomark.encoders.boxes import WHOLE, Box
from pictomark.errors import InputError, ServiceError
from pictomark.exams.prompt_settings import settings_of
from pictomark.exams.prompts import put_prompt, question_of
from pictomark.formats.prompt_settings import (
    KEEP_WHOLE,
    given_settings,
    grid,
    panels_as_text,
    task_named,
    typed_key_point,
    typed_panels,
)
from pictomark.scoring.prompts import KeyPoint, PromptSettings
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.pages.setting_up import UPLOADS, uploaded_picture
from pictomark.server.console.routing import Pages, Who

pages = Pages("/exams/{exam}/prompts/{prompt}")
_POINT_FIELDS = ("point_name", "point_also", "point_weight", "point_picture")
PointRow = tuple[str, ...]  # A key point as the form holds it.


@pages.get(who=Who.ADMINISTRATORS)
def prompt_page(request: PageRequest) -> Response:
    prompt, summary = request.prompt(request.number("prompt")), None
    settings = settings_of(request.exam)[prompt.name]
    with suppress(ServiceError):  # The page says so, and can still mend the prompt.
        summary = request.context.summary(request.exam, prompt)
    panels = settings.panels or (summary.panels if summary else ())
    points = list(map(_row, settings.key_points or (summary.key_points if summary else ())))
    split = "" if not settings.panels else KEEP_WHOLE if settings.panels == (WHOLE,) else "boxes"
    return request.page(
        "prompt",
        prompt=prompt,
        settings=settings,
        summary=summary,
        asked=question_of(request.exam, prompt),
        split=split,
        panels=panels,
        boxes=panels_as_text(panels, "\n"),
        points=_typed_rows(request) if request.form else points,
        points_shown=_fingerprint(points),
        written=_typed_answers(request) if request.form else settings.model_answers,
        following=next((number for number in request.prompts if number > prompt.id), None),
        **UPLOADS,
    )


@pages.post(who=Who.ADMINISTRATORS, again=prompt_page, upload=True)
def save_prompt(request: PageRequest) -> Response:
    prompt, picture = request.prompt(request.number("prompt")), uploaded_picture(request)
    is_new = bool(picture and picture.digest != prompt.picture)
    following = request.typed_number("following", "The next prompt")
    saved = put_prompt(
        request.exam,
        prompt.name,
        picture,
        request.typed("question").strip(),
        request.typed_number("min_words", "The minimum length"),
        author=request.person.name,
        replace=True,
        settings=_typed_settings(request, settings_of(request.exam)[prompt.name], is_new),
    )
    news = f"Saved “{prompt.name}”."
    if saved.version != prompt.version:
        news += " New responses get this at once, and stored results in the next run."
    in_force = request.artifacts.calibration(request.exam.current_calibration())
    if in_force.knows(prompt.picture) and not in_force.knows(saved.picture):
        news += " The calibration's promised rate doesn't cover the new picture. See Calibrate."
    return request.go(
        request.url("prompts", following) if following else request.url("set-up"), news
    )


def _typed_settings(request: PageRequest, stored: PromptSettings, is_new: bool) -> PromptSettings:
    fields: dict[str, Any] = {"task": task_named(request.typed("task"))}
    fields["model_answers"] = _typed_answers(request)
    # The form rounds the boxes, and a new picture has no use for the old one's.
    typed = request.typed("split"), request.typed("boxes").strip()
    untouched = stored.panels and typed == ("boxes", panels_as_text(stored.panels, "\n"))
    if not (is_new or untouched):
        fields["panels"] = _typed_panels(request)
    rows = _typed_rows(request)
    if request.typed("propose"):
        fields["key_points"] = None
    elif _fingerprint(rows) != request.typed("points_shown"):  # Untouched proposals stay proposals.
        fields["key_points"] = [typed_key_point(*row) for row in rows] or None
    return given_settings(**fields)


def _typed_panels(request: PageRequest) -> tuple[Box, ...] | None:
    if (split := request.typed("split")) == "grid":
        rows, columns = (request.typed_number(name, name.title()) for name in ("rows", "columns"))
        return grid(rows or 0, columns or 0)
    if split == "boxes" and not request.typed("boxes").strip():
        raise InputError("Give at least one box, or choose another way to split the picture.")
    return typed_panels(request.typed("boxes") if split == "boxes" else split)


def _typed_answers(request: PageRequest) -> list[str]:
    return list(filter(None, map(str.strip, request.typed_list("model_answers"))))


def _typed_rows(request: PageRequest) -> list[PointRow]:
    rows = zip(*map(request.typed_list, _POINT_FIELDS), strict=False)
    return [row for row in rows if "".join(row[:2]).strip()]


def _row(point: KeyPoint) -> PointRow:
    return point.name, "; ".join(point.also), f"{point.weight:g}", str(point.picture or "")


def _fingerprint(rows: Sequence[PointRow]) -> str:
    return hashlib.sha256(ascii(rows).encode()).hexdigest()
