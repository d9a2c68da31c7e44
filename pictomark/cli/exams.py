"""`pictomark submit` and `pictomark results`."""

from functools import cache
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from pictomark.cli import file_options, options
from pictomark.cli.output import show_results
from pictomark.cli.settings_options import BROKER, EXAMS, with_settings
from pictomark.cli.storage import INCOMPLETE, open_database, open_exam
from pictomark.errors import ConflictError
from pictomark.progress import stderr
from pictomark.settings import QueueSettings

if TYPE_CHECKING:
    from pictomark.db.database import Database

START_A_WORKER = "If no worker is running, start one with `pictomark serve` or `pictomark worker`."


@with_settings(EXAMS, BROKER)
def submit(
    settings: QueueSettings,
    responses_file: options.ResponsesFile,
    exam: options.ExamName,
    pictures: file_options.PictureFolder = None,
    picture: file_options.PictureFiles = None,
    task: file_options.Tasks = None,
    prompts: file_options.PromptsFile = None,
    wait: Annotated[bool, Option("--wait", help="Wait until the exam is scored.")] = False,
    revise: Annotated[
        bool, Option("--revise", help="Let a changed text replace the stored one.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Say what is new, known and changed, and store nothing.")
    ] = False,
    column: file_options.Columns = None,
    sheet: file_options.Sheet = None,
    encoding: file_options.Encoding = None,
    calibration: options.CalibrationFile = None,
    model: options.ModelFolder = None,
) -> None:
    """Store a file of responses for the workers to score.

    All of the file is stored, or none of it. A later download adds only what is new.
    --model and --calibration are for a new exam; `pictomark activate` changes them later.
    """
    from pictomark.cli.import_summary import summary
    from pictomark.cli.waiting import submit_entries, wait_until_scored
    from pictomark.exams.exam import Exam
    from pictomark.exams.importing.comparison import Comparison
    from pictomark.exams.importing.memory import under_stored_prompts
    from pictomark.exams.importing.storing import FileImport
    from pictomark.formats.exam_file import read_exam_file
    from pictomark.formats.file_options import FileOptions

    how = FileOptions.parse(pictures, picture, column, sheet, task, prompts, encoding)
    read = read_exam_file(responses_file, how)
    with open_database(settings) as database:
        if known := Exam.find(database, settings.organisation, exam):
            read = under_stored_prompts(known, read)
        file_options.show_notes(read.notes)
        if dry_run:
            sent = FileImport("", "", read.entries, read.attempt_title)
            found = sent.compared_with(known) if known else Comparison(len(read.entries))
            file_options.show_notes(summary(found, read.left_out, revise=False))
            return
        if calibration or model:
            _require_in_force(database, settings, exam)
        stored = submit_entries(database, settings, exam, read, responses_file.name, revise=revise)
        if wait:
            remind_once = cache(lambda: stderr.print(f"Still waiting. {START_A_WORKER}"))
            wait_until_scored(stored, remind_once)
            stderr.print("All are scored. `pictomark results` shows them.")


def _require_in_force(database: "Database", settings: QueueSettings, name: str) -> None:
    from pictomark.exams.artifacts import ArtifactStore
    from pictomark.exams.cohort.calibrations import is_learnt_over
    from pictomark.exams.exam import Exam

    if exam := Exam.find(database, settings.organisation, name):
        artifacts, version = ArtifactStore(database, settings), exam.current_calibration()
        asked = artifacts.read(settings.calibration, settings.model)
        if asked.version != version and not is_learnt_over(
            artifacts.calibration(version), asked, exam.id
        ):
            raise ConflictError(
                f"The exam {name!r} is scored with another calibration, so nothing was stored. "
                "Change it with `pictomark activate`, or leave out --calibration and --model."
            )


@with_settings(EXAMS)
def results(settings: QueueSettings, exam: options.ExamName, out: options.Out = None) -> None:
    """Show an exam's results so far.

    Results are a table on a terminal and JSON Lines in a pipe, in the order of submission.
    While responses still wait to be scored, the exit status is 3.
    """
    from pictomark.exams.artifacts import ArtifactStore
    from pictomark.exams.cohort.findings import all_pairs
    from pictomark.exams.gradebook import gradebook_of
    from pictomark.exams.outcomes import outcomes
    from pictomark.exams.prompts import PromptPictures

    with open_exam(settings, exam) as stored:
        # Counted on both sides, so that no batch or revision meanwhile can hide a gap.
        waiting = stored.waiting()
        book = gradebook_of(stored, ArtifactStore(stored.database, settings))
        pictures, pairs = PromptPictures(stored), all_pairs(stored)
        show_results(outcomes(stored), out, pictures=pictures, book=book, pairs=pairs)
        if waiting := max(waiting, stored.waiting()):
            stderr.print(f"Incomplete: {waiting:,} still waiting to be scored. {START_A_WORKER}")
        stored.require_no_failures()
    if waiting:
        raise Exit(INCOMPLETE)
