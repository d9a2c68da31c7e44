"""Submitting responses, and reading their results."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Request, Response

from pictomark.entries import Entry, require_name
from pictomark.errors import InputError, NotFoundError
from pictomark.exams.exam import Exam
from pictomark.exams.outcomes import Progress, page_of_progress, progress_of
from pictomark.exams.submission import Receipt
from pictomark.server.api import models
from pictomark.server.api.errors import ERRORS, json_reply
from pictomark.server.api.exams import InPath, exam_named
from pictomark.server.api.gate import NEEDS_KEY, context_of, key_of

MAX_WAIT_SECONDS, MAX_PAGE = 60, 10_000

router = APIRouter(
    prefix="/v1/exams/{exam}", tags=["responses"], dependencies=[NEEDS_KEY], responses=ERRORS
)
Wait = Annotated[
    float, Query(ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait for results, at most.")
]
T = TypeVar("T")
StateJson = dict[str, Any]  # A `models.ResponseState`, ready to send.
Revise = Annotated[bool, Query(description="Let a new text replace the one stored under its id.")]


def _or_waiting(model: type) -> dict[int | str, dict[str, Any]]:
    return {202: {"model": model, "description": "Stored safely, and not all scored yet."}}


_PARTLY = {"model": models.ReceiptBody, "description": "All are stored but those in `refused`."}


@router.post(
    "/responses",
    response_model=models.ReceiptBody,
    responses=_or_waiting(models.ReceiptBody) | {207: _PARTLY},
)
async def submit_responses(
    request: Request, exam: InPath, body: models.Submission, wait: Wait = 0, revise: Revise = False
) -> Response:
    """Either all are stored or none are. A text over the limit is refused, and the rest stored.

    Sending them again is safe.
    """
    entries, refused, sent = [], {}, [each.response_id for each in body.responses]
    for each in body.responses:
        try:
            entries.append(each.entry(each.response_id))
        except InputError as error:
            if sent.count(each.response_id) > 1:  # The reply couldn't say which was refused.
                raise
            refused[each.response_id] = str(error)
    receipt = await _submit(request, exam, entries, revise, wait)
    reply: dict[str, Any] = {
        "new": receipt.new,
        "revised": receipt.revised,
        "repeated": receipt.repeated,
        "refused": [{"response_id": name, "detail": why} for name, why in refused.items()],
        "responses": None,
    }
    if not wait:
        return json_reply(reply, 207 if refused else 202)
    states = await _states(request, receipt.exam, [n for n in sent if n not in refused], wait)
    found = {state["response_id"]: state for state in states}
    found |= {name: {"response_id": name, "status": "refused", "result": None} for name in refused}
    reply["responses"] = [found[name] for name in sent if name in found]
    return await _in_turn(request, lambda: json_reply(reply, 207 if refused else _status(states)))


@router.put(
    "/responses/{response_id:path}",
    response_model=models.ResponseState,
    responses=_or_waiting(models.ResponseState),
)
async def submit_response(
    request: Request,
    exam: InPath,
    response_id: InPath,
    body: models.Answer,
    wait: Wait = 0,
    revise: Revise = False,
) -> Response:
    """Sending it again is safe."""
    receipt = await _submit(request, exam, [body.entry(response_id)], revise, wait)
    state = await _state_of(request, receipt.exam, response_id, wait)
    return json_reply(state, _status([state]))


@router.get("/responses/{response_id:path}", response_model=models.ResponseState)
async def get_response(
    request: Request, exam: InPath, response_id: InPath, wait: Wait = 0
) -> Response:
    require_name("response_id", response_id)
    stored = await _in_turn(request, lambda: exam_named(request, exam))
    return json_reply(await _state_of(request, stored, response_id, wait))


@router.get("/results", response_model=models.Page)
def list_results(
    request: Request,
    exam: InPath,
    cursor: Annotated[str, Query(pattern=r"^[0-9]{1,18}$", description="A next_cursor.")] = "0",
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 1_000,
) -> Response:
    """In the order of submission. Responses without a result are listed too."""
    found = page_of_progress(exam_named(request, exam), int(cursor), limit + 1)
    page = found[:limit]
    onward = {"next_cursor": str(page[-1].row) if page else cursor, "has_more": len(found) > limit}
    return json_reply({"responses": list(map(_state, page))} | onward)


async def _in_turn(request: Request, work: Callable[[], T]) -> T:
    return await context_of(request).in_turn(key_of(request).organisation, work)


async def _submit(
    request: Request, exam: str, entries: Sequence[Entry], revise: bool, wait: float
) -> Receipt:
    submit = context_of(request).submit
    return await _in_turn(
        request,
        lambda: submit(exam_named(request, exam), entries, revise=revise, awaited=wait > 0),
    )


async def _state_of(request: Request, exam: Exam, name: str, wait: float) -> StateJson:
    if not (states := await _states(request, exam, [name], wait)):
        raise NotFoundError(f"The exam {exam.name!r} has no response {name!r}.")
    return states[0]


async def _states(
    request: Request, exam: Exam, names: Sequence[str], wait: float
) -> list[StateJson]:
    if wait:
        await context_of(request).waiting_room.wait(exam, names, wait)
    return await _in_turn(request, lambda: list(map(_state, progress_of(exam, names))))


def _state(progress: Progress) -> StateJson:
    status = "scored" if progress.outcome else "failed" if progress.failure else "waiting"
    result = progress.outcome and progress.outcome.result.to_dict()
    return {"response_id": progress.response_id, "status": status, "result": result}


def _status(states: Sequence[StateJson]) -> int:
    return 202 if any(state["status"] == "waiting" for state in states) else 200
