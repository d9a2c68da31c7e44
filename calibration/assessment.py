"""What a calibration would do to new answers, from its held-out results on the random sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.stats import beta

from pictomark.calibration.agreement import Agreement, agreement, standardised_gaps
from pictomark.calibration.arrays import Flags, Floats
from pictomark.calibration.calibration import Calibration
from pictomark.calibration.decisions import Decision, logistic
from pictomark.calibration.exam_fitting import HeldOut
from pictomark.calibration.exam_profile import Pairs
from pictomark.calibration.guarantee import vouches_for
from pictomark.calibration.labelled import LabelledExam
from pictomark.calibration.marker import MARK
from pictomark.calibration.measures import Measures, labelled_measures, paired_measures


class Rate(NamedTuple):
    cases: int
    out_of: int
    promised: float = 1  # The most that it can be, by how its threshold was set.

    @classmethod
    def of(cls, flags: Flags) -> "Rate":
        return cls(int(flags.sum()), len(flags))

    @property
    def share(self) -> float:
        return self.cases / self.out_of

    @property
    def interval(self) -> tuple[float, float]:
        """Clopper and Pearson's, at 95%. Where the promise is the tighter bound, it is the top."""
        cases, rest = self.cases, self.out_of - self.cases
        low = beta.ppf(0.025, cases, rest + 1) if cases else 0
        high = beta.ppf(0.975, cases + 1, rest) if rest else 1
        return float(low), float(min(high, max(self.promised, self.share)))


class Rates(NamedTuple):
    """A miss is an off-topic answer called `on_topic`, so that no examiner would see it."""

    false_flags: Rate
    reviews: Rate
    real_misses: Rate
    made_misses: Rate
    unrelated_misses: Rate
    false_word_flags: Rate


class GroupGap(NamedTuple):
    answers: int
    difference: float  # Of standardised means.
    margin: float  # Half the width of its 95% interval.


@dataclass(frozen=True)
class MarkAgreement:
    machine: Agreement | None
    people: Agreement | None
    by_group: dict[str, GroupGap]


@dataclass(frozen=True)
class Assessment:
    overall: Rates
    by_prompt: dict[str, Rates]
    by_group: dict[str, Rates]
    ranking: dict[str, Measures]  # Against "real", "made" and "unrelated" off-topic answers.
    log_odds: dict[str, Floats]  # Of "on topic" answers, and of each of those kinds.
    wrong_words_flagged: Rate
    marks: dict[str, MarkAgreement]  # By mark column, on on-topic answers.
    keeps_review_budget: bool  # With the confidence of the other limits.
    # For every answer, those picked as doubtful too:
    relevance: Floats
    decisions: list[Decision]


def assess(labelled: LabelledExam, calibration: Calibration, held_out: HeldOut) -> Assessment:
    answers, made, words = labelled.answers, labelled.made, labelled.words
    everyone = np.arange(len(answers.labels))

    def decided(log_odds: Floats, pairs: Pairs) -> list[Decision]:
        assert calibration.exam
        rows, prompts, scores = pairs
        advised = answers.advised[rows] | (scores < calibration.exam.doubt_below)
        columns = log_odds, held_out.folds[rows], prompts, advised
        return [
            held_out.thresholds[fold][prompt].decision(logistic(odds), advised=a, spared=g)
            for odds, fold, prompt, a, g in zip(
                *(each.tolist() for each in (*columns, answers.spared[rows])), strict=True
            )
        ]

    decisions = decided(held_out.log_odds, Pairs(everyone, answers.prompts, answers.scores))
    outcomes = np.array(decisions)
    on, off = (answers.sampled & (answers.labels == label) for label in (1, 0))
    flagged = answers.worst >= held_out.word_limits[held_out.folds]
    # One made pair for each answer, so that an interval counts no answer twice.
    sources, firsts = np.unique(made.texts, return_index=True)
    sources, firsts = sources[on[sources]], firsts[on[sources]]
    moved = decided(held_out.made_log_odds[firsts], Pairs._make(each[firsts] for each in made))
    made_missed = np.array(moved, str) == Decision.ON_TOPIC
    called = {decision: outcomes == decision for decision in Decision}

    def rates(rows: Flags, pairs: Flags) -> Rates:
        return Rates(
            Rate.of(called[Decision.OFF_TOPIC][rows & on]),
            Rate.of(called[Decision.REVIEW][rows & answers.sampled]),
            Rate.of(called[Decision.ON_TOPIC][rows & off]),
            Rate.of(made_missed[pairs]),
            Rate.of(called[Decision.ON_TOPIC][rows & answers.unrelated]),
            Rate.of(flagged[rows & on & answers.truthful]),
        )

    groups, own = np.array(answers.groups), held_out.log_odds
    log_odds = {
        "on topic": own[on],
        "real": own[off],
        "made": held_out.made_log_odds[on[made.texts]],
        "unrelated": own[answers.unrelated],
    }
    log_odds = {kind: each for kind, each in log_odds.items() if len(each)}
    ranking = {
        kind: paired_measures(own[sources], each.reshape(len(sources), -1))
        if kind == "made"
        else labelled_measures(own[on], each)
        for kind, each in log_odds.items()
        if kind != "on topic"
    }
    wrong = words.wrong & on[words.answers]
    limits = held_out.word_limits[held_out.folds[words.answers[wrong]]]
    overall, risk = rates(everyone >= 0, sources >= 0), calibration.risk
    return Assessment(
        overall._replace(
            false_flags=overall.false_flags._replace(promised=risk.false_flags),
            false_word_flags=overall.false_word_flags._replace(promised=risk.false_word_flags),
        ),
        {
            labelled.prompt_names[at]: rates(answers.prompts == at, made.prompts[firsts] == at)
            for at in np.unique(answers.prompts[answers.sampled]).tolist()
        },
        {name: rates(groups == name, groups[sources] == name) for name in _named(answers.groups)},
        ranking,
        log_odds,
        Rate.of(words.suspicions[wrong] >= limits),
        {name: _marks(labelled, calibration, held_out, decisions, name) for name in held_out.marks},
        _keeps_review_budget(labelled, calibration, own),
        np.array(list(map(logistic, own.tolist()))),
        decisions,
    )


def _keeps_review_budget(
    labelled: LabelledExam, calibration: Calibration, log_odds: Floats
) -> bool:
    """The thresholds keep to it, unless the answers that must be reviewed are already too many."""
    answers, digests = labelled.answers, labelled.picture_digests
    rows = np.flatnonzero(answers.sampled).tolist()
    reviews = 0
    for row in rows:
        picture = digests[answers.prompts[row]]
        advised = answers.advised[row] or calibration.doubts(picture, answers.scores[row])
        reviews += Decision.REVIEW is calibration.thresholds(picture).decision(
            logistic(log_odds[row]), advised=advised, spared=answers.spared[row]
        )
    return vouches_for(calibration.risk.reviews, reviews, len(rows))


def _marks(
    labelled: LabelledExam,
    calibration: Calibration,
    held_out: HeldOut,
    decisions: list[Decision],
    column: str,
) -> MarkAgreement:
    """Agreeing that off-topic answers get nothing is easy, and would hide marks that don't work."""
    answers = labelled.answers
    counted, marks = answers.random & (answers.labels != 0), answers.mark_columns[column]
    rows, estimates = (
        each[counted[held_out.marks[column].rows]] for each in held_out.marks[column]
    )
    pairs = zip(rows.tolist(), estimates.tolist(), strict=True)
    given = np.array([calibration.mark(decisions[row], 0, estimate) for row, estimate in pairs])
    machine, by_group = agreement(marks[rows], given), {}
    if machine:
        gaps, groups = standardised_gaps(marks[rows], given), np.array(answers.groups)[rows]
        for name in _named(groups.tolist()):
            its = gaps[groups == name]
            margin = 1.96 * max(its.std(), gaps.std()) / len(its) ** 0.5
            by_group[name] = GroupGap(len(its), float(its.mean()), float(margin))
    twice = counted & np.isfinite(marks + answers.second_marks) & (column == MARK)
    people = agreement(marks[twice], answers.second_marks[twice])
    return MarkAgreement(machine, people, by_group)


def _named(groups: Sequence[str]) -> list[str]:
    return sorted(set(groups) - {""})
