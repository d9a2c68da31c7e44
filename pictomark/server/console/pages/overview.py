"""The organisation's exams, and how one exam or one prompt stands."""

from typing import Any

from starlette.responses import Response

from pictomark.db.tables import exams, runs
from pictomark.errors import ConflictError, InputError
from pictomark.exams.cohort.state import wrong_pictures
from pictomark.exams.exam import Exam
from pictomark.exams.prompts import uncalibrated
from pictomark.exams.rescoring.runs import Run
from pictomark.exams.rescoring.states import OPEN, RunState
from pictomark.exams.stats.overview import (
    buckets_of,
    overview_of,
    set_aside_in,
    stale_in,
    unscored_in,
)
from pictomark.server.console import ROOT
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages, Who
from pictomark.workers.status import living_workers

pages = Pages()


@pages.get("/")
def exams_page(request: PageRequest) -> Response:
    organisation = request.person.organisation
    held = runs.c.state == RunState.AWAITING_APPROVAL, exams.c.organisation == organisation
    return request.page(
        "exams",
        exams=[
            (each, buckets_of(each), unscored_in(each))
            for each in reversed(Exam.of(request.database, organisation))
        ],
        held={run.exam.id: run.row.id for run in Run.where(request.database, *held)},
    )


@pages.post("/exams", Who.ADMINISTRATORS, again=exams_page)
def create_exam(request: PageRequest) -> Response:
    organisation, name = request.person.organisation, request.typed("name").strip()
    if "/" in name:
        raise InputError("An exam's name can't hold “/”, since platforms put it in an address.")
    if Exam.find(request.database, organisation, name):
        raise ConflictError("There is already an exam of that name. Choose another.")
    return request.go(f"{ROOT}/exams/{request.context.create_exam(organisation, name).id}/set-up")


@pages.get("/exams/{exam}")
def overview_page(request: PageRequest) -> Response:
    exam, number = request.exam, request.asked_number("prompt")
    prompt = None if number is None else request.prompt(number)
    its_runs = Run.of(exam)
    published = next((run for run in its_runs if run.row.state == RunState.PUBLISHED), None)
    report = published and published.report
    in_force = request.artifacts.calibration(exam.current_calibration())
    return request.page(
        "overview",
        uncovered=uncalibrated(in_force, [prompt] if prompt else request.prompts.values()),
        wrong_pictures=wrong_pictures(exam),
        prompt=prompt,
        overview=overview_of(exam, number),
        stale=stale_in(exam),
        open_run=next((run for run in its_runs if run.row.state in OPEN), None),
        last_run={each.prompt_id: each for each in report.prompts} if report else {},
        **backlog_of(request),
    )


@pages.post("/exams/{exam}/retry", Who.ADMINISTRATORS)
def retry(request: PageRequest) -> Response:
    request.context.wake(request.exam.retry())
    return request.go(request.url(), "They are back in the queue.")


def backlog_of(request: PageRequest) -> dict[str, Any]:
    """What the template of that name needs."""
    failed, examples = set_aside_in(request.exam)
    return {
        "scored": buckets_of(request.exam).total(),
        "waiting": max(unscored_in(request.exam) - failed, 0),
        "failed": failed,
        "failures": examples,
        "working": bool(living_workers(request.database)),
    }
