"""`pictomark sample` and `pictomark calibrate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from pictomark.calibration.sampling import USUAL_DOUBTFUL, USUAL_RANDOM
from pictomark.cli import file_options, options
from pictomark.cli.output import printable
from pictomark.cli.settings_options import ENCODER, with_settings
from pictomark.cli.train import Seed
from pictomark.progress import stderr
from pictomark.settings import ScoringSettings

_COLUMNS, _LIMITS = "More columns", "Limits, as shares"


@with_settings(ENCODER)
def sample(
    settings: ScoringSettings,
    responses_file: options.ResponsesFile,
    out: Annotated[Path, Option(metavar="FILE", help="The .csv file for examiners to fill in.")],
    pictures: file_options.PictureFolder = None,
    picture: file_options.PictureFiles = None,
    task: file_options.Tasks = None,
    prompts: file_options.PromptsFile = None,
    random: Annotated[
        int,
        Option(min=1, metavar="N", help="How many to draw at random. Error rates use only these."),
    ] = USUAL_RANDOM,
    doubtful: Annotated[
        int,
        Option(
            min=0,
            metavar="N",
            help="How many doubtful ones to add. Pictomark learns most from these.",
        ),
    ] = USUAL_DOUBTFUL,
    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Copy this column too, such as a group. May be repeated."),
    ] = None,
    seed: Seed = 0,
    column: file_options.Columns = None,
    sheet: file_options.Sheet = None,
    encoding: file_options.Encoding = None,
    calibration: options.CalibrationFile = None,
    model: options.ModelFolder = None,
) -> None:
    """Choose a sample of responses for examiners to label, before you calibrate."""
    settings = settings.model_copy(update={"second_reader": False})
    from pictomark.formats.exam_file import read_exam_file
    from pictomark.formats.file_options import FileOptions

    how = FileOptions.parse(pictures, picture, column, sheet, task, prompts, encoding)
    exam = read_exam_file(responses_file, how, required=keep or [])
    file_options.show_notes(exam.notes)
    from pictomark.calibrating.sample_sheet import write_sample

    drawn, picked = write_sample(settings, exam, out, random, doubtful, keep or [], seed)
    stderr.print(
        f"Wrote {drawn:,} random and {picked:,} doubtful responses to {out}. Fill in on_topic for "
        "every row, then run pictomark calibrate with --label-column on_topic."
    )


@with_settings(ENCODER)
def calibrate(
    settings: ScoringSettings,
    labelled: Annotated[
        Path, Argument(metavar="LABELLED", help="A response file, with any examiners' labels.")
    ],
    out: Annotated[
        Path, Option(metavar="DIR", help="A new folder for calibration.json and report.html.")
    ],
    label_column: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The column that says whether each response is on topic: 1/0, yes/no or on/off "
            "topic. Without it, Pictomark learns from the responses alone, and promises no "
            "rate.",
        ),
    ] = None,
    scale: Annotated[
        str | None,
        Option(metavar="LOWEST:HIGHEST:STEP", help="The exam's scale of marks, such as 0:20:0.5."),
    ] = None,
    pictures: file_options.PictureFolder = None,
    picture: file_options.PictureFiles = None,
    task: file_options.Tasks = None,
    prompts: file_options.PromptsFile = None,
    mark_column: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A column of marks to learn. May be repeated; the first gives `mark`.",
            rich_help_panel=_COLUMNS,
        ),
    ] = None,
    second_mark_column: Annotated[
        str | None,
        Option(metavar="NAME", help="A second examiner's marks.", rich_help_panel=_COLUMNS),
    ] = None,
    group_column: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="A column of groups to report on separately.",
            rich_help_panel=_COLUMNS,
        ),
    ] = None,
    wrong_words_column: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="A column of the words that contradict the picture, or of their spans, as in 4-7.",
            rich_help_panel=_COLUMNS,
        ),
    ] = None,
    model_answers: Annotated[
        Path | None,
        Option(metavar="FILE", help="A file of model answers, with prompt_id and text."),
    ] = None,
    where: options.Where = None,
    column: file_options.Columns = None,
    sheet: file_options.Sheet = None,
    encoding: file_options.Encoding = None,
    max_false_flags: Annotated[
        float,
        Option(metavar="P", help="On-topic responses called off topic.", rich_help_panel=_LIMITS),
    ] = 0.01,
    review_budget: Annotated[
        float, Option(metavar="P", help="Responses sent to review.", rich_help_panel=_LIMITS)
    ] = 0.05,
    max_false_word_flags: Annotated[
        float,
        Option(
            metavar="P",
            help="Responses that have a suspect word but no wrong word.",
            rich_help_panel=_LIMITS,
        ),
    ] = 0.05,
    model: options.ModelFolder = None,
) -> None:
    """Fit an exam's thresholds and marks to its examiners' labels, and report the risk."""
    given: dict[str, Any] = locals() | {"where": options.conditions(where)}
    from pictomark.formats.file_options import FileOptions

    how = FileOptions.parse(pictures, picture, column, sheet, task, prompts, encoding)
    from pictomark.calibrating import from_file

    del given["settings"], given["column"]
    given |= {"picture": how.picture, "columns": how.columns, "task": how.tasks}
    given |= {"encoder_dir": settings.encoder_dir, "home": settings.home}
    done = from_file.calibrate(**given)
    file_options.show_notes(done.reading)
    for line in done.summary:
        print(line)
    for line in done.cautions:
        stderr.print(f"Note: {printable(line)}")
    first = f"Read {done.report}, then score" if done.report else "Score"
    stderr.print(f"{first} with --calibration {done.calibration}")
