"""`pictomark score`."""

from collections.abc import Iterator
from functools import cache
from itertools import tee
from typing import TYPE_CHECKING

from pictomark.cli import file_options, options
from pictomark.cli.output import show_results
from pictomark.cli.settings_options import READERS, with_settings
from pictomark.entries import Outcome
from pictomark.errors import InputError
from pictomark.formats.gradebook.book import ExamGradebook
from pictomark.progress import progress_bar
from pictomark.settings import ScoringSettings

if TYPE_CHECKING:
    from pictomark.scoring.scorer import Scorer

ROWS_PER_UPDATE = 256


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
) -> None:
    """Score a file of responses now, with no queue.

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

    @cache
    def scorer() -> "Scorer":
        from pictomark.scoring.scorer import Scorer

        return Scorer(settings)

    def scored() -> Iterator[Outcome]:
        ahead, behind = tee(entries)
        results = scorer().score_responses((each.response for each in ahead), read.prompts)
        with progress_bar("Scoring", len(entries)) as advance:
            for done, (entry, result) in enumerate(zip(behind, results, strict=True), 1):
                yield Outcome(entry, result)
                if done % ROWS_PER_UPDATE == 0:
                    advance(ROWS_PER_UPDATE)

    title = (out or responses_file).name.partition(".")[0]
    book = ExamGradebook(title, lambda _: scorer().calibration.scale_in_force)
    show_results(scored(), out, pictures=read.pictures, book=book)
