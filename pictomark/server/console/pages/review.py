"""Finding responses, and giving each a verdict."""

from functools import partial
from typing import Any

from starlette.responses import Response

from pictomark.calibrating.labels import sample_of
from pictomark.calibration.decisions import Decision
from pictomark.calibration.scale import Scale
from pictomark.errors import ConflictError, InputError
from pictomark.exams.overrides import MAX_REASON_LENGTH
from pictomark.exams.review.assignment import also_reading, hand_out
from pictomark.exams.review.browsing import ALL, FLAGGED, SAMPLE, VIEWS, Selection
from pictomark.exams.review.candidates import item_named, writers_matching
from pictomark.exams.review.items import ReviewItem, review_item, review_items
from pictomark.exams.review.verdicts import (
    Verdict,
    give_verdict,
    last_verdict,
    standing_verdict,
    undo_verdict,
)
from pictomark.exams.stats.overview import buckets_of
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages
from pictomark.server.console.wording import DECISIONS, reasons_for

LISTED, LONGEST_SEARCH = 20, 500
WITHDRAW = "withdraw"
_ASKS = "If you mean it, give the verdict again. If not, change or clear the mark."
pages = Pages("/exams/{exam}/review")


@pages.get()
def list_page(request: PageRequest) -> Response:
    if (selection := _selection(request)).view == SAMPLE:
        return request.go(request.url("calibrate"), request.problem)
    with request.database.reading() as connection:
        ids = selection.after(connection, request.asked_number("after") or 0, LISTED + 1)
        items = review_items(connection, request.exam, ids[:LISTED])
        undoable = last_verdict(connection, request.exam, request.person)
        sought = "" if request.asked("after") else selection.search
        writers = writers_matching(connection, request.exam, sought) if sought else []
        named = item_named(connection, request.exam, sought) if sought else None
    return request.page(
        "review_list",
        writers=writers,
        named=named,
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
    response = undo_verdict(request.exam, request.person, number)
    return request.go(_url(request, _selection(request), response), "That is undone.")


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
    return request.page(
        "review",
        item=item,
        reasons=reasons_for(item, request.artifacts),
        standing=standing_verdict(item, request.person),
        asks=request.typed("decision") if request.problem.endswith(_ASKS) else "",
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
    with request.database.reading() as connection:
        item = review_item(connection, request.exam, response)
    asked = request.typed("sure") == f"{verdict.decision} {request.typed('mark').strip()}"
    if item.outcome and item.state == seen and not asked:
        standing = standing_verdict(item, request.person)
        _question_odd_mark(verdict, standing, request.scale_of(item.outcome.result.versions))
    give_verdict(request.artifacts, selection, request.person, response, verdict, seen=seen)
    if verdict.decision is None:
        return request.go(_url(request, selection, response), "Pictomark's decision counts again.")
    if verdict.decision is Decision.UNSCORABLE and verdict.mark is None and not _is_blank(item):
        return _onward(
            request,
            selection,
            response,
            "That response stays in the review queue until it has a mark.",
        )
    return _onward(request, selection, response)


def _is_blank(item: ReviewItem) -> bool:
    return bool(item.outcome and item.outcome.result.is_blank)


def _question_odd_mark(verdict: Verdict, standing: Verdict, scale: Scale) -> None:
    if (mark := verdict.mark) is None or not scale.holds(mark):
        return
    if verdict.decision is Decision.OFF_TOPIC:
        if mark != scale.worst and verdict[:2] != standing[:2]:
            raise ConflictError(
                f"Not saved yet: an off-topic response usually gets {scale.worst}, and this mark "
                f"is {mark:g}. {_ASKS}"
            )
    elif mark == standing.mark and Decision.OFF_TOPIC is standing.decision:
        raise ConflictError(
            f"Not saved yet: the mark {mark:g} was given for being off topic. {_ASKS}"
        )


def _verdict(request: PageRequest) -> Verdict:
    decision, note = request.typed("decision"), request.typed("note")
    if decision == WITHDRAW:
        return Verdict(None, None, note)
    if decision not in DECISIONS:
        raise InputError("Choose a verdict.")
    mark = request.typed_decimal("mark", "The mark")
    return Verdict(Decision(decision), mark, note, request.typed("scale"))


def _onward(request: PageRequest, selection: Selection, after: int, news: str = "") -> Response:
    if following := hand_out(selection, request.person, after):
        return request.go(_url(request, selection, following), news)
    if selection.view == SAMPLE:
        return request.go(
            request.url("calibrate"), f"{news} You have reached the end of the sample.".strip()
        )
    return request.go(
        _url(request, selection), f"{news} You have reached the end of this list.".strip()
    )


def _selection(request: PageRequest) -> Selection:
    """A search goes through every response, unless a list is chosen."""
    search, prompt = request.asked("q").strip()[:LONGEST_SEARCH], request.asked_number("prompt")
    view = request.asked("view") or (ALL if search else request.asked("within"))
    return Selection(
        request.exam,
        view if view in (*VIEWS, SAMPLE) else FLAGGED,
        None if prompt is None else request.prompt(prompt).id,
        search,
    )


def _url(request: PageRequest, selection: Selection, *parts: object, **query: object) -> str:
    kept = {"view": selection.view, "prompt": selection.prompt_id, "q": selection.search}
    return request.url("review", *parts, **kept | query)


def _shared(request: PageRequest, selection: Selection) -> dict[str, Any]:
    buckets = buckets_of(request.exam, selection.prompt_id)
    return {"selection": selection, "buckets": buckets, "within": partial(_url, request, selection)}
