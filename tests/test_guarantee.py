import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, norm
from sklearn.metrics import cohen_kappa_score

from pictomark.calibration.agreement import agreement
from pictomark.calibration.assessment import Rate
from pictomark.calibration.decisions import logistic, logit
from pictomark.calibration.guarantee import (
    Risk,
    Sample,
    answers_needed,
    errors_allowed,
    fit_thresholds,
    fit_word_threshold,
    lowest_rate,
)
from pictomark.calibration.sampling import Candidate, choose


def honest(log_odds, risk, advised=0):
    places = np.arange(len(log_odds))
    return fit_thresholds(
        Sample.honest(log_odds)._replace(advised=places >= len(places) - advised), risk
    )


def test_one_percent_takes_299_answers():
    assert answers_needed(0.01) == 299
    assert lowest_rate(299) < 0.01 < lowest_rate(298)


@given(st.integers(0, 50_000), st.floats(0.001, 0.5))
def test_the_errors_allowed_are_the_most_that_keep_the_confidence(more, rate):
    answers = answers_needed(rate) + more
    allowed = errors_allowed(answers, rate)
    assert binom.cdf(allowed, answers, rate) <= 0.05 <= binom.cdf(allowed + 1, answers, rate)


@pytest.mark.parametrize("size", [299, 1_500])
def test_each_promise_holds_in_19_of_20_samples_and_wastes_little(size):
    rng, kept = np.random.default_rng(0), []
    for _ in range(2_000):
        sample = rng.normal(size=size)
        thresholds = honest(sample, Risk())
        off, review = norm.cdf([logit(thresholds.off_topic_below), logit(thresholds.review_below)])
        words = norm.sf(logit(fit_word_threshold(sample, Risk())))
        kept.append([off <= 0.01, review - off <= 0.05, words <= 0.05])
    assert np.mean(kept, axis=0) == pytest.approx([0.965] * 3, abs=0.022)


def test_tied_answers_are_spared_together():
    thresholds = honest(np.repeat([-3.0, 1], [50, 950]), Risk())
    assert thresholds.decision(logistic(-3 - 1e-5)) != "off_topic"


def test_no_flag_goes_against_the_odds_however_much_risk_is_allowed():
    thresholds = honest(np.linspace(5, 9, 1_000), Risk(false_flags=0.2, reviews=0.5))
    assert (thresholds.off_topic_below, thresholds.review_below) == pytest.approx((0.5, 0.98))


def test_advisories_use_up_the_review_budget():
    scores = np.linspace(-5, 3, 1_000)
    plain, some, many = (honest(scores, Risk(), advised) for advised in (0, 20, 200))
    assert plain.review_below > some.review_below > many.review_below == many.off_topic_below


def test_answers_that_are_spared_a_flag_use_up_the_review_budget_too():
    scores, off = np.linspace(-5, 3, 1_000), np.arange(1_000) < 30
    thresholds = fit_thresholds(Sample(scores, ~off, np.zeros(1_000, bool), off), Risk())
    decisions = [
        thresholds.decision(logistic(s), spared=g) for s, g in zip(scores, off, strict=True)
    ]
    assert decisions.count("review") == errors_allowed(1_000, 0.05)


def test_intervals_are_clopper_and_pearsons():
    assert Rate(0, 100).interval == pytest.approx((0, 0.0362), abs=1e-4)
    assert Rate(5, 20).interval == pytest.approx((0.0866, 0.4910), abs=1e-4)


def test_qwk_equals_the_usual_one_on_whole_marks():
    rng = np.random.default_rng(0)
    first = rng.integers(6, size=500)
    second = (first + rng.integers(-1, 3, size=500)).clip(0, 5)
    found = agreement(first, second)
    assert found.qwk == pytest.approx(cohen_kappa_score(first, second, weights="quadratic"))
    assert found.r == pytest.approx(np.corrcoef(first, second)[0, 1])
    assert found.difference > 0
    assert agreement(first, np.ones(500)) is None


def test_the_sample_ignores_the_scores_and_the_picks_are_doubtful_distinct_and_spread():
    candidates = [Candidate("ab"[n >= 500], n // 2, n) for n in range(1_000)]
    chosen = choose(candidates, sampled=100, doubtful=10, seed=0)
    blind = choose([each._replace(sureness=0) for each in candidates], 100, 10, seed=0)
    assert {n for n, drawn in chosen if drawn} == {n for n, drawn in blind if drawn}
    picked = [n for n, drawn in chosen if not drawn]
    assert len({n // 2 for n in picked}) == 10
    assert max(n % 500 for n in picked) < 20
    assert sum(n >= 500 for n in picked) == 5
