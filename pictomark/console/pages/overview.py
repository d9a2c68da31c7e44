"""The organisation's exams, and how one exam or one prompt stands."""

from typing import Any

from starlette.responses import Response

from encoders.errors import ConflictError, InputError
from pictomark.console import ROOT
from pictomark.console.routing import Pages, Who
from pictomark.console.visit import Visit
from workers.census.overview import overview_of, piles_of, set_aside_in, stale_in, unscored_in
from workers.exams import Exam
from workers.rescoring.runs import Run
from workers.rescoring.states import OPEN, State
from workers.status import living_workers
from workers.store.tables import exams, runs

pages = Pages()


@pages.get("/")
def exams_page(visit: Visit) -> Response:
    organisation = visit.person.organisation
    held = runs.c.state == State.AWAITING_APPROVAL, exams.c.organisation == organisation
    return visit.page(
        "exams",
        exams=[
            (each, piles_of(each), unscored_in(each))
            for each in reversed(Exam.of(visit.database, organisation))
        ],
        held={run.exam.id: run.row.id for run in Run.where(visit.database, *held)},
    )


@pages.post("/exams", Who.ADMINISTRATORS, again=exams_page)
def create_exam(visit: Visit) -> Response:
    organisation, name = visit.person.organisation, visit.typed("name").strip()
    if "/" in name:
        raise InputError("An exam's name can't hold “/”, since platforms put it in an address.")
    if Exam.find(visit.database, organisation, name):
        raise ConflictError("There is already an exam of that name. Choose another.")
    return visit.go(f"{ROOT}/exams/{visit.gateway.create_exam(organisation, name).id}/set-up")


@pages.get("/exams/{exam}")
def overview_page(visit: Visit) -> Response:
    exam, number = visit.exam, visit.asked_number("prompt")
    prompt = None if number is None else visit.prompt(number)
    its_runs = Run.of(exam)
    published = next((run for run in its_runs if run.row.state == State.PUBLISHED), None)
    report = published and published.report
    return visit.page(
        "overview",
        prompt=prompt,
        overview=overview_of(exam, number),
        stale=stale_in(exam),
        open_run=next((run for run in its_runs if run.row.state in OPEN), None),
        last_run={each.prompt_id: each for each in report.prompts} if report else {},
        **backlog_of(visit),
    )


@pages.post("/exams/{exam}/retry", Who.ADMINISTRATORS)
def retry(visit: Visit) -> Response:
    visit.gateway.wake(visit.exam.retry())
    return visit.go(visit.url(), "They are back in the queue.")


def backlog_of(visit: Visit) -> dict[str, Any]:
    """What the template of that name needs."""
    failed, examples = set_aside_in(visit.exam)
    return {
        "scored": piles_of(visit.exam).total(),
        "waiting": max(unscored_in(visit.exam) - failed, 0),
        "failed": failed,
        "failures": examples,
        "working": bool(living_workers(visit.database)),
    }
