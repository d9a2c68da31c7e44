import json

import numpy as np
import pytest

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.decisions import Decision, content_mark
from pictomark.calibration.fitting import RISK, ScoredSet, ScoredWords, fit_calibration
from pictomark.calibration.measures import (
    labelled_measures,
    missed_at,
    paired_measures,
    pairwise_accuracy,
)
from pictomark.errors import InputError, ModelError


def scored_set(own_mean, size=4000):
    rng = np.random.default_rng(0)
    own, other = rng.normal(own_mean, 0.03, size), rng.normal(0, 0.03, (size, 3))
    # Nine right words for each wrong one, so the true log odds at x are 2x - log 9.
    right, wrong = rng.normal(-1, 1, 9 * size), rng.normal(1, 1, size)
    words = ScoredWords(rng.random(size) + 2, np.append(right, -np.inf), wrong)
    return ScoredSet("set", own, other, words)


def test_measures_on_a_worked_example():
    own, other = np.array([0.9, 0.5]), np.array([[0.1, 0.6], [0.7, 0.2]])
    assert pairwise_accuracy(own, other) == 3 / 4
    assert missed_at(own, other, 0) == 2 / 4
    # From the lowest score up: off, on, off, on.
    by_hand = (3 / 4, (1 + 2 / 3) / 2, 1 / 2, 1 / 2, 0.7, 0.35)
    assert labelled_measures(own, np.array([0.1, 0.6])) == pytest.approx(by_hand)
    assert paired_measures(own, np.array([[0.1], [0.6]]))[1:] == pytest.approx(by_hand[1:])


def test_precision_at_50_looks_at_the_lowest_scores():
    on_topic, off_topic = np.arange(40.0, 140), np.arange(100.0) + 0.5
    assert labelled_measures(on_topic, off_topic).precision_at_50 == 45 / 50


def test_the_probability_is_even_midway_between_the_classes():
    assert fit_calibration([scored_set(0.1)], "m").relevance(0.05) == pytest.approx(0.5, abs=0.03)


def test_thresholds_protect_the_set_that_fares_worst():
    hardest = scored_set(0.08)
    calibration = fit_calibration([scored_set(0.15), hardest], "m")
    decisions = [calibration.decision(calibration.relevance(score)) for score in hardest.own]
    assert 0 < decisions.count("off_topic") <= RISK.false_flags * len(decisions)
    assert RISK.reviews - 0.01 < decisions.count("review") / len(decisions) < RISK.reviews
    suspicion = calibration.suspicion_at(calibration.word_threshold)
    assert (
        RISK.false_word_flags - 0.01
        < np.mean(hardest.words.worst >= suspicion)
        < RISK.false_word_flags
    )


def test_a_words_probability_is_the_share_of_such_words_that_are_wrong():
    calibration = fit_calibration([scored_set(0.1)], "m")
    assert calibration.word_probability(0) == pytest.approx(0.1, abs=0.01)
    assert calibration.word_probability(np.log(3)) == pytest.approx(0.5, abs=0.03)
    assert calibration.word_probability(-np.inf) == 0


def test_tidy_answers_never_bring_the_word_threshold_below_even_odds():
    tidy = scored_set(0.1)
    tidy = tidy._replace(words=tidy.words._replace(worst=np.full(4000, -np.inf)))
    assert fit_calibration([tidy], "m").word_threshold == 0.5


def test_too_few_answers_are_refused():
    with pytest.raises(InputError, match="needs 598 responses"):
        fit_calibration([scored_set(0.1, size=50)], "m")


@pytest.mark.parametrize(
    "change",
    [
        {"format": 3},
        {"off_topic_below": 1},
        {"review_belw": 0.5},
        {"slope": -1},
        {"second_reading": [0.9, 0.1]},
    ],
)
def test_a_doubtful_calibration_file_is_refused(scorer, tmp_path, change):
    path = tmp_path / "calibration.json"
    path.write_text(json.dumps(scorer.calibration.model_dump() | change))
    with pytest.raises(ModelError, match=next(iter(change))):
        Calibration.load(path)


def test_wrong_words_cost_at_most_one_point():
    assert [content_mark(Decision.ON_TOPIC, 0.99, share) for share in (0, 0.2, 1)] == [5, 5, 4]


def test_only_an_off_topic_response_gets_zero():
    assert content_mark(Decision.REVIEW, 0.04, 1) == 1
    assert content_mark(Decision.OFF_TOPIC, 0.01, 1) == 0


def test_a_changed_copy_has_a_version_of_its_own():
    original = fit_calibration([scored_set(0.1)], "m")
    before = original.version, original.curves
    changed = original.model_copy(update={"slope": 1.0})
    assert (original.version, original.curves) == before
    assert not {changed.version, changed.curves} & set(before)
