"""Learning a cohort from answers that are labelled on topic, or that are taken to be."""

from collections import Counter
from collections.abc import Mapping
from statistics import median
from typing import NamedTuple

import numpy as np

from pictomark.calibration.arrays import Flags, Floats, Integers, directions, unit
from pictomark.calibration.calibration import Calibration
from pictomark.calibration.cohort import Cohort, PictureCohort
from pictomark.calibration.labelled import Answers, LabelledExam

FEWEST_ANSWERS = 10  # To a picture, where none is labelled.
FEWEST_REFERENCES, MOST_REFERENCES, MOST_IN_ALL = 2, 64, 6_000
WORST_FITTING = 0.1  # This share of unlabelled answers may be off topic, though they pass.
# Texts with this many terms, and this share of them in common, weren't written apart.
COPY_TERMS, COPY_SHARE = 8, 0.7
# The likeness of terms that is usual for one sentence. Longer answers are scaled down to it.
ONE_SENTENCE = 4.0
UNUSUAL = 0.02  # The share of the references whose score the cohort lowers.
MOST_NEUTRAL = 0.11  # Or a class that all write alike would cast doubt on any other wording.
LEAST_TYPICAL, FULLY_TYPICAL = 0.05, 0.9  # Quantiles of the references' likeness in meaning.
LEAST_SPREAD = 0.25  # Where all answers are alike, small differences mean nothing.


class Learnt(NamedTuple):
    cohort: Cohort | None
    misfits: list[int]  # The prompts, by number, that most of their answers don't fit.


def learn_unlabelled(exam: LabelledExam, base: Calibration, counts: Mapping[int, int]) -> Learnt:
    """Only an answer that the model passes by itself can teach, so no text passes by its number.

    `counts` gives each prompt's number of answers, of which `exam` may have a sample.
    """
    answers, passing = exam.answers, base.score_at(base.review_below)
    trusted, misfits = np.zeros(len(answers.scores), bool), []
    for number in np.unique(answers.prompts).tolist():
        rows = np.flatnonzero(answers.prompts == number)
        scores = answers.scores[rows]
        if np.mean(scores >= passing) >= 0.5:
            least = max(passing, float(np.quantile(scores, WORST_FITTING, method="lower")))
            trusted[rows] = (scores >= least) & ~answers.advised[rows]
        elif np.mean((scores < passing) & ~answers.spared[rows]) > 0.5:
            misfits.append(number)
    return Learnt(fit_cohort(exam, trusted, counts), misfits)


def fit_cohort(exam: LabelledExam, trusted: Flags, counts: Mapping[int, int]) -> Cohort | None:
    """None if no picture has enough trusted answers."""
    answers = exam.answers
    trusted = trusted & np.array(list(map(bool, answers.terms)))
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(trusted))
    present = np.unique(answers.prompts[shuffled]).tolist()
    room = references_each(len(present))
    chosen = {
        number: rows
        for number in present
        if len(rows := _original(answers, shuffled[answers.prompts[shuffled] == number][:room]))
        >= FEWEST_REFERENCES
    }
    if not chosen:
        return None
    # With few pictures, the plain mean would take away what their answers have in common.
    means = [answers.vectors[rows].mean(axis=0) for rows in chosen.values()]
    centre = np.sum(means, axis=0) / (len(means) + 1)
    fitted = [
        _fit_picture(
            exam.picture_digests[number],
            max(counts[number], len(rows)),
            answers,
            rows.tolist(),
            centre,
        )
        for number, rows in chosen.items()
    ]
    pictures, evidence = zip(*fitted, strict=True)
    neutral = min(float(np.quantile(np.concatenate(evidence), UNUSUAL)), MOST_NEUTRAL)
    return Cohort(pictures=pictures, centre=centre, neutral=neutral)


def references_each(pictures: int) -> int:
    return min(MOST_REFERENCES, max(MOST_IN_ALL // max(pictures, 1), 10))


def _original(answers: Answers, rows: Integers) -> Integers:
    """Without any long text that has a near copy, since copies would vouch for each other."""
    long = {row: set(its) for row in rows.tolist() if len(its := answers.terms[row]) >= COPY_TERMS}
    copied = [
        row
        for row, own in long.items()
        if sum(len(own & other) >= COPY_SHARE * len(own | other) for other in long.values()) > 1
    ]
    return rows[~np.isin(rows, copied)]


def _fit_picture(
    digest: str, count: int, answers: Answers, rows: list[int], centre: Floats
) -> tuple[PictureCohort, Floats]:
    """Also the evidence for each reference from the others."""
    centred, terms = unit(answers.vectors[rows] - centre), [answers.terms[row] for row in rows]
    words = Counter(word for row in rows for word in answers.affirmed[row])
    users = Counter(term for its in terms for term in its)
    commonness, hashes = {term: its[term] for its in terms for term in its}, sorted(users)
    cohort = PictureCohort(
        picture=digest,
        answers=count,
        references=directions(centred),
        terms=np.array(hashes, np.int32),
        users=np.array([users[term] for term in hashes], np.int16),
        commonness=np.array([commonness[term] for term in hashes], np.float32),
        # One candidate's own word teaches nothing, and so isn't kept.
        word_users={word: words[word] for word in sorted(words) if words[word] > 1},
        usual_words=median(len(answers.wordings[row].words) for row in rows),
    )
    likeness = cohort.likeness(centred, terms)
    low, high = np.quantile(likeness.meaning, (LEAST_TYPICAL, FULLY_TYPICAL)).tolist()
    usual = {
        "usual_terms": max(float(np.median(likeness.terms)), ONE_SENTENCE),
        "meanings": (min(low, high - LEAST_SPREAD), high),
    }
    cohort = cohort.model_copy(update=usual)
    return cohort, cohort.evidence(likeness)
