"""`pictomark score`."""

from typing import Annotated

from typer import Option

from pictomark.cli import file_options, options
from pictomark.cli.file_scoring import FileScoring
from pictomark.cli.output import show_results
from pictomark.cli.settings_options import READERS, with_settings
from pictomark.errors import InputError
from pictomark.formats.gradebook.book import ExamGradebook
from pictomark.settings import ScoringSettings

NoCohort = Annotated[
    bool,
    Option("--no-cohort", help="Score each response alone: learn nothing, and look for no copies."),
]


@with_settings(READERS)
def score(
    settings: ScoringSettings,
    responses_file: options.ResponsesFile,
    pictures: file_options.PictureFolder = None,
    picture: file_options.PictureFiles = None,
    task: file_options.Tasks = None,
    prompts: file_options.PromptsFile = None,
    out: options.Out = None,
    column: file_options.Columns = None,
    sheet: file_options.Sheet = None,
    encoding: file_options.Encoding = None,
    calibration: options.CalibrationFile = None,
    word_threshold: options.WordThreshold = None,
    model: options.ModelFolder = None,
    no_cohort: NoCohort = False,
) -> None:
    """Score a file of responses now, with no queue.

    It first learns from the prompts that have ten responses or more, and looks for copies.
    Results are a table on a terminal and JSON Lines in a pipe, in the file's order.
    """
    from pictomark.formats.exam_file import read_exam_file
    from pictomark.formats.file_options import FileOptions

    how = FileOptions.parse(pictures, picture, column, sheet, task, prompts, encoding)
    read = read_exam_file(responses_file, how)
    entries = read.entries
    if out and out.exists() and out.samefile(responses_file):
        raise InputError(f"--out would overwrite the responses in {out}. Name another file.")
    file_options.show_notes(read.notes)

    scoring = FileScoring(settings, entries, read.prompts, cohort=not no_cohort)
    title = (out or responses_file).name.partition(".")[0]
    book = ExamGradebook(title, lambda _: scoring.scorer.calibration.scale_in_force)
    show_results(scoring.outcomes(), out, pictures=read.pictures, book=book, pairs=scoring.pairs())
