"""From the examiners' spreadsheet to their exam's calibration and its report."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from pictomark.atomic_write import replacing
from pictomark.calibrating.appraisal import ExamFit
from pictomark.calibrating.labelled_exam import read_exam
from pictomark.calibrating.unlabelled import learn_cohort
from pictomark.calibration.assessment import Assessment
from pictomark.calibration.calibration import FILE_NAME
from pictomark.calibration.guarantee import Risk
from pictomark.calibration.marker import MARK
from pictomark.calibration.report import page
from pictomark.calibration.scale import Scale
from pictomark.errors import InputError
from pictomark.formats.exam_file import ExamFile, read_exam_file
from pictomark.formats.file_options import FileOptions
from pictomark.formats.file_settings import EVERY_PROMPT
from pictomark.formats.labelled import Columns, Labelled, read_labelled_exam
from pictomark.formats.picture_folder import ResponseSource, with_the_rest
from pictomark.formats.prompt_settings import task_named
from pictomark.formats.questions import THE_ONLY_ONE
from pictomark.formats.table import name_rows, read_table
from pictomark.scoring.prompts import as_prompt
from pictomark.scoring.results import Response
from pictomark.scoring.scorer import PathLike, Scorer
from pictomark.settings import ScoringSettings

_USUAL = Risk()
FEWEST_UNLABELLED = 3  # For a picture. Whoever asks for a calibration gets all that can be learnt.


@dataclass(frozen=True)
class Calibrated:
    calibration: Path
    report: Path | None  # With no labels there is nothing to measure, and so no report.
    version: str
    summary: list[str]
    cautions: list[str]
    assessment: Assessment | None
    reading: list[str]  # How the file was read, if it is an export.


def calibrate(
    labelled: PathLike,
    *,
    out: PathLike,
    label_column: str | None = None,
    pictures: PathLike | None = None,
    picture: PathLike | Mapping[str, PathLike] | None = None,
    task: str | Mapping[str, str] | None = None,
    prompts: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    mark_column: str | Sequence[str] | None = None,
    scale: str | Scale | None = None,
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
    """Write calibration.json and report.html into the folder `out`. Limits are shares, 0 to 1.

    With no `label_column`, it learns from the responses alone, and writes no report.
    """
    path, folder = Path(labelled), Path(pictures) if pictures else None
    named = picture if isinstance(picture, Mapping) else {THE_ONLY_ONE: picture}
    files_named = {question: Path(file) for question, file in named.items() if file}
    typed = task if isinstance(task, Mapping) else {EVERY_PROMPT: task or ""}
    tasks = {name: known for name, each in typed.items() if (known := task_named(each))}
    listed = Path(prompts) if prompts else None
    options = FileOptions(folder, files_named, columns or {}, sheet, tasks, listed, encoding or "")
    risk = _risk(max_false_flags, review_budget, max_false_word_flags)
    settings = ScoringSettings.resolve(model=model, encoder_dir=encoder_dir, home=home)
    files = Path(out, FILE_NAME), Path(out, page.FILE_NAME)
    if taken := next(filter(Path.exists, files), None):
        raise InputError(f"{taken} exists, and a calibration never changes. Name another folder.")
    scale = Scale.parse(scale) if isinstance(scale, str) else scale
    mark, *others = [mark_column] if isinstance(mark_column, str) else mark_column or [""]
    further = mark or None, second_mark_column, group_column, wrong_words_column
    # The model's own calibration, and not the one in use, is what an exam's builds on.
    settings = settings.model_copy(update={"calibration": None})
    if not label_column:
        if any(further) or model_answers or risk != _USUAL:
            raise InputError(
                "Marks, groups, wrong words, model answers and limits all need labels. Add "
                "--label-column, or leave them out."
            )
        exam = read_exam_file(path, options, where=where or {})
        return _calibrate_unlabelled(path, exam, _base_scorer(settings, scale), files[0])
    if len(set(map(str.casefold, others)) - {mark.casefold(), MARK}) < len(others):
        raise InputError(f"Name each mark column once. Only the first may be called {MARK}.")
    labels = Columns(label_column, *further, where or {}, others)
    (rows, notes), exam = read_labelled_exam(path, labels, options)
    if scale:
        _require_on_scale(path, rows, scale)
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
    for name, its in exam.settings.items():
        written += [Response("a model answer", name, text) for text in its.model_answers]

    scorer = _base_scorer(settings, scale)
    with_settings = {name: as_prompt(each) for name, each in by_prompt.items()} | exam.prompts
    readers = scorer.model, scorer.second_reader
    read = read_exam(path.name, *readers, scorer.calibration, rows, written, with_settings)
    if read.unscorable:
        notes.append(
            f"{path.name}, {name_rows([each.line for each in read.unscorable])}: blank or not "
            "English. Such responses are always unscorable, and aren't used for any error rate."
        )
    fit = ExamFit(read, risk)
    if mark and not scale:
        notes.append(
            f"The scale, {fit.calibration.scale_in_force}, was inferred from the marks. If it "
            "isn't your exam's, calibrate again with --scale LOWEST:HIGHEST:STEP."
        )
    told = fit.appraise(notes)
    with replacing(files[1]) as draft:
        draft.write_text(told.report, "utf-8", errors="replace")
        told.calibration.save(files[0])
    return Calibrated(
        *files, told.calibration.version, told.summary, told.cautions, told.found, exam.notes
    )


def _base_scorer(settings: ScoringSettings, scale: Scale | None) -> Scorer:
    scorer = Scorer(settings)
    return scorer.recalibrated(scorer.calibration.rescaled(scale)) if scale else scorer


def _calibrate_unlabelled(path: Path, exam: ExamFile, scorer: Scorer, out: Path) -> Calibrated:
    responses = (entry.response for entry in exam.entries)
    learnt = learn_cohort(scorer, responses, exam.prompts, fewest=FEWEST_UNLABELLED)
    if not (cohort := learnt.calibration.cohort):
        reason = f"No picture has {FEWEST_UNLABELLED} responses that fit it and aren't copies."
        reason = " ".join(learnt.cautions) or reason
        raise InputError(f"Nothing could be learnt from {path}. {reason}")
    learnt.calibration.save(out)
    taught = sum(len(each.references) for each in cohort.pictures)
    summary = [
        f"Learnt from {taught:,} unlabelled responses to {len(cohort.pictures):,} of "
        f"{len(set(exam.pictures.values())):,} pictures. Marks run from "
        f"{learnt.calibration.scale_in_force}.",
        "With no labels, no error rate is promised or measured. A response that is unlike the "
        "others can go to review, but is never called off topic for that.",
    ]
    version = learnt.calibration.version
    return Calibrated(out, None, version, summary, learnt.cautions, None, exam.notes)


def _require_on_scale(path: Path, rows: Sequence[Labelled], scale: Scale) -> None:
    def outside(row: Labelled) -> bool:
        marks = row.mark, row.second_mark, *row.other_marks.values()
        return any(each is not None and not scale.holds(each) for each in marks)

    if lines := [row.line for row in rows if outside(row)]:
        raise InputError(f"{path}, {name_rows(lines)}: a mark lies outside the scale, {scale}.")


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
