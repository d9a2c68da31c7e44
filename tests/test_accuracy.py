"""The shipped model, on the default path, against real learners' answers."""

from statistics import fmean

import pytest

from benchmarks.cohort import answers_in, exams
from benchmarks.sets import ON_TOPIC
from pictomark.calibrating.unlabelled import learn_cohort
from pictomark.evaluate.relevance_measures import LabelledSet, evaluate
from pictomark.evaluate.word_measures import evaluate_words
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_responses
from pictomark.formats.wrong_words import read_wrong_words


@pytest.fixture
def answers(sails):
    return LabelledSet(sails / "responses.csv", sails / "pictures", ON_TOPIC["SAILS"][1])


def test_the_first_reader_alone_misses_few_off_topic_answers(scorer, answers):
    measures = evaluate(scorer.model, None, answers).made
    assert measures.accuracy >= 0.997
    assert measures.missed_at_1 <= 0.036


def test_both_readers_miss_a_third_as_many(scorer, answers):
    measures = evaluate(scorer.model, scorer.second_reader, answers, scorer.calibration).made
    assert measures.accuracy >= 0.998
    assert measures.missed_at_1 <= 0.0125


def test_honest_learners_are_seldom_doubted(scorer, sails):
    responses = read_responses(sails / "responses.csv", ON_TOPIC["SAILS"][1])
    results = list(scorer.score_responses(responses, read_pictures(sails / "pictures", responses)))
    assert fmean(each.decision in ("off_topic", "unscorable") for each in results) <= 0.002
    assert fmean(each.decision == "review" for each in results) <= 0.015
    assert 0 < fmean(each.read_twice for each in results) <= 0.075


def test_a_cohort_halves_the_misses_with_fewer_second_readings(scorer, sails):
    """On one of the benchmark's exams, with a seventh of the other exam's responses."""
    rows = answers_in(sails)
    pictures = read_pictures(sails / "pictures", [each.response for each in rows])
    cohort, judged, moved = next(exams(rows, seed=0, ample=True))
    learnt = learn_cohort(scorer, [each.response for each in cohort], pictures).calibration
    honest = [each.response for each in judged if each.on_topic]
    (alone, others_alone), (taught, others_taught) = (
        [list(each.score_responses(texts, pictures)) for texts in (honest, moved[::7])]
        for each in (scorer, scorer.recalibrated(learnt))
    )
    assert share(others_taught, "on_topic") <= 0.5 * share(others_alone, "on_topic")
    assert share(taught, "off_topic") <= share(alone, "off_topic")
    assert share(taught, "review") <= 0.025
    assert sum(each.read_twice for each in taught) <= 0.7 * sum(e.read_twice for e in alone)


def share(results, decision):
    return fmean(each.decision == decision for each in results)


def test_descriptions_of_five_sentences_are_seldom_flagged(scorer, sails):
    rooms = sails.with_name("rooms")
    responses = read_responses(rooms / "responses.csv")[::2]
    results = scorer.score_responses(responses, read_pictures(rooms / "pictures", responses))
    assert fmean(bool(each.suspect_words) for each in results) <= 0.11


def test_the_swapped_word_is_found_and_the_picture_does_the_work(scorer, sails):
    rows = read_wrong_words(sails / "wrong_words.csv", {})
    measured = evaluate_words(scorer.model, rows, sails / "pictures")
    found, fixed, caught = measured.with_picture
    assert found >= 0.92
    assert fixed >= 0.45
    assert caught >= 0.67
    assert measured.text_only.caught_at_5 < caught - 0.2


@pytest.mark.parametrize(("labels", "most"), [({}, 0.03), ({"grammar": "0"}, 0.05)])
def test_truthful_learners_are_seldom_flagged_whatever_their_grammar(scorer, sails, labels, most):
    where = {"group": "learner", "verifiable": "1", **labels}
    responses = read_responses(sails / "responses.csv", where)
    results = scorer.score_responses(responses, read_pictures(sails / "pictures", responses))
    assert fmean(bool(each.suspect_words) for each in results) <= most
