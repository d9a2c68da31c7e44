"""Re-scoring runs: what each changes, and a person's say over it."""

from starlette.responses import Response

from pictomark.calibration.calibration import Calibration
from pictomark.db.tables import runs
from pictomark.errors import NotFoundError
from pictomark.exams.rescoring.approval import approve, reject, roll_back
from pictomark.exams.rescoring.changes import changes_in_run
from pictomark.exams.rescoring.runs import Run, start_run
from pictomark.exams.rescoring.states import OPEN, RunState
from pictomark.exams.scales import scale_of_exam
from pictomark.exams.stats.overview import stale_in
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages, Who
from pictomark.server.console.wording import counted
from pictomark.settings import SHIPPED_MODEL
from pictomark.workers.status import living_workers

CHANGES_LISTED = 10
pages = Pages("/exams/{exam}/runs")


@pages.get()
def runs_page(request: PageRequest) -> Response:
    its_runs = Run.of(request.exam)
    busy = any(run.row.state in OPEN for run in its_runs)
    return request.page("runs", runs=its_runs, busy=busy, stale=stale_in(request.exam))


@pages.post(who=Who.ADMINISTRATORS, again=runs_page)
def rescore_now(request: PageRequest) -> Response:
    if not (run := start_run(request.exam, request.settings.max_changed)):
        return request.go(request.url("runs"), "Every result is up to date.")
    request.context.wake(request.exam.waiting(run.row.id))
    return request.go(request.url("runs", run.row.id))


@pages.get("/{run}")
def run_page(request: PageRequest) -> Response:
    run, after = run_of(request), request.asked_number("after") or 0
    scoring = run.row.state == RunState.SCORING
    return request.page(
        "run",
        run=run.row,
        report=run.report,
        changes=changes_in_run(request.exam, run.row.id, after, CHANGES_LISTED + 1),
        listed=CHANGES_LISTED,
        scale=scale_of_exam(request.artifacts, request.exam),
        overtaken=request.exam.current_calibration() != run.row.calibration,
        by_default=run.row.calibration == Calibration.load(SHIPPED_MODEL).version,
        left=request.exam.waiting(run.row.id) if scoring else 0,
        working=scoring and bool(living_workers(request.database)),
    )


@pages.post("/{run}/approve", Who.ADMINISTRATORS, again=run_page)
def approve_run(request: PageRequest) -> Response:
    approve(run_of(request), request.person.name)
    return _back(request, "Approved. The new results count from now on.")


@pages.post("/{run}/reject", Who.ADMINISTRATORS, again=run_page)
def reject_run(request: PageRequest) -> Response:
    return _back(
        request, "Rejected. No result changed.", reject(run_of(request), request.person.name)
    )


@pages.post("/{run}/roll-back", Who.ADMINISTRATORS, again=run_page)
def roll_back_run(request: PageRequest) -> Response:
    restored = roll_back(run_of(request), request.person.name)
    return _back(request, "Rolled back. The earlier results count again.", restored)


def run_of(request: PageRequest) -> Run:
    its_own = runs.c.id == request.number("run"), runs.c.exam_id == request.exam.id
    if found := Run.where(request.database, *its_own):
        return found[0]
    raise NotFoundError("This exam has no such run.")


def _back(request: PageRequest, news: str, restored: list[str] | None = None) -> Response:
    news += f" Active again: {', '.join(restored)}." if restored else ""
    if restored is not None and (stale := stale_in(request.exam)):
        news += " The calibration, pictures and settings stay as they are." * (not restored)
        news += f" {counted(stale, 'result')} will be stale until another run."
    return request.go(request.url("runs", request.number("run")), news)
