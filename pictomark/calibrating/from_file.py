"""From the examiners' spreadsheet to their exam's calibration and its report."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from pictomark.atomic_write import replacing
from pictomark.calibrating.appraisal import ExamFit
from pictomark.calibrating.labelled_exam import read_exam
from pictomark.calibration.assessment import Assessment
from pictomark.calibration.calibration import FILE_NAME
from pictomark.calibration.guarantee import Risk
from pictomark.calibration.report import page
from pictomark.errors import InputError
from pictomark.formats.file_options import FileOptions
from pictomark.formats.labelled import Columns, read_labelled_exam
from pictomark.formats.picture_folder import ResponseSource, with_the_rest
from pictomark.formats.questions import THE_ONLY_ONE
from pictomark.formats.table import name_rows, read_table
from pictomark.scoring.results import Response
from pictomark.scoring.scorer import PathLike, Scorer
from pictomark.settings import ScoringSettings

_USUAL = Risk()


@dataclass(frozen=True)
class Calibrated:
    calibration: Path
    report: Path
    version: str
    summary: list[str]
    cautions: list[str]
    assessment: Assessment
    reading: list[str]  # How the file was read, if it is an export.


def calibrate(
    labelled: PathLike,
    *,
    label_column: str,
    out: PathLike,
    pictures: PathLike | None = None,
    picture: PathLike | Mapping[str, PathLike] | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    mark_column: str | None = None,
    second_mark_column: str | None = None,
    group_column: str | None = None,
    wrong_words_column: str | None = None,
    model_answers: PathLike | None = None,
    where: Mapping[str, str] | None = None,
    max_false_flags: float = _USUAL.false_flags,
    review_budget: float = _USUAL.reviews,
    max_false_word_flags: float = _USUAL.false_word_flags,
    model: PathLike | None = None,
    encoder_dir: PathLike | None = None,
    home: PathLike | None = None,
) -> Calibrated:
    """Write calibration.json and report.html into the folder `out`. Limits are shares, 0 to 1."""
    path, folder = Path(labelled), Path(pictures) if pictures else None
    named = picture if isinstance(picture, Mapping) else {THE_ONLY_ONE: picture}
    files_named = {question: Path(file) for question, file in named.items() if file}
    options = FileOptions(folder, files_named, columns or {}, sheet)
    risk = _risk(max_false_flags, review_budget, max_false_word_flags)
    settings = ScoringSettings.resolve(model=model, encoder_dir=encoder_dir, home=home)
    files = Path(out, FILE_NAME), Path(out, page.FILE_NAME)
    if taken := next(filter(Path.exists, files), None):
        raise InputError(f"{taken} exists, and a calibration never changes. Name another folder.")
    further = mark_column, second_mark_column, group_column, wrong_words_column
    labels = Columns(label_column, *further, where or {})
    (rows, notes), exam = read_labelled_exam(path, labels, options)
    by_prompt = exam.pictures
    written: list[Response] = []
    if model_answers:
        written, lines = _read_model_answers(Path(model_answers), by_prompt)
        origin = ResponseSource(
            Path(model_answers),
            lambda ids: [
                at for at, each in zip(lines, written, strict=True) if each.prompt_id in ids
            ],
        )
        by_prompt = with_the_rest(by_prompt, folder, written, origin)

    # The model's own calibration, and not the one in use, is what an exam's builds on.
    scorer = Scorer(settings.model_copy(update={"calibration": None}))
    read = read_exam(path.name, scorer.model, scorer.calibration, rows, written, by_prompt)
    if read.unscorable:
        notes.append(
            f"{path.name}, {name_rows([each.line for each in read.unscorable])}: blank or not "
            "English. Such answers are always unscorable, and count in no rate."
        )
    told = ExamFit(read, risk).appraise(notes)
    with replacing(files[1]) as draft:
        draft.write_text(told.report, "utf-8", errors="replace")
        told.calibration.save(files[0])
    return Calibrated(
        *files, told.calibration.version, told.summary, told.cautions, told.found, exam.notes
    )


def _risk(false_flags: float, reviews: float, false_word_flags: float) -> Risk:
    try:
        return Risk(false_flags=false_flags, reviews=reviews, false_word_flags=false_word_flags)
    except ValidationError:
        raise InputError(
            "Give each limit as a share, such as 0.01 for 1%. A limit on flags must be above 0 and "
            "at most 0.5, and the review budget from 0 to 1."
        ) from None


def _read_model_answers(path: Path, prompts: Collection[str]) -> tuple[list[Response], list[int]]:
    """An exam with one prompt needn't name it."""
    first, *others = prompts
    rows = list(read_table(path, ["prompt_id", "text"] if others else ["text"], ["prompt_id"]))
    if not rows:
        raise InputError(f"{path} has no model answers under its header.")
    answers = [
        Response(f"line {line}", cells.get("prompt_id", first).strip(), cells["text"])
        for line, cells in rows
    ]
    return answers, [row.line for row in rows]
