"""Trying an answer on a prompt, to see what Pictomark makes of it."""

from typing import Any

from starlette.responses import Response

from pictomark.exams.prompts import Prompt
from pictomark.scoring.results import MAX_TEXT_LENGTH
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages
from pictomark.server.console.wording import reasons

PATIENCE_SECONDS = 1  # Then the page asks again, so that a loading model ties up no thread.
pages = Pages("/exams/{exam}/try")


@pages.get()
def try_page(request: PageRequest) -> Response:
    prompt = _prompt(request)
    if prompt:  # The model loads while they think of an answer.
        request.background.try_answer(
            request.exam.current_calibration(), prompt, "A dog is running.", 0
        )
    return _page(request)


def _page(request: PageRequest, **result: Any) -> Response:
    shown = {"record": None, "loading": False} | result
    return request.page("try", prompt=_prompt(request), longest=MAX_TEXT_LENGTH, **shown)


@pages.post(again=_page)
def try_answer(request: PageRequest) -> Response:
    prompt, text, version = (
        _prompt(request),
        request.typed("text"),
        request.exam.current_calibration(),
    )
    if not (prompt and text.strip()):
        return _page(request)
    if not (record := request.background.try_answer(version, prompt, text, PATIENCE_SECONDS)):
        return _page(request, loading=True)
    why = reasons(record, request.artifacts.calibration(version), prompt.picture)
    return _page(request, record=record, reasons=why)


def _prompt(request: PageRequest) -> Prompt | None:
    number = request.asked_number("prompt") or next(iter(request.prompts), None)
    return None if number is None else request.prompt(number)
