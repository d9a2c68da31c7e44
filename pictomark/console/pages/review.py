"""Finding responses, and giving each a verdict."""

import math
from functools import partial
from typing import Any

from starlette.responses import Response

from calibration.decisions import Decision
from encoders.errors import InputError
from pictomark.console.routing import Pages
from pictomark.console.visit import Visit
from pictomark.console.wording import DECISIONS, reasons
from workers.calibrating.labels import sample_of
from workers.census.overview import piles_of
from workers.outcomes import models_decision
from workers.overrides import MAX_REASON_LENGTH, range_of_marks
from workers.reviewing.browsing import FLAGGED, SAMPLE, VIEWS, Selection
from workers.reviewing.handing_out import also_reading, hand_out
from workers.reviewing.scripts import script_of, scripts_of
from workers.reviewing.verdicts import Verdict, give_verdict, last_verdict, undo_verdict

LISTED, LONGEST_SEARCH = 20, 500
WITHDRAW = "withdraw"
pages = Pages("/exams/{exam}/review")


@pages.get()
def list_page(visit: Visit) -> Response:
    if (selection := _selection(visit)).view == SAMPLE:
        return visit.go(visit.url("calibrate"), visit.problem)
    with visit.database.reading() as connection:
        ids = selection.after(connection, visit.asked_number("after") or 0, LISTED + 1)
        scripts = scripts_of(connection, visit.exam, ids[:LISTED])
        undoable = last_verdict(connection, visit.exam, visit.person)
    return visit.page(
        "review_list",
        views=VIEWS,
        scripts=[each for each in scripts if each.outcome],
        more=len(ids) > LISTED,
        undoable=undoable,
        **_shared(visit, selection),
    )


@pages.get("/next")
def next_script(visit: Visit) -> Response:
    return _onward(visit, _selection(visit), visit.asked_number("after") or 0)


@pages.post("/undo", again=list_page)
def undo(visit: Visit) -> Response:
    number = visit.typed_number("verdict", "The verdict") or 0
    response = undo_verdict(visit.library, visit.exam, visit.person, number)
    return visit.go(_url(visit, _selection(visit), response), "Your verdict is undone.")


@pages.get("/{response}")
def script_page(visit: Visit) -> Response:
    exam, selection = visit.exam, _selection(visit)
    with visit.database.reading() as connection:
        script = script_of(connection, exam, visit.number("response"))
        colleagues = also_reading(connection, visit.person, script.id)
        undoable = last_verdict(connection, exam, visit.person)
        sample = sample_of(connection, exam) if selection.view == SAMPLE else None
    if not (script.outcome and script.picture):
        return visit.go(visit.url("history", script.id), "This response has no result just now.")
    record = script.outcome.record
    calibration = visit.library.calibration(record["versions"]["calibration"])
    return visit.page(
        "review",
        script=script,
        by_model=models_decision(record),
        reasons=reasons(record, calibration, script.picture),
        marks=range_of_marks(calibration),
        longest_note=MAX_REASON_LENGTH,
        colleagues=colleagues,
        undoable=undoable,
        sample=sample,
        **_shared(visit, selection),
    )


@pages.post("/{response}", again=script_page)
def decide(visit: Visit) -> Response:
    selection, response, verdict = _selection(visit), visit.number("response"), _verdict(visit)
    seen = visit.typed("seen")
    give_verdict(visit.library, selection, visit.person, response, verdict, seen=seen)
    if verdict.decision is None:
        return visit.go(_url(visit, selection, response), "The model's result counts again.")
    return _onward(visit, selection, response)


def _verdict(visit: Visit) -> Verdict:
    decision, note, mark = visit.typed("decision"), visit.typed("note"), visit.typed("mark").strip()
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


def _onward(visit: Visit, selection: Selection, after: int) -> Response:
    if following := hand_out(selection, visit.person, after):
        return visit.go(_url(visit, selection, following))
    if selection.view == SAMPLE:
        return visit.go(visit.url("calibrate"), "You have reached the end of the sample.")
    return visit.go(_url(visit, selection), "You have reached the end of this list.")


def _selection(visit: Visit) -> Selection:
    view, prompt = visit.asked("view"), visit.asked_number("prompt")
    return Selection(
        visit.exam,
        view if view in (*VIEWS, SAMPLE) else FLAGGED,
        None if prompt is None else visit.prompt(prompt).id,
        visit.asked("q").strip()[:LONGEST_SEARCH],
    )


def _url(visit: Visit, selection: Selection, *parts: object, **query: object) -> str:
    kept = {"view": selection.view, "prompt": selection.prompt_id, "q": selection.search}
    return visit.url("review", *parts, **kept | query)


def _shared(visit: Visit, selection: Selection) -> dict[str, Any]:
    piles = piles_of(visit.exam, selection.prompt_id)
    return {"selection": selection, "piles": piles, "within": partial(_url, visit, selection)}
