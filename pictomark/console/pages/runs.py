"""Re-scoring runs: what each changes, and a person's say over it."""

from starlette.responses import Response

from encoders.errors import NotFoundError
from pictomark.console.routing import Pages, Who
from pictomark.console.visit import Visit
from workers.census.overview import stale_in
from workers.rescoring.approval import approve, reject, roll_back
from workers.rescoring.changes import changes_in_run
from workers.rescoring.runs import Run, start_run
from workers.rescoring.states import OPEN, State
from workers.status import living_workers
from workers.store.tables import runs

CHANGES_LISTED = 10
pages = Pages("/exams/{exam}/runs")


@pages.get()
def runs_page(visit: Visit) -> Response:
    its_runs = Run.of(visit.exam)
    busy = any(run.row.state in OPEN for run in its_runs)
    return visit.page("runs", runs=its_runs, busy=busy, stale=stale_in(visit.exam))


@pages.post(who=Who.ADMINISTRATORS, again=runs_page)
def rescore_now(visit: Visit) -> Response:
    if not (run := start_run(visit.exam, visit.settings.max_changed)):
        return visit.go(visit.url("runs"), "Every result is up to date.")
    visit.gateway.wake(visit.exam.waiting(run.row.id))
    return visit.go(visit.url("runs", run.row.id))


@pages.get("/{run}")
def run_page(visit: Visit) -> Response:
    run, after = run_of(visit), visit.asked_number("after") or 0
    scoring = run.row.state == State.SCORING
    return visit.page(
        "run",
        run=run.row,
        report=run.report,
        changes=changes_in_run(visit.exam, run.row.id, after, CHANGES_LISTED + 1),
        listed=CHANGES_LISTED,
        left=visit.exam.waiting(run.row.id) if scoring else 0,
        working=scoring and bool(living_workers(visit.database)),
    )


@pages.post("/{run}/approve", Who.ADMINISTRATORS, again=run_page)
def approve_run(visit: Visit) -> Response:
    approve(run_of(visit), visit.person.name)
    return _back(visit, "Approved. The new results count from now on.")


@pages.post("/{run}/reject", Who.ADMINISTRATORS, again=run_page)
def reject_run(visit: Visit) -> Response:
    return _back(visit, "Rejected. No result changed.", reject(run_of(visit), visit.person.name))


@pages.post("/{run}/roll-back", Who.ADMINISTRATORS, again=run_page)
def roll_back_run(visit: Visit) -> Response:
    restored = roll_back(run_of(visit), visit.person.name)
    return _back(visit, "Rolled back. The earlier results count again.", restored)


def run_of(visit: Visit) -> Run:
    its_own = runs.c.id == visit.number("run"), runs.c.exam_id == visit.exam.id
    if found := Run.where(visit.database, *its_own):
        return found[0]
    raise NotFoundError("This exam has no such run.")


def _back(visit: Visit, news: str, restored: list[str] | None = None) -> Response:
    news += f" Back in force: {', '.join(restored)}." if restored else ""
    return visit.go(visit.url("runs", visit.number("run")), news)
