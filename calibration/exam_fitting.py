"""Fitting a calibration to an exam's own labels, and cross-validating it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pictomark.calibration.arrays import Flags, Floats, Integers, directions
from pictomark.calibration.calibration import Calibration
from pictomark.calibration.cohort import Cohort
from pictomark.calibration.cohort_fitting import fit_cohort
from pictomark.calibration.curves import fit_curve
from pictomark.calibration.decisions import Thresholds
from pictomark.calibration.exam_profile import CLUES, ExamProfile, Pairs, PromptProfile
from pictomark.calibration.fitting import ScoredWords, fit_word_curve
from pictomark.calibration.guarantee import (
    Risk,
    Sample,
    answers_needed,
    fit_thresholds,
    fit_word_threshold,
    lowest_rate,
)
from pictomark.calibration.labelled import Answers, LabelledExam
from pictomark.calibration.marker_fitting import Unseen, fit_marker, scale_for
from pictomark.errors import InputError

FOLDS = 10
PART = 1 - 1 / FOLDS  # Of the answers, which each fold is fitted on.
# For each clue. The first three are cosines that vary by hundredths, and the last is 0 to 1.
PENALTY = (1e-7, 1e-7, 1e-7, 3e-6, 3e-6, 3e-5)
# Likeness to the prompt may only raise relevance, and likeness to a rival only lower it.
SIGNS = (1, 1, -1, 1, -1, 0)
MOST_TO_FIT = 10_000  # Rows of each kind, which is ample for so few weights.
# With fewer references, leaving one out would make an answer look unlike a new one.
FEWEST_REFERENCES, MOST_REFERENCES, MOST_IN_ALL = 10, 100, 6_000
FEWEST_WRONG_WORDS = 30
# With the bare minimum, a prompt's own threshold would rest on its one lowest answer.
OWN_THRESHOLD_FACTOR = 2


class Clues(NamedTuple):
    own: Floats
    made: Floats
    # A made pair always suits a rival picture, as a memorised answer seldom does. So the weights
    # also learn from each as if its true picture weren't in the exam.
    unrivalled: Floats


@dataclass(frozen=True)
class HeldOut:
    """What each answer got from a calibration fitted without it."""

    folds: Integers
    log_odds: Floats
    made_log_odds: Floats
    thresholds: list[dict[int, Thresholds]]  # For each fold, by prompt.
    word_limits: Floats  # For each fold, the raw suspicion from which a word is flagged.
    marks: Mapping[str, Unseen]  # By mark column.


def fit_exam(labelled: LabelledExam, base: Calibration, risk: Risk) -> tuple[Calibration, HeldOut]:
    """`base` is the model's own calibration, which stays in force for any other picture.

    Its scale, if one is set, is the exam's.
    """
    _require_enough(labelled, risk)
    exam, itself = _frozen(labelled, base.score_at(base.review_below))
    answers = _with_doubts(labelled.answers, exam)
    vouched = (answers.labels == 1) & ~answers.disputed & ~answers.advised
    cohort = fit_cohort(labelled, vouched, Counter(answers.prompts[vouched].tolist()))
    clues = _clues(labelled, exam, itself, cohort)
    folds = np.random.default_rng(0).permutation(len(answers.labels)) % FOLDS
    log_odds, made_log_odds = _cross_fitted(labelled, clues, folds)
    weights, intercept = _fit_weights(labelled, clues, np.ones(len(folds), bool))
    fitted = {"weights": tuple(weights.tolist()), "intercept": intercept}
    marker, scale = None, base.mark_scale
    unseen: Mapping[str, Unseen] = {}
    if np.isfinite(answers.marks).any():
        scale = scale_for(answers, log_odds, scale)
        marker, unseen = fit_marker(answers, exam, scale)
    count = np.isfinite(answers.labels[~answers.unrelated]).sum()
    calibration = _with_words(base, labelled, answers.sampled, risk).model_copy(
        update={
            "fitted_on": f"{count:,} responses of {labelled.name}",
            "risk": risk,
            "exam": exam.model_copy(update=fitted),
            "marker": marker,
            "mark_scale": scale,
            "cohort": cohort,
        }
    )
    by_fold = [_with_words(base, labelled, rows, risk, PART) for rows in _others(answers, folds)]
    word_limits = np.array([each.suspicion_at(each.word_threshold) for each in by_fold])
    held_out = HeldOut(folds, log_odds, made_log_odds, [], word_limits, unseen)
    return at_false_flags(labelled, calibration, held_out, risk.false_flags)


def at_false_flags(
    labelled: LabelledExam, calibration: Calibration, held_out: HeldOut, rate: float
) -> tuple[Calibration, HeldOut]:
    """What `fit_exam` gives at this rate. Only the thresholds depend on it, so it is quick."""
    assert calibration.exam
    exam, risk = calibration.exam, calibration.risk.model_copy(update={"false_flags": rate})
    _require_enough(labelled, risk)
    answers, log_odds = _with_doubts(labelled.answers, exam), held_out.log_odds
    thresholds = _by_prompt(answers, log_odds, answers.sampled, risk)
    prompts = tuple(
        prompt.model_copy(update={"thresholds": thresholds.get(number)})
        for number, prompt in enumerate(exam.prompts)
    )
    exam = exam.model_copy(update={"prompts": prompts})
    others = _others(answers, held_out.folds)
    by_fold = [_by_prompt(answers, log_odds, rows, risk, PART) for rows in others]
    moved = calibration.model_copy(update={"risk": risk, "exam": exam})
    return moved, replace(held_out, thresholds=by_fold)


def shares_of_kinds(on_topic: int, off_topic: int, made: int) -> dict[str, float]:
    """How much each kind of answer counts, from even odds.

    Real off-topic ones count for little: many are wrong guesses, too close to honest answers.
    """
    real = min(off_topic / on_topic, 1) / 4
    shares = (0.8, 0.2) if made else (0, 1)
    return {
        "on topic": 1,
        "real": real,
        "made": shares[0] * (1 - real),
        "unrelated": shares[1] * (1 - real),
    }


def _require_enough(labelled: LabelledExam, risk: Risk) -> None:
    answers = labelled.answers
    honest = answers.sampled & (answers.labels == 1)
    sample = "" if (answers.random | answers.unrelated).all() else " in the random sample"
    for rows, rate, kind, flags in (
        (honest, risk.false_flags, "are on topic", "false flags"),
        (
            honest & answers.truthful,
            risk.false_word_flags,
            "have no wrong word",
            "false word flags",
        ),
    ):
        if (have := int(rows.sum())) < (needed := answers_needed(rate)):
            settle = np.ceil(1_000 * lowest_rate(have)) / 1_000 if have else 1
            option = f"--max-{flags.replace(' ', '-')} {settle}"
            raise InputError(
                f"To promise at most {100 * rate:g}% {flags} with 95% confidence, it takes "
                f"{needed:,} scorable responses that {kind}. {labelled.name} has {have:,}{sample}. "
                f"Label {needed - have:,} more{f', or accept {option}' if settle <= 0.5 else ''}."
            )


def _with_doubts(answers: Answers, exam: ExamProfile) -> Answers:
    return replace(answers, advised=answers.advised | (answers.scores < exam.doubt_below))


def _others(answers: Answers, folds: Integers) -> list[Flags]:
    return [answers.sampled & (folds != fold) for fold in range(FOLDS)]


def _frozen(labelled: LabelledExam, doubt_below: float) -> tuple[ExamProfile, Integers]:
    """The exam's knowledge, as yet unweighted; and which reference, if any, each answer became."""
    answers, models, count = labelled.answers, labelled.model_answers, len(labelled.prompt_names)
    vouched = (answers.labels == 1) & ~answers.disputed
    honest = np.random.default_rng(0).permutation(np.flatnonzero(vouched))
    room = min(MOST_REFERENCES, max(MOST_IN_ALL // count, FEWEST_REFERENCES))
    centre = answers.vectors[honest[:MOST_TO_FIT]].mean(axis=0)
    itself, prompts, references, taken = np.full(len(answers.labels), -1), [], [], 0
    for number, names in enumerate(
        zip(labelled.prompt_names, labelled.picture_digests, strict=True)
    ):
        own = honest[answers.prompts[honest] == number][:room]
        own = own if len(own) >= FEWEST_REFERENCES else own[:0]
        itself[own] = taken + np.arange(len(own))
        written = models.vectors[models.prompts == number][:MOST_REFERENCES]
        references.append(directions(np.concatenate([answers.vectors[own], written]) - centre))
        taken += len(references[-1])
        prompts.append(
            PromptProfile(name=names[0], picture=names[1], references=len(references[-1]))
        )
    exam = ExamProfile(
        prompts=tuple(prompts),
        weights=(0,) * CLUES,
        intercept=0,
        doubt_below=doubt_below,
        centre=centre,
        pictures=labelled.picture_vectors,
        references=np.concatenate(references),
        read_twice=labelled.read_twice,
    )
    return exam, itself


def _clues(
    labelled: LabelledExam, exam: ExamProfile, itself: Integers, cohort: Cohort | None
) -> Clues:
    answers = labelled.answers

    def supported(pairs: Pairs) -> Pairs:
        if not cohort:
            return pairs
        numbers = cohort.numbers_of(labelled.picture_digests)[pairs.prompts]
        terms = [answers.terms[row] for row in pairs.texts.tolist()]
        gain = cohort.support(answers.vectors[pairs.texts], terms, numbers).gain
        return pairs._replace(scores=pairs.scores + gain)

    own = supported(Pairs(np.arange(len(itself)), answers.prompts, answers.scores))
    made = supported(labelled.made)
    return Clues(
        exam.clues(answers.vectors, own, itself),
        exam.clues(answers.vectors, made, itself),
        exam.clues(answers.vectors, made, itself, hidden=answers.prompts[made.texts]),
    )


def _fit_weights(labelled: LabelledExam, clues: Clues, rows: Flags) -> tuple[Floats, float]:
    answers, made = labelled.answers, rows[labelled.made.texts]
    on, off = (clues.own[rows & (answers.labels == label) & ~answers.unrelated] for label in (1, 0))
    groups = on, off, clues.own[rows & answers.unrelated], clues.made[made], clues.unrivalled[made]
    yes, *no = (group[:: 1 + len(group) // MOST_TO_FIT] for group in groups)
    of = shares_of_kinds(len(on), len(off), made.sum())
    shares = [1, of["real"], of["unrelated"], 0.7 * of["made"], 0.3 * of["made"]]
    used = np.ones(CLUES)
    while True:
        weights, intercept = fit_curve([yes * used], [each * used for each in no], shares, PENALTY)
        if not (contrary := weights * used * SIGNS < 0).any():
            return weights * used, intercept
        used[contrary] = 0


def _cross_fitted(labelled: LabelledExam, clues: Clues, folds: Integers) -> Iterator[Floats]:
    """The log odds of the answers, and then of the made pairs."""
    curves = [_fit_weights(labelled, clues, folds != fold) for fold in range(FOLDS)]
    weights, intercepts = map(np.array, zip(*curves, strict=True))
    for each, its in ((clues.own, folds), (clues.made, folds[labelled.made.texts])):
        yield (each * weights[its]).sum(axis=1) + intercepts[its]


def _by_prompt(
    answers: Answers, log_odds: Floats, rows: Flags, risk: Risk, part: float = 1
) -> dict[int, Thresholds]:
    """Prompts share thresholds. One with ample answers gets its own, if the rest keep enough."""
    honest, needed = answers.labels == 1, part * answers_needed(risk.false_flags)
    counts = np.bincount(answers.prompts[rows & honest], minlength=answers.prompts.max() + 1)
    ample = np.flatnonzero(counts >= OWN_THRESHOLD_FACTOR * needed)
    alone = sorted(ample.tolist(), key=lambda prompt: -counts[prompt])
    sharing = set(answers.prompts[np.isfinite(answers.labels)].tolist()).difference(alone)
    while sharing and alone and counts[list(sharing)].sum() < needed:
        sharing.add(alone.pop())
    sample = log_odds, honest, answers.advised, answers.spared
    found: dict[int, Thresholds] = {}
    for prompts in filter(None, [list(sharing), *([prompt] for prompt in alone)]):
        its = rows & np.isin(answers.prompts, prompts)
        fitted = fit_thresholds(Sample._make(each[its] for each in sample), risk, part)
        found |= dict.fromkeys(prompts, fitted)
    return found


def _with_words(
    base: Calibration, labelled: LabelledExam, rows: Flags, risk: Risk, part: float = 1
) -> Calibration:
    """The curve is refitted only where the examiners marked enough wrong words."""
    answers, words = labelled.answers, labelled.words
    honest = rows & (answers.labels == 1)
    worst, slope, intercept = (
        answers.worst[honest & answers.truthful],
        base.word_slope,
        base.word_intercept,
    )
    usable = honest[words.answers] & np.isfinite(words.suspicions)
    right, wrong = words.suspicions[usable & ~words.wrong], words.suspicions[usable & words.wrong]
    if len(wrong) >= FEWEST_WRONG_WORDS:
        slope, intercept = fit_word_curve([ScoredWords(worst, right, wrong)])
    threshold = fit_word_threshold(slope * worst + intercept, risk, part)
    return base.model_copy(
        update={"word_slope": slope, "word_intercept": intercept, "word_threshold": threshold}
    )
