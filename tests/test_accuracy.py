"""The shipped model, on the default path, against real learners' answers."""

from benchmarks.accuracy import measure_wrong_words
from benchmarks.sets import ON_TOPIC
from calibration.measures import pairwise_accuracy
from pictomark.default_calibration import score_set
from pictomark.formats.responses import read_responses


def test_answers_fit_their_own_picture_best(scorer, sails):
    path = sails / "responses.csv"
    responses = read_responses(path, ON_TOPIC["SAILS"][1])
    scored = score_set(scorer.model, scorer.encoder, path, responses)
    assert pairwise_accuracy(scored.own, scored.other) >= 0.995


def test_the_swapped_word_is_found(every_word_scorer, sails):
    assert measure_wrong_words(every_word_scorer, sails / "wrong_words.csv").found >= 0.80
