"""Learning from unlabelled responses, which are model-written here."""

import random
import re
from itertools import product

import pytest

from pictomark import InputError, Response, calibrate
from pictomark.calibrating.unlabelled import learn_cohort
from pictomark.calibration.calibration import Calibration
from pictomark.demo import PICTURES
from pictomark.encoders.text import words_of
from pictomark.scoring.grading import USUAL_CONTENT
from tests.support import CAT, write_csv

PROMPTS = {"cat": CAT, "coffee": PICTURES / "coffee.jpg"}
CATS = [
    f"{who} {doing}."
    for who, doing in product(
        ("A cat", "The tabby cat", "A kitten", "The striped cat", "A brown cat"),
        ("is looking at the camera", "has green eyes", "stares at us", "has long whiskers"),
    )
]
MEMORISED = "Education matters in modern society, and governments should invest taxes in schools."
DOUBTFUL_SUBJECTS = ("It", "He", "The animal", "The striped one", "A pet")
DOUBTFUL_CLAIMS = (
    "is looking at the camera",
    "has green eyes",
    "stares at us",
    "has long whiskers",
)


def answers(texts, prompt="cat"):
    return [Response(f"{prompt} {at}", prompt, text) for at, text in enumerate(texts)]


@pytest.fixture(scope="module")
def taught(scorer):
    cohort = answers(CATS + [MEMORISED] * 9)
    return scorer.recalibrated(learn_cohort(scorer, cohort, PROMPTS).calibration)


def test_it_passes_and_flags_only_what_the_default_does(scorer, taught):
    texts = [MEMORISED, "A dog is looking at the camera.", "A lynx has green eyes.", *CATS[:3]]
    texts += ["This feline's pink nose sits under dark forehead markings.", "I like trains."]
    before, after = (each.score(CAT, texts) for each in (scorer, taught))
    assert all(b.decision in (a.decision, "review") for a, b in zip(before, after, strict=True))
    assert (after[0].decision, after[3].decision) == ("off_topic", "on_topic")
    assert after[0].relevance < before[0].relevance
    assert after[0].versions.calibration == taught.calibration.version != scorer.calibration.version


def test_a_usual_answer_gains_and_an_unusual_one_loses_marks(scorer, taught):
    texts = ["The cat has green eyes.", "A furry house pet, seen from close up, with a pink nose."]
    before, after = (each.score(CAT, texts) for each in (scorer, taught))
    assert after[0].relevance > before[0].relevance
    assert after[1].mark < before[1].mark


def test_marks_lost_for_being_unusual_are_accounted_for(taught):
    texts = [CATS[1], "A furry house pet, seen from close up, with a pink nose."]
    usual, unusual = taught.score(CAT, texts)
    assert USUAL_CONTENT not in usual.points_missed
    assert USUAL_CONTENT in " ".join(unusual.explanation)


def test_the_cohort_names_the_key_points(scorer):
    texts = [f"{text[:-1]} and waits for its breakfast." for text in CATS[::2]] + CATS[1::2]
    taught = scorer.recalibrated(learn_cohort(scorer, answers(texts), PROMPTS).calibration)
    question = "Describe the picture."
    alone, learnt = (
        {point.name for point in each.summary(CAT, question).key_points}
        for each in (scorer, taught)
    )
    assert "cat" in alone & learnt
    assert "breakfast" in learnt - alone
    assert all(any(name[:4] in text for text in texts) for name in learnt)
    [result] = taught.score(CAT, ["A cat has whiskers."], question=question)
    assert "breakfast" in result.points_missed


def test_with_no_question_a_cohort_of_single_sentences_expects_one(scorer, taught):
    text = ["A cat with green eyes is looking at the camera."]
    assert scorer.score(CAT, text)[0].mark <= 3
    assert taught.score(CAT, text)[0].mark >= 4.5
    assert taught.score(CAT, text, question="Describe the picture.")[0].mark <= 3.5


def test_a_memorised_text_gives_no_key_point(taught):
    points, words = taught.summary(CAT, "Describe the picture.").key_points, words_of(MEMORISED)
    assert not [name for each in points for name in (each.name, *each.also) if name in words]


def test_the_cohort_settles_a_doubt_in_place_of_the_second_reader(scorer, taught):
    texts = [f"{who} {what}." for who in DOUBTFUL_SUBJECTS for what in DOUBTFUL_CLAIMS]
    pairs = list(zip(*(each.score(CAT, texts) for each in (scorer, taught)), strict=True))
    assert not any(after.read_twice and not before.read_twice for before, after in pairs)
    spared = [after for before, after in pairs if before.read_twice and not after.read_twice]
    assert spared
    assert all(each.relevance >= taught.calibration.review_below for each in spared)
    assert not any(a.decision == "off_topic" != b.decision for b, a in pairs)


def test_copies_and_off_topic_answers_teach_nothing(scorer, taught):
    copy = (
        "A striped brown tabby cat with green eyes, long whiskers, soft fur and a pink nose sits."
    )
    with_copies = learn_cohort(scorer, answers(CATS + [copy] * 9), PROMPTS).calibration
    for calibration in with_copies, taught.calibration:
        [cohort] = calibration.cohort.pictures
        assert cohort.answers == 29
        assert 15 <= len(cohort.references) <= len(CATS)


def test_a_wrong_picture_or_too_few_answers_teach_nothing(scorer):
    learnt = learn_cohort(scorer, answers(CATS, "coffee") + answers(CATS[:9]), PROMPTS)
    assert (learnt.calibration, learnt.wrong_pictures) == (scorer.calibration, ["coffee"])
    assert "probably the wrong one" in learnt.cautions[0]


def test_a_sample_is_read_whatever_the_order_and_no_text_is_kept(scorer):
    many = answers(CATS * 50)
    first, second = (
        learn_cohort(scorer, iter(each), PROMPTS).calibration
        for each in (many, random.Random(0).sample(many, len(many)))
    )
    assert first.version == second.version
    assert len(first.cohort.pictures[0].references) <= 64
    assert not re.search(r"\b(kitten|whiskers|camera)\b", first.model_dump_json())


def test_calibrate_without_labels_promises_no_rate(tmp_path):
    path = write_csv(tmp_path / "all.csv", [(n, "cat", text) for n, text in enumerate(CATS)])
    with pytest.raises(InputError, match="need labels"):
        calibrate(path, pictures=PICTURES, out=tmp_path / "out", max_false_flags=0.02)
    done = calibrate(path, pictures=PICTURES, out=tmp_path / "out", scale="0:20:1")
    assert "no error rate is promised" in done.summary[1]
    stored = Calibration.load(done.calibration)
    assert (stored.version, stored.scale) == (done.version, (0, 20))
