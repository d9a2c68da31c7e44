"""Trying an answer on a prompt, to see what Pictomark makes of it."""

from typing import Any

from starlette.responses import Response

from pictomark.exams.errands import ErrandKind
from pictomark.exams.prompts import StoredPrompt, question_of
from pictomark.scoring.results import MAX_TEXT_LENGTH, Result
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages
from pictomark.server.console.wording import reasons
from pictomark.workers.status import living_workers

pages = Pages("/exams/{exam}/try")


@pages.get()
def try_page(request: PageRequest) -> Response:
    return _page(request)


def _page(request: PageRequest, **values: Any) -> Response:
    shown = {
        "result": None,
        "waiting": False,
        "no_worker": not living_workers(request.database),
    } | values
    prompt = _prompt(request)
    question = prompt and question_of(request.exam, prompt)
    return request.page("try", prompt=prompt, question=question, longest=MAX_TEXT_LENGTH, **shown)


@pages.post(again=try_page)
def try_answer(request: PageRequest) -> Response:
    prompt, text, version = (
        _prompt(request),
        request.typed("text"),
        request.exam.current_calibration(),
    )
    if not (prompt and text.strip()):
        return _page(request)
    if not living_workers(request.database):
        return _page(request, waiting=True)
    response = {"response_id": "tried", "prompt_id": prompt.name, "text": text}
    asked = {"question": question_of(request.exam, prompt), "min_words": prompt.min_words}
    given = {"calibration": version, "prompt": prompt.version, "response": response | asked}
    if not (answer := request.context.ask(request.exam, ErrandKind.TRY, given)):
        return _page(request, waiting=True)  # The page asks again.
    result = Result.from_dict(answer)
    why = reasons(result, request.artifacts.calibration(version), prompt.picture)
    return _page(request, result=result, reasons=why)


def _prompt(request: PageRequest) -> StoredPrompt | None:
    chosen = request.typed_number("prompt", "The prompt") or request.asked_number("prompt")
    number = chosen or next(iter(request.prompts), None)
    return None if number is None else request.prompt(number)
