"""Trying an answer on a prompt, to see what Pictomark makes of it."""

from typing import Any

from starlette.responses import Response

from pictomark.console.routing import Pages
from pictomark.console.visit import Visit
from pictomark.console.wording import reasons
from scoring.results import MAX_TEXT_LENGTH
from workers.prompts import Prompt

PATIENCE_SECONDS = 1  # Then the page asks again, so that a loading model ties up no thread.
pages = Pages("/exams/{exam}/try")


@pages.get()
def try_page(visit: Visit) -> Response:
    prompt = _prompt(visit)
    if prompt:  # The model loads while they think of an answer.
        visit.backstage.try_answer(visit.exam.current_calibration(), prompt, "A dog is running.", 0)
    return _page(visit)


def _page(visit: Visit, **result: Any) -> Response:
    shown = {"record": None, "loading": False} | result
    return visit.page("try", prompt=_prompt(visit), longest=MAX_TEXT_LENGTH, **shown)


@pages.post(again=_page)
def try_answer(visit: Visit) -> Response:
    prompt, text, version = _prompt(visit), visit.typed("text"), visit.exam.current_calibration()
    if not (prompt and text.strip()):
        return _page(visit)
    if not (record := visit.backstage.try_answer(version, prompt, text, PATIENCE_SECONDS)):
        return _page(visit, loading=True)
    why = reasons(record, visit.library.calibration(version), prompt.picture)
    return _page(visit, record=record, reasons=why)


def _prompt(visit: Visit) -> Prompt | None:
    number = visit.asked_number("prompt") or next(iter(visit.prompts), None)
    return None if number is None else visit.prompt(number)
