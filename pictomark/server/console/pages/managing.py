"""Undoing an import, and renaming or deleting a response, a prompt or the exam."""

from sqlalchemy import select
from starlette.responses import Response

from pictomark.db.dialects import AnyRow
from pictomark.db.tables import responses
from pictomark.entries import require_name
from pictomark.errors import InputError
from pictomark.exams.erasure import belonging_to, erase_exam, erase_prompt, erase_responses
from pictomark.exams.importing.undoing import recent_imports, undo_import
from pictomark.exams.old_calibrations import TRACES_STAY, has_traces
from pictomark.exams.outcomes import iso_time
from pictomark.exams.renaming import rename_exam, rename_prompt, rename_response
from pictomark.exams.review.items import review_item
from pictomark.exams.stats.overview import overview_of
from pictomark.server.console import ROOT
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages, Who
from pictomark.server.console.wording import counted

RESPONSES_LISTED = 50
pages = Pages("/exams/{exam}/manage")


@pages.get(who=Who.ADMINISTRATORS)
def manage_page(request: PageRequest) -> Response:
    sought = request.asked("find").strip()
    return request.page(
        "manage",
        imports=[(each, iso_time(each.made_at)) for each in recent_imports(request.exam)],
        overview=overview_of(request.exam),
        sought=sought,
        found=_responses_called(request, sought) if sought else [],
    )


@pages.post("/imports/{import}/undo", Who.ADMINISTRATORS, again=manage_page)
def undo(request: PageRequest) -> Response:
    deleted, restored = undo_import(request.exam, request.number("import"))
    request.context.wake(restored)
    news = f"The import is undone. Deleted {counted(deleted, 'response')}."
    return _done(request, news + f" Back to their earlier text: {restored:,}." * bool(restored))


@pages.post("/name", Who.ADMINISTRATORS, again=manage_page)
def name_exam(request: PageRequest) -> Response:
    rename_exam(request.exam, request.typed("name").strip())
    return _done(request, "The exam is renamed.")


@pages.post("/delete", Who.ADMINISTRATORS, again=manage_page)
def delete_exam(request: PageRequest) -> Response:
    if request.typed("confirmed").split() != request.exam.name.split():
        raise InputError("Nothing was deleted. To delete the exam, type its name exactly.")
    erased = erase_exam(request.exam)
    return request.go(f"{ROOT}/", f"The exam is deleted, with {counted(erased, 'response')}.")


@pages.post("/prompts/{prompt}/name", Who.ADMINISTRATORS, again=manage_page)
def name_prompt(request: PageRequest) -> Response:
    prompt = request.prompt(request.number("prompt"))
    rename_prompt(request.exam, prompt, request.typed("name").strip())
    return _done(request, "The prompt is renamed.")


@pages.post("/prompts/{prompt}/delete", Who.ADMINISTRATORS, again=manage_page)
def delete_prompt(request: PageRequest) -> Response:
    erased = erase_prompt(request.exam, request.prompt(request.number("prompt")).id)
    return _erased(request, f"The prompt is deleted, with {counted(erased, 'response')}.")


@pages.post("/responses/{response}/name", Who.ADMINISTRATORS, again=manage_page)
def name_response(request: PageRequest) -> Response:
    name, learner = request.typed("name").strip(), request.typed("learner").strip()
    rename_response(request.exam, _response_id(request), name, learner)
    return request.go(request.url("manage", find=name), "The response is renamed.")


@pages.post("/responses/{response}/delete", Who.ADMINISTRATORS, again=manage_page)
def delete_response(request: PageRequest) -> Response:
    which = belonging_to(candidate=None, response_id=_response_id(request))
    erase_responses(request.database, [request.exam], which)
    return _erased(request, "The response is deleted.")


def _erased(request: PageRequest, news: str) -> Response:
    traces = " " + TRACES_STAY.format(exam="this exam") if has_traces(request.exam) else ""
    return _done(request, news + traces)


def _done(request: PageRequest, news: str) -> Response:
    return request.go(request.url("manage"), news)


def _response_id(request: PageRequest) -> str:
    with request.database.reading() as connection:
        return review_item(connection, request.exam, request.number("response")).name


def _responses_called(request: PageRequest, name: str) -> list[AnyRow]:
    require_name("id", name)
    called = (responses.c.name == name) | (responses.c.candidate == name)
    found = select(responses).where(responses.c.exam_id == request.exam.id, called)
    with request.database.reading() as connection:
        return list(connection.execute(found.order_by(responses.c.id).limit(RESPONSES_LISTED)))
