"""From a stored exam's verdicts to a calibration for each false-flag rate, and what it would do."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pictomark.calibrating.appraisal import Appraisal, ExamFit
from pictomark.calibrating.fittings import FittingStage, note_progress
from pictomark.calibrating.labelled_exam import ReadExam, read_exam
from pictomark.calibrating.labels import TOO_FEW, labels_of, rates_within_reach, sample_of
from pictomark.calibrating.proposals import Draft, Estimate, Forecast, store_proposals
from pictomark.calibration.guarantee import Risk
from pictomark.calibration.marker_fitting import FEWEST_MARKS, has_enough_marks
from pictomark.errors import InputError, name_a_few
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.exam import Exam
from pictomark.exams.model_answers import model_answers_of
from pictomark.exams.prompts import prompts_of
from pictomark.exams.stats.overview import buckets_of
from pictomark.formats.labelled import Labelled, mark_disputes
from pictomark.workers.batches import BatchScorer
from pictomark.workers.dry_run import previews


def fit_stored_exam(
    artifacts: ArtifactStore,
    batches: BatchScorer,
    exam: Exam,
    fitting: int,
    give_way: Callable[[], None] = lambda: None,
) -> None:
    """The networks read each response once, so choosing among the rates later costs nothing."""

    def report(stage: FittingStage, done: int = 0, total: int = 0) -> None:
        with exam.database.transaction() as connection:
            note_progress(connection, fitting, stage, done, total)
        give_way()

    report(FittingStage.LOADING)
    in_force = artifacts.calibration(exam.current_calibration())
    scorer = batches.scorers.of(in_force)
    report(FittingStage.READING)
    base = artifacts.models_own(in_force).rescaled(in_force.scale_in_force)
    rows, notes = _labelled(artifacts, exam)
    prompts = artifacts.prompts({each.name: each.version for each in prompts_of(exam)})
    readers = scorer.model, scorer.second_reader
    read = read_exam(exam.name, *readers, base, rows, model_answers_of(exam), prompts, give_way)
    read = _without_scant_marks(read, notes, had_marks=in_force.marker is not None)
    answers = read.labelled.answers
    if not (rates := rates_within_reach(int((answers.sampled & (answers.labels == 1)).sum()))):
        raise InputError(TOO_FEW)

    report(FittingStage.FITTING, 0, len(rates))
    fit = ExamFit(read, Risk(false_flags=rates[-1]))
    if fit.calibration.scale != in_force.scale:
        notes.append(
            "Your examiners give better responses lower marks, so marks would run from "
            f"{fit.calibration.scale_in_force}."
        )
    appraisals = []
    for told in fit.appraise_at(rates, notes):
        appraisals.append(told)
        report(FittingStage.FITTING, len(appraisals), len(rates))

    calibrations = [told.calibration for told in appraisals]
    compared, total = 0, buckets_of(exam).total()

    def advance(more: int) -> None:
        nonlocal compared
        compared += more
        report(FittingStage.COMPARING, compared, max(compared, total))

    advance(0)
    effects, drafts = previews(batches, exam, calibrations, advance), []
    for calibration, told, effect in zip(calibrations, appraisals, effects, strict=True):
        forecast = Forecast(
            rate=calibration.risk.false_flags,
            labels=len(read.rows),
            estimates=_estimates(told),
            cautions=told.cautions,
            effect=effect.report,
        )
        drafts.append(Draft(calibration, forecast, told.report, effect.changes))
    store_proposals(exam, fitting, drafts)


def _labelled(artifacts: ArtifactStore, exam: Exam) -> tuple[list[Labelled], list[str]]:
    """The labels, and what the examiners should know about them."""
    with exam.database.reading() as connection:
        sample = sample_of(connection, exam)
    rows = [
        Labelled(response, row, on_topic, random, "", mark, None, frozenset())
        for row, response, on_topic, random, mark in labels_of(artifacts, exam, sample)
    ]
    notes = []
    if torn := [each.response.response_id for each in mark_disputes(rows)]:
        notes.append(
            f"The same response to the same prompt is labelled both ways: {name_a_few(torn)}. "
            "Both labels are used until you correct one."
        )
    if sample.skipped:
        notes.append(
            f"Examiners skipped {sample.skipped:,} of the random sample. If those were the hard "
            "ones, the reported error rates are too low."
        )
    return rows, notes


def _without_scant_marks(read: ReadExam, notes: list[str], *, had_marks: bool) -> ReadExam:
    """Marks are optional with each verdict, so a few of them mustn't stop the fitting."""
    answers = read.labelled.answers
    if has_enough_marks(answers):
        return read
    if had_marks or np.isfinite(answers.marks).any():
        notes.append(
            f"To learn your marks, Pictomark needs {FEWEST_MARKS} on-topic responses with a mark, "
            "not all the same. With fewer, this calibration gives the default marks."
        )
    unmarked = replace(answers, marks=np.full(len(answers.marks), np.nan))
    return read._replace(labelled=replace(read.labelled, answers=unmarked))


def _estimates(told: Appraisal) -> dict[str, Estimate]:
    rates = told.found.overall._asdict()
    return {
        name: Estimate(rate.cases, rate.out_of, *rate.interval)
        for name, rate in rates.items()
        if rate.out_of
    }
