"""From the examiners' spreadsheet to their exam's calibration and its report."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from calibration.assessment import Assessment, assess
from calibration.calibration import FILE_NAME
from calibration.exam_fitting import fit_exam
from calibration.guarantee import Risk
from calibration.report import page
from calibration.report.summary import cautions, summary
from encoders.errors import InputError
from encoders.files import replacing
from pictomark.formats.labelled import Columns, read_labelled
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.table import name_rows, read_table
from pictomark.labelled_exam import read_exam
from scoring.results import Response
from scoring.scorer import PathLike, Scorer
from scoring.settings import ScoringSettings

_USUAL = Risk()


@dataclass(frozen=True)
class Calibrated:
    calibration: Path
    report: Path
    version: str
    summary: list[str]
    cautions: list[str]
    assessment: Assessment


def calibrate(
    labelled: PathLike,
    *,
    pictures: PathLike,
    label_column: str,
    out: PathLike,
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
    path, folder = Path(labelled), Path(pictures)
    risk = _risk(max_false_flags, review_budget, max_false_word_flags)
    settings = ScoringSettings.resolve(model=model, encoder_dir=encoder_dir, home=home)
    files = Path(out, FILE_NAME), Path(out, page.FILE_NAME)
    if taken := next(filter(Path.exists, files), None):
        raise InputError(f"{taken} exists, and a calibration never changes. Name another folder.")
    further = mark_column, second_mark_column, group_column, wrong_words_column
    rows, notes = read_labelled(path, Columns(label_column, *further, where or {}))
    by_prompt = read_pictures(
        folder, [each.response for each in rows], (path, [each.line for each in rows])
    )
    written: list[Response] = []
    if model_answers:
        written, lines = _read_model_answers(Path(model_answers))
        by_prompt |= read_pictures(folder, written, (Path(model_answers), lines))

    # The model's own calibration, and not the one in use, is what an exam's builds on.
    scorer = Scorer(settings.model_copy(update={"calibration": None}))
    read = read_exam(path.name, scorer.model, scorer.calibration, rows, written, by_prompt)
    if read.unscorable:
        notes.append(
            f"{path.name}, {name_rows([each.line for each in read.unscorable])}: blank or not "
            "English. Such answers are always unscorable, and count in no rate."
        )
    calibration, held_out = fit_exam(read.labelled, scorer.calibration, risk)
    found = assess(read.labelled, calibration, held_out)
    quoted = [page.Written(each.response.response_id, each.response.text) for each in read.rows]
    advice = summary(found, risk), cautions(found, risk) + notes
    report = page.render(read.labelled, calibration, found, quoted, read.pictures, *advice)
    with replacing(files[1]) as draft:
        draft.write_text(report, "utf-8", errors="replace")
        calibration.save(files[0])
    return Calibrated(*files, calibration.version, *advice, found)


def _risk(false_flags: float, reviews: float, false_word_flags: float) -> Risk:
    try:
        return Risk(false_flags=false_flags, reviews=reviews, false_word_flags=false_word_flags)
    except ValidationError:
        raise InputError(
            "Give each limit as a share, such as 0.01 for 1%. A limit on flags must be above 0 and "
            "at most 0.5, and the review budget from 0 to 1."
        ) from None


def _read_model_answers(path: Path) -> tuple[list[Response], list[int]]:
    rows = list(read_table(path, ["prompt_id", "text"]))
    if not rows:
        raise InputError(f"{path} has no model answers under its header.")
    answers = [
        Response(f"line {line}", cells["prompt_id"].strip(), cells["text"]) for line, cells in rows
    ]
    return answers, [row.line for row in rows]
