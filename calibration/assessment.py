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
from pictomark.calibration.labelled import LabelledExam
from pictomark.calibration.marker import Marker
from pictomark.calibration.measures import Measures, labelled_measures, paired_measures


class Rate(NamedTuple):
    cases: int
    out_of: int

    @classmethod
    def of(cls, flags: Flags) -> "Rate":
        return cls(int(flags.sum()), len(flags))

    @property
    def share(self) -> float:
        return self.cases / self.out_of

    @property
    def interval(self) -> tuple[float, float]:
        """Clopper and Pearson's, at 95%."""
        cases, rest = self.cases, self.out_of - self.cases
        low = beta.ppf(0.025, cases, rest + 1) if cases else 0
        return float(low), float(beta.ppf(0.975, cases + 1, rest) if rest else 1)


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
    off_topic_mark: float


@dataclass(frozen=True)
class Assessment:
    overall: Rates
    by_prompt: dict[str, Rates]
    by_group: dict[str, Rates]
    ranking: dict[str, Measures]  # Against "real", "made" and "unrelated" off-topic answers.
    log_odds: dict[str, Floats]  # Of "on topic" answers, and of each of those kinds.
    wrong_words_flagged: Rate
    marks: MarkAgreement | None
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
    return Assessment(
        rates(everyone >= 0, sources >= 0),
        {
            labelled.prompt_names[at]: rates(answers.prompts == at, made.prompts[firsts] == at)
            for at in np.unique(answers.prompts[answers.sampled]).tolist()
        },
        {name: rates(groups == name, groups[sources] == name) for name in _named(answers.groups)},
        ranking,
        log_odds,
        Rate.of(words.suspicions[wrong] >= limits),
        _marks(labelled, calibration.marker, held_out, decisions) if calibration.marker else None,
        np.array(list(map(logistic, own.tolist()))),
        decisions,
    )


def _marks(
    labelled: LabelledExam, marker: Marker, held_out: HeldOut, decisions: list[Decision]
) -> MarkAgreement:
    answers = labelled.answers
    sampled = answers.random[held_out.marked]
    rows, estimates = held_out.marked[sampled], held_out.estimates[sampled]
    given = np.array([marker.mark(e, decisions[r]) for r, e in zip(rows, estimates, strict=True)])
    machine, by_group = agreement(answers.marks[rows], given), {}
    if machine:
        gaps, groups = standardised_gaps(answers.marks[rows], given), np.array(answers.groups)[rows]
        for name in _named(groups.tolist()):
            its = gaps[groups == name]
            margin = 1.96 * max(its.std(), gaps.std()) / len(its) ** 0.5
            by_group[name] = GroupGap(len(its), float(its.mean()), float(margin))
    twice = answers.random & np.isfinite(answers.marks + answers.second_marks)
    people = agreement(answers.marks[twice], answers.second_marks[twice])
    return MarkAgreement(machine, people, by_group, marker.off_topic)


def _named(groups: Sequence[str]) -> list[str]:
    return sorted(set(groups) - {""})
