"""Submitting responses, and reading their results."""

import asyncio
import time
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from pictomark.entries import Entry, require_name
from pictomark.errors import NotFoundError
from pictomark.exams.exam import Exam
from pictomark.exams.outcomes import Progress, page_of_progress, progress_of
from pictomark.exams.submission import Receipt
from pictomark.server.api import models
from pictomark.server.api.errors import ERRORS, json_reply
from pictomark.server.api.exams import InPath, exam_named
from pictomark.server.api.gate import NEEDS_KEY, context_of

MAX_WAIT_SECONDS, MAX_PAGE = 60, 10_000
QUICKEST_POLL, SLOWEST_POLL = 0.004, 0.5

router = APIRouter(
    prefix="/v1/exams/{exam}", tags=["responses"], dependencies=[NEEDS_KEY], responses=ERRORS
)
Wait = Annotated[
    float, Query(ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait for results, at most.")
]
StateJson = dict[str, Any]  # A `models.ResponseState`, ready to send.
Revise = Annotated[bool, Query(description="Let a new text replace the one stored under its id.")]


def _or_waiting(model: type) -> dict[int | str, dict[str, Any]]:
    return {202: {"model": model, "description": "Stored safely, and not all scored yet."}}


@router.post(
    "/responses", response_model=models.ReceiptBody, responses=_or_waiting(models.ReceiptBody)
)
async def submit_responses(
    request: Request, exam: InPath, body: models.Submission, wait: Wait = 0, revise: Revise = False
) -> Response:
    """All are stored, or none. Sending them again is safe."""
    entries = [each.entry(each.response_id) for each in body.responses]
    receipt = await run_in_threadpool(_submit, request, exam, entries, revise)
    counts = {"new": receipt.new, "revised": receipt.revised, "repeated": receipt.repeated}
    if not wait:
        return json_reply(counts | {"responses": None}, 202)
    states = await _states(
        request, receipt.exam, [each.response_id for each in body.responses], wait
    )
    return await run_in_threadpool(json_reply, counts | {"responses": states}, _status(states))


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
    receipt = await run_in_threadpool(_submit, request, exam, [body.entry(response_id)], revise)
    state = await _state_of(request, receipt.exam, response_id, wait)
    return json_reply(state, _status([state]))


@router.get("/responses/{response_id:path}", response_model=models.ResponseState)
async def get_response(
    request: Request, exam: InPath, response_id: InPath, wait: Wait = 0
) -> Response:
    require_name("response_id", response_id)
    stored = await run_in_threadpool(exam_named, request, exam)
    return json_reply(await _state_of(request, stored, response_id, wait))


@router.get("/results", response_model=models.Page)
def list_results(
    request: Request,
    exam: InPath,
    cursor: Annotated[str, Query(pattern=r"^[0-9]{1,18}$", description="A next_cursor.")] = "0",
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 1_000,
) -> Response:
    """In the order of submission. Those without a result are listed too, so none is passed over."""
    found = page_of_progress(exam_named(request, exam), int(cursor), limit + 1)
    page = found[:limit]
    onward = {"next_cursor": str(page[-1].row) if page else cursor, "has_more": len(found) > limit}
    return json_reply({"responses": list(map(_state, page))} | onward)


def _submit(request: Request, exam: str, entries: Sequence[Entry], revise: bool) -> Receipt:
    return context_of(request).submit(exam_named(request, exam), entries, revise=revise)


async def _state_of(request: Request, exam: Exam, name: str, wait: float) -> StateJson:
    if not (states := await _states(request, exam, [name], wait)):
        raise NotFoundError(f"The exam {exam.name!r} has no response {name!r}.")
    return states[0]


async def _states(
    request: Request, exam: Exam, names: Sequence[str], wait: float
) -> list[StateJson]:
    """A waiting request holds no thread. The longer it has waited, the less often it looks."""
    started, stopping = time.monotonic(), context_of(request).stopping
    while (waited := time.monotonic() - started) < wait and not stopping.is_set():
        if not await run_in_threadpool(exam.any_waiting, names):
            break
        await asyncio.sleep(min(max(waited / 10, QUICKEST_POLL), SLOWEST_POLL, wait - waited))
    return list(map(_state, await run_in_threadpool(progress_of, exam, names)))


def _state(progress: Progress) -> StateJson:
    status = "scored" if progress.outcome else "failed" if progress.failure else "waiting"
    result = progress.outcome and progress.outcome.result.to_dict()
    return {"response_id": progress.response_id, "status": status, "result": result}


def _status(states: Sequence[StateJson]) -> int:
    return 202 if any(state["status"] == "waiting" for state in states) else 200
