"""`pictomark runs`: looking at re-scoring runs, and having a say over them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from pictomark.cli import options
from pictomark.cli.output import show_results
from pictomark.cli.run_output import list_runs, show_run
from pictomark.cli.settings_options import EXAMS, with_settings
from pictomark.cli.storage import open_database
from pictomark.progress import stderr
from pictomark.settings import QueueSettings

if TYPE_CHECKING:
    from pictomark.exams.rescoring.runs import Run

app = Typer(no_args_is_help=True, help="Look at re-scoring runs; approve, reject or roll one back.")
Number = Annotated[int, Argument(metavar="RUN", min=1, max=2**31, help="The run's number.")]


@contextmanager
def _open_run(settings: QueueSettings, number: int) -> "Iterator[Run]":
    from pictomark.exams.rescoring.runs import Run

    with open_database(settings) as database:
        yield Run.numbered(database, settings.organisation, number)


@app.command("list")
@with_settings(EXAMS)
def list_(
    settings: QueueSettings,
    exam: Annotated[str | None, Option(metavar="NAME", help="List only this exam's runs.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """List the runs, the newest first."""
    from pictomark.exams.exam import Exam
    from pictomark.exams.rescoring.runs import Run

    with open_database(settings) as database:
        only = exam and Exam.named(database, settings.organisation, exam)
        list_runs(Run.of(only) if only else Run.within(database, settings.organisation), as_json)


@app.command()
@with_settings(EXAMS)
def show(settings: QueueSettings, number: Number, as_json: options.AsJson = False) -> None:
    """Show what a run changed, or would change, by prompt."""
    with _open_run(settings, number) as run:
        show_run(run, as_json)


@app.command()
@with_settings(EXAMS)
def changes(settings: QueueSettings, number: Number, out: options.Out = None) -> None:
    """Show the run's results whose decision or mark is new, published or not."""
    with _open_run(settings, number) as run:
        show_results(run.changes(), out)


@app.command()
@with_settings(EXAMS)
def approve(settings: QueueSettings, number: Number, by: options.Author = None) -> None:
    """Publish a run that awaits approval."""
    from pictomark.exams.rescoring import approval

    with _open_run(settings, number) as run:
        approval.approve(run, options.author(by))
    stderr.print(f"Run {number} is published.")


@app.command()
@with_settings(EXAMS)
def reject(settings: QueueSettings, number: Number, by: options.Author = None) -> None:
    """Drop an unpublished run, and undo what was activated for it."""
    from pictomark.exams.rescoring import approval

    with _open_run(settings, number) as run:
        _report_undone(run, "rejected", approval.reject(run, options.author(by)))


@app.command()
@with_settings(EXAMS)
def rollback(settings: QueueSettings, number: Number, by: options.Author = None) -> None:
    """Restore the results that a published run replaced, and undo what was activated for it."""
    from pictomark.exams.rescoring import approval

    with _open_run(settings, number) as run:
        _report_undone(run, "rolled back", approval.roll_back(run, options.author(by)))


def _report_undone(run: "Run", deed: str, restored: list[str]) -> None:
    from pictomark.exams.stats.overview import stale_in

    back = f"The exam has gone back to {', '.join(restored)}."
    kept = "The calibration, pictures and settings stay as they are."
    stderr.print(f"Run {run.row.id} is {deed}. {back if restored else kept}")
    if stale := stale_in(run.exam):
        stderr.print(f"{stale:,} results are stale until another run.")
