"""Finding responses, and giving each a verdict."""

import math
from functools import partial
from typing import Any

from starlette.responses import Response

from pictomark.calibrating.labels import sample_of
from pictomark.calibration.decisions import Decision
from pictomark.errors import InputError
from pictomark.exams.overrides import MAX_REASON_LENGTH, range_of_marks
from pictomark.exams.review.assignment import also_reading, hand_out
from pictomark.exams.review.browsing import FLAGGED, SAMPLE, VIEWS, Selection
from pictomark.exams.review.items import review_item, review_items
from pictomark.exams.review.verdicts import Verdict, give_verdict, last_verdict, undo_verdict
from pictomark.exams.stats.overview import buckets_of
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages
from pictomark.server.console.wording import DECISIONS, reasons_for

LISTED, LONGEST_SEARCH = 20, 500
WITHDRAW = "withdraw"
pages = Pages("/exams/{exam}/review")


@pages.get()
def list_page(request: PageRequest) -> Response:
    if (selection := _selection(request)).view == SAMPLE:
        return request.go(request.url("calibrate"), request.problem)
    with request.database.reading() as connection:
        ids = selection.after(connection, request.asked_number("after") or 0, LISTED + 1)
        items = review_items(connection, request.exam, ids[:LISTED])
        undoable = last_verdict(connection, request.exam, request.person)
    return request.page(
        "review_list",
        views=VIEWS,
        items=[each for each in items if each.outcome],
        more=len(ids) > LISTED,
        undoable=undoable,
        **_shared(request, selection),
    )


@pages.get("/next")
def next_script(request: PageRequest) -> Response:
    return _onward(request, _selection(request), request.asked_number("after") or 0)


@pages.post("/undo", again=list_page)
def undo(request: PageRequest) -> Response:
    number = request.typed_number("verdict", "The verdict") or 0
    response = undo_verdict(request.artifacts, request.exam, request.person, number)
    return request.go(_url(request, _selection(request), response), "Your verdict is undone.")


@pages.get("/{response}")
def script_page(request: PageRequest) -> Response:
    exam, selection = request.exam, _selection(request)
    with request.database.reading() as connection:
        item = review_item(connection, exam, request.number("response"))
        colleagues = also_reading(connection, request.person, item.id)
        undoable = last_verdict(connection, exam, request.person)
        sample = sample_of(connection, exam) if selection.view == SAMPLE else None
    if not item.outcome:
        return request.go(request.url("history", item.id), "This response has no result just now.")
    calibration = request.artifacts.calibration(item.outcome.result.versions.calibration)
    return request.page(
        "review",
        item=item,
        reasons=reasons_for(item, request.artifacts),
        marks=range_of_marks(calibration),
        longest_note=MAX_REASON_LENGTH,
        colleagues=colleagues,
        undoable=undoable,
        sample=sample,
        **_shared(request, selection),
    )


@pages.post("/{response}", again=script_page)
def decide(request: PageRequest) -> Response:
    selection, response, verdict = (
        _selection(request),
        request.number("response"),
        _verdict(request),
    )
    seen = request.typed("seen")
    give_verdict(request.artifacts, selection, request.person, response, verdict, seen=seen)
    if verdict.decision is None:
        return request.go(_url(request, selection, response), "The model's result counts again.")
    return _onward(request, selection, response)


def _verdict(request: PageRequest) -> Verdict:
    decision, note, mark = (
        request.typed("decision"),
        request.typed("note"),
        request.typed("mark").strip(),
    )
    if decision == WITHDRAW:
        return Verdict(None, None, note)
    if decision not in DECISIONS:
        raise InputError("Choose a verdict.")
    try:
        given = float(mark.replace(",", ".")) if mark else None
    except ValueError:
        given = math.nan
    if given is not None and not math.isfinite(given):
        raise InputError("The mark should be a number, or left empty.")
    return Verdict(Decision(decision), given, note)


def _onward(request: PageRequest, selection: Selection, after: int) -> Response:
    if following := hand_out(selection, request.person, after):
        return request.go(_url(request, selection, following))
    if selection.view == SAMPLE:
        return request.go(request.url("calibrate"), "You have reached the end of the sample.")
    return request.go(_url(request, selection), "You have reached the end of this list.")


def _selection(request: PageRequest) -> Selection:
    view, prompt = request.asked("view"), request.asked_number("prompt")
    return Selection(
        request.exam,
        view if view in (*VIEWS, SAMPLE) else FLAGGED,
        None if prompt is None else request.prompt(prompt).id,
        request.asked("q").strip()[:LONGEST_SEARCH],
    )


def _url(request: PageRequest, selection: Selection, *parts: object, **query: object) -> str:
    kept = {"view": selection.view, "prompt": selection.prompt_id, "q": selection.search}
    return request.url("review", *parts, **kept | query)


def _shared(request: PageRequest, selection: Selection) -> dict[str, Any]:
    buckets = buckets_of(request.exam, selection.prompt_id)
    return {"selection": selection, "buckets": buckets, "within": partial(_url, request, selection)}
