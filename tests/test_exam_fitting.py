"""Fitting on made-up scores, for cases that real data doesn't reach."""

from dataclasses import replace

import numpy as np
import pytest

from pictomark.calibration.arrays import unit
from pictomark.calibration.assessment import assess
from pictomark.calibration.decisions import Decision
from pictomark.calibration.exam_fitting import fit_exam
from pictomark.calibration.exam_profile import Pairs
from pictomark.calibration.guarantee import Risk
from pictomark.calibration.labelled import Answers, LabelledExam, MarkedWords, ModelAnswers
from pictomark.calibration.marker import Wording
from pictomark.calibration.report.summary import mark_failings
from pictomark.calibration.scale import Scale
from pictomark.errors import InputError

SIZE = 16


def made_up(counts, telling=0.0, **changes):
    """So many on-topic answers to each prompt. `telling` is how much their vectors give away."""
    rng, prompts = np.random.default_rng(0), np.repeat(np.arange(len(counts)), counts)
    size, rows = len(prompts), np.arange(len(prompts))
    answers = Answers(
        prompts=prompts,
        scores=rng.normal(0.04, 0.02, size),
        vectors=unit(rng.normal(size=(size, SIZE)) + telling * np.eye(SIZE)[prompts % SIZE]),
        advised=rows < 0,
        spared=rows < 0,
        wordings=[Wording(["word"], "", (0, 0, 0, 0))] * size,
        terms=[{}] * size,
        affirmed=[set()] * size,
        worst=rng.normal(size=size),
        labels=np.ones(size),
        random=rows >= 0,
        unrelated=rows < 0,
        disputed=rows < 0,
        truthful=rows >= 0,
        groups=[""] * size,
        marks=np.full(size, np.nan),
        second_marks=np.full(size, np.nan),
    )
    others = (prompts + rng.integers(1, len(counts), size)) % len(counts)
    made = Pairs(rows, others, rng.normal(0, 0.02, size))
    names = list(map(str, range(len(counts))))
    return LabelledExam(
        "made-up.csv",
        names,
        names,
        np.zeros((len(counts), SIZE), np.float32),
        replace(answers, **changes),
        made,
        ModelAnswers(rows[:0], answers.vectors[:0]),
        MarkedWords(rows[:0], np.zeros(0), rows[:0] < 0),
    )


@pytest.fixture
def fitted(scorer):
    def fit(labelled, scale=None, **limits):
        calibration, held_out = fit_exam(
            labelled, scorer.calibration.rescaled(scale), Risk(**limits)
        )
        return calibration, assess(labelled, calibration, held_out)

    return fit


@pytest.mark.parametrize(
    ("counts", "sharing"),
    [
        ([300, 300, 300], [0, 0, 0]),
        ([700, 200, 200], [0, 1, 1]),
        ([700, 50, 50], [0, 0, 0]),
        ([900, 700, 50], [0, 1, 1]),
        ([700, 700], [0, 1]),
    ],
)
def test_a_prompt_gets_its_own_threshold_only_where_all_stay_vouched_for(fitted, counts, sharing):
    limits = [each.thresholds for each in fitted(made_up(counts))[0].exam.prompts]
    assert [limits.index(each) for each in limits] == sharing


@pytest.mark.parametrize("counts", [[1] * 300, [10] * 30, [150, 150]])
def test_an_answer_never_vouches_for_itself(fitted, counts):
    # The vectors are noise, so the scores alone, two deviations apart, should set the accuracy.
    _, found = fitted(made_up(counts))
    assert found.ranking["made"].accuracy == pytest.approx(0.92, abs=0.04)


def test_marked_answers_and_model_answers_both_cut_the_misses(fitted):
    assert fitted(made_up([100] * 4, telling=6))[1].ranking["made"].accuracy > 0.99
    few = made_up([9] * 16 + [9] * 32, telling=6)
    models = ModelAnswers(np.arange(48), np.eye(SIZE, dtype=np.float32)[np.arange(48) % SIZE])
    without, with_models = (
        fitted(each)[1].ranking["made"].accuracy
        for each in (few, replace(few, model_answers=models))
    )
    assert without < 0.95 < 0.98 < with_models


def test_answers_picked_as_doubtful_count_in_no_rate(fitted):
    labelled = made_up([250, 250], random=np.arange(500) % 5 > 0)
    labelled.answers.scores[::5] -= 0.06
    _, found = fitted(labelled)
    assert found.overall.false_flags.out_of == found.overall.reviews.out_of == 400
    assert found.overall.false_flags.interval[1] <= 0.01
    assert found.overall.false_flags.cases <= 2 < found.decisions.count(Decision.OFF_TOPIC)


def test_too_few_labels_are_told_how_many_more_and_what_they_would_support(fitted):
    with pytest.raises(InputError, match=r"takes 299 .* has 100\. Label 199 more.* 0\.03\."):
        fitted(made_up([50, 50]))
    assert fitted(made_up([50, 50]), false_flags=0.03)[0].risk.false_flags == 0.03


def test_likeness_to_a_rival_never_counts_for_an_answer(fitted):
    labelled = made_up([200, 200], telling=3)
    swapped = np.eye(SIZE, dtype=np.float32)[[1, 0]] / 20
    assert fitted(replace(labelled, picture_vectors=swapped))[0].exam.weights[1:3] == (0, 0)


def test_an_answer_that_the_model_itself_doubts_is_never_on_topic(fitted, scorer):
    labelled, base = made_up([500, 500], telling=9), scorer.calibration
    _, found = fitted(labelled)
    passed = [base.relevance(each) >= base.review_below for each in labelled.answers.scores]
    assert 100 < passed.count(False) < 300
    assert Decision.ON_TOPIC not in np.array(found.decisions)[~np.array(passed)]


def test_one_slip_makes_no_answer_a_reference(fitted):
    exam = fitted(made_up([200, 200], disputed=np.arange(400) < 150))[0].exam
    assert [each.references for each in exam.prompts] == [50, 100]


@pytest.mark.parametrize(
    ("weak", "strong", "ends"),
    [(3, 4, (0, 5)), (0, 1, (0, 1)), (6, 1, (6, 1)), (0.25, 0.75, (0, 1))],
)
def test_marks_keep_to_a_whole_scale_whichever_way_it_runs(fitted, weak, strong, ends):
    labelled = made_up([200, 200])
    labelled.answers.marks[:] = np.where(labelled.answers.scores > 0.03, strong, weak)
    calibration = fitted(labelled)[0]
    assert calibration.scale == ends
    assert calibration.mark(Decision.OFF_TOPIC, 1, strong) == ends[0]
    assert calibration.mark(Decision.ON_TOPIC, 1, weak) == weak
    assert calibration.mark(Decision.REVIEW, 1, weak) != ends[0]
    assert calibration.mark(Decision.ON_TOPIC, 1) == ends[1]


def test_no_fitting_changes_the_exams_scale(fitted):
    scale, marks = Scale.parse("0:20:0.5"), np.arange(400.0) % 3 + 10
    assert fitted(made_up([200, 200], marks=marks), scale)[0].scale_in_force == scale
    assert fitted(made_up([200, 200]), scale)[0].scale_in_force == scale


def test_agreeing_on_off_topic_zeros_doesnt_approve_marks_that_are_noise(fitted):
    off = np.arange(500) % 5 == 0
    marks = np.where(off, 0, np.random.default_rng(1).integers(7, 10, size=500)).astype(float)
    labelled = made_up([250, 250], marks=marks, labels=1.0 - off)
    labelled.answers.scores[:] += np.where(off, -0.2, 0.1)
    found = fitted(labelled)[1].marks["mark"]
    assert found.machine.answers == 400
    assert found.machine.qwk < 0.15
    assert mark_failings(found)


def test_marked_wrong_words_refit_the_probability_and_leave_the_false_flags(fitted):
    rng, wrong = np.random.default_rng(0), np.arange(4_000) % 10 == 0
    labelled = made_up([2_000, 2_000], truthful=~wrong)
    labelled.answers.worst[:] = rng.normal(np.where(wrong, 1, -1))
    words = MarkedWords(np.arange(4_000), labelled.answers.worst, wrong)
    calibration, found = fitted(replace(labelled, words=words))
    assert calibration.word_probability(0) == pytest.approx(0.1, abs=0.02)
    assert found.overall.false_word_flags.out_of == 3_600
    assert found.wrong_words_flagged.share == pytest.approx(0.46, abs=0.06)


def test_marks_that_are_noise_show_no_agreement(fitted):
    marks = np.random.default_rng(1).integers(6, size=600).astype(float)
    groups = [str(n % 12) for n in range(600)]
    _, found = fitted(made_up([300, 300], marks=marks, second_marks=marks, groups=groups))
    assert not any("for “" in failing for failing in mark_failings(found.marks["mark"]))
    assert abs(found.marks["mark"].machine.qwk) < 0.12
    assert found.marks["mark"].people.qwk == pytest.approx(1)
