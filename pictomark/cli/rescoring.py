"""`pictomark activate` and `pictomark rescore`."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from pictomark.calibration.scale import Scale
from pictomark.cli import file_options, options
from pictomark.cli.run_output import show_dry_run, show_run
from pictomark.cli.settings_options import BROKER, EXAMS, READERS, with_settings
from pictomark.cli.storage import INCOMPLETE, open_exam
from pictomark.errors import InputError
from pictomark.exams.rescoring.states import RunState
from pictomark.formats.picture_folder import read_pictures_there
from pictomark.progress import progress_bar, stderr
from pictomark.settings import SHIPPED_MODEL, QueueSettings

if TYPE_CHECKING:
    from pictomark.calibration.calibration import Calibration
    from pictomark.exams.artifacts import ArtifactStore

Shipped = Annotated[
    bool, Option("--shipped", help="This release's own model and calibration, after an upgrade.")
]
NewScale = Annotated[
    str | None,
    Option(metavar="LOWEST:HIGHEST:STEP", help="The exam's scale of marks, such as 0:20:0.5."),
]


@with_settings(EXAMS)
def activate(
    settings: QueueSettings,
    exam: options.ExamName,
    calibration: options.CalibrationFile = None,
    model: options.ModelFolder = None,
    shipped: Shipped = False,
    pictures: Annotated[
        Path | None, Option(metavar="DIR", help="Replace the pictures of the prompts named here.")
    ] = None,
    task: file_options.Tasks = None,
    prompts: file_options.PromptsFile = None,
    scale: NewScale = None,
    by: options.Author = None,
) -> None:
    """Give an exam another calibration, model or scale, or its prompts other pictures or settings.

    New responses get it at once, and stored results in the next run.
    """
    from pictomark.cli.waiting import warn_of_uncalibrated
    from pictomark.exams import activation
    from pictomark.exams.artifacts import ArtifactStore
    from pictomark.exams.prompts import prompts_of
    from pictomark.exams.scales import scale_of_exam
    from pictomark.exams.stats.overview import stale_in
    from pictomark.formats.file_options import parse_tasks
    from pictomark.formats.file_settings import FileSettings, with_options

    with open_exam(settings, exam) as stored:
        artifacts = ArtifactStore(stored.database, settings)
        asked = _asked_for(artifacts, calibration, model, shipped)
        if not (asked or pictures or task or prompts or scale):
            raise InputError(
                "Give --calibration, --model, --shipped, --scale, --pictures, --task or --prompts."
            )
        in_force = {each.name: each.picture for each in prompts_of(stored)}
        new = read_pictures_there(pictures, in_force) if pictures else {}
        given, notes = with_options(FileSettings({}, []), in_force, prompts, parse_tasks(task))
        file_options.show_notes(notes)
        version = artifacts.store(asked) if asked else None
        chosen = Scale.parse(scale) if scale else None
        changed = activation.activate(stored, options.author(by), version, new, given, scale=chosen)
        now = artifacts.calibration(stored.current_calibration())
        warn_of_uncalibrated(now, stored)
        if (
            asked
            and not scale
            and (asked.mark_scale or asked.marker)
            and asked.scale_in_force != now.scale_in_force
        ):
            stderr.print(
                f"The calibration's marks run from {asked.scale_in_force}, and the exam keeps its "
                f"own scale, {now.scale_in_force}. Only --scale changes that."
            )
        if (scales := scale_of_exam(artifacts, stored)).coming:
            stderr.print(f"All marks stay on {scales.counting} until the next run is published.")
        stale = stale_in(stored)
    news = f"Changed {', '.join(changed)}." if changed else "Nothing has changed."
    stderr.print(f"{news} The exam has model {now.model} and calibration {now.version}.")
    if stale:
        stderr.print(f"{stale:,} results are stale until the nightly run, or `pictomark rescore`.")


@with_settings(READERS, EXAMS, BROKER)
def rescore(
    settings: QueueSettings,
    exam: options.ExamName,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Report what would change, and change nothing.")
    ] = False,
    max_changed: Annotated[
        float | None,
        Option(metavar="SHARE", help="Wait for approval above this share of changes (0.02)."),
    ] = None,
    calibration: options.CalibrationFile = None,
    model: options.ModelFolder = None,
    shipped: Shipped = False,
    scale: NewScale = None,
    relearn: Annotated[
        bool,
        Option("--relearn", help="Learn from the responses again, even if that was undone before."),
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Learn from an exam's responses and score its stale results again, or resume its run.

    The workers do the work. If no worker is running, this command does it.
    If the run must wait for approval, the exit status is 3.
    With --dry-run, you can try a calibration, model or scale first.
    """
    from pictomark.cli.learning import learn_first, would_learn
    from pictomark.cli.waiting import see_through
    from pictomark.exams.artifacts import ArtifactStore
    from pictomark.exams.rescoring.runs import start_run
    from pictomark.exams.scales import on_exams_scale
    from pictomark.workers.dry_run import count_stale, preview

    if (calibration or model or shipped or scale) and not dry_run:
        raise InputError("Try that with --dry-run, or apply it with `pictomark activate`.")
    if relearn and dry_run:
        raise InputError("Give --relearn or --dry-run, not both.")
    with open_exam(settings, exam) as stored:
        if dry_run:
            artifacts = ArtifactStore(stored.database, settings)
            in_force = artifacts.calibration(stored.current_calibration())
            tried = _asked_for(artifacts, calibration, model, shipped) or would_learn(
                artifacts, stored
            )
            tried = tried.rescaled(Scale.parse(scale)) if scale else on_exams_scale(tried, in_force)
            with progress_bar("Scoring", count_stale(stored, tried.version)) as advance:
                report = preview(artifacts, stored, tried, advance)
            show_dry_run(report, settings.max_changed, as_json)
            return
        hint = cache(lambda: stderr.print("Still waiting. `pictomark status` shows the workers."))
        learn_first(stored, settings, relearn)
        run = start_run(stored, settings.max_changed)
        run = run and see_through(run, settings, hint)
        show_run(run, as_json)
    if run and run.row.state != RunState.PUBLISHED:
        raise Exit(INCOMPLETE)


def _asked_for(
    artifacts: "ArtifactStore", calibration: Path | None, model: Path | None, shipped: bool
) -> "Calibration | None":
    """By flags alone: a variable that names a default for new exams mustn't change an old one."""
    if shipped and model:
        raise InputError("Give --shipped or --model, not both.")
    if not (calibration or model or shipped):
        return None
    resolved = artifacts.settings
    folder = SHIPPED_MODEL if shipped else model and resolved.model
    return artifacts.read(calibration and resolved.calibration, folder)
