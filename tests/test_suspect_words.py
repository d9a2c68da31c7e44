"""Flags from the shipped model, as an examiner sees them."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pictomark.demo import PICTURES
from pictomark.encoders.text import split_sentences, words_of
from pictomark.scoring.exemptions import exempt_places
from pictomark.scoring.framing import framing_spans
from pictomark.scoring.suspect_words import findings
from pictomark.scoring.weighing import margins_by_role
from pictomark.vtc.inspection import Suspect
from tests.support import CAT, COFFEE

ASTRONAUT = PICTURES / "astronaut.jpg"
WRONG = "A dog is looking at the camera. "


def flags(scorer, picture, text):
    [result] = scorer.score(picture, [text])
    return {word.word: word.suggestions for word in result.suspect_words}


@pytest.mark.parametrize(("wrong", "right"), [("dog", "cat"), ("Dog", "Cat"), ("DOG", "CAT")])
def test_a_wrong_word_is_placed_and_corrected_in_its_case(scorer, wrong, right):
    text = f"😀 It has green eyes.\r\nA {wrong} is looking at the camera."
    [word] = scorer.score(CAT, [text])[0].suspect_words
    assert (text[word.start : word.end], word.word, word.suggestions[0]) == (wrong, wrong, right)


def test_a_sentence_can_have_several_flags(scorer):
    found = flags(scorer, CAT, "A horse with green eyes is swimming at the camera.")
    assert list(found) == ["horse", "swimming"]


@pytest.mark.parametrize(
    ("text", "wrong", "ending"),
    [
        ("The cat is swimming at the camera.", "swimming", "ing"),
        ("The cat swims at the camera.", "swims", "s"),
        ("The cat kicked at the camera.", "kicked", "ed"),
        ("The cat has big green wheels.", "wheels", "s"),
    ],
)
def test_suggestions_are_inflected_like_the_word(every_word_scorer, text, wrong, ending):
    assert flags(every_word_scorer, CAT, text)[wrong][0].endswith(ending)


def test_an_article_doesnt_steer_the_suggestion(scorer):
    assert flags(scorer, CAT, "An elephant is looking at the camera.")["elephant"][0] == "cat"


@pytest.mark.parametrize(
    ("picture", "text"),
    [
        (CAT, "The cat are look to camera."),
        (CAT, "Cats is looks at a cameras."),
        (CAT, "A cat is locking at the camera."),
        (CAT, "A cat is lookking at the camra."),
        (COFFEE, "There is a cap of coffee on the table."),
        (CAT, "Tom is looking at the camera."),
        (CAT, "The cat is called Snow White."),
        (ASTRONAUT, "Rose is smiling in her orange suit."),
        (CAT, "The inscrutable feline is scrutinizing the camera."),
        (CAT, "It is a cat, not a dog."),
        (CAT, "The cat isn't swimming."),
        (CAT, "The cat is staring like an owl."),
        (CAT, "The cat is dreaming of a fish. My dog is brown."),
        (CAT, "<p>A cat is looking at the camera.</p>"),
        (CAT, "N/A"),
        (CAT, "Once upon a time a cat looked at the camera. The end."),
        (CAT, 'A cat is looking at the camera. "Look! A horse is swimming!" says the cat.'),
        (CAT, "The cat thinks that a horse is swimming."),
    ],
)
def test_what_contradicts_nothing_gets_no_flag(scorer, picture, text):
    assert flags(scorer, picture, text) == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is not a dog, it is a horse.", "a dog"),
        ("He doesn't run but walks.", "run"),
        ("It looks like a kitchen.", ""),
        ("I can see a horse.", ""),
        ("I think the horse runs.", ""),
        ("I have a horse and the cat sleeps.", "have a horse"),
        ("The boy meets Mr Brown in New York.", "mr brown new york"),
        ("The Horse is running.", ""),
        ("Horse is running.", ""),
        ("The Horse Is Running On The Beach", ""),
        ("THE HORSE IS RUNNING", ""),
        ("mark smells a red rose", "mark"),
        ("A big Cat is Dancing near the Red Sea.", "red sea"),
        ("A Red Car is parked.", ""),
        ("A man with no shirt is riding a horse.", "shirt"),
        ("There are no dogs, cats or horses on the grass.", "dogs cats or horses"),
        ("With no hat, boys run.", "hat"),
        ("He cant swim.", "swim"),
        ("He is waiting for the bus in the snow.", "the bus"),
        ("It runs like the wind.", "the wind"),
        ("More than three rabbits hop over a fence.", ""),
        ("In my opinion the horse is dancing.", ""),
        ("I like this picture because the horse is dancing.", "like this picture"),
        ("I'm looking at a kitchen.", ""),
        ("He thinks the bus is late and runs.", "the bus is late"),
        ("A shark is coming, thought the boy.", "a shark is coming"),
        ("The picture tells us a horse runs.", ""),
    ],
)
def test_which_words_claim_nothing(text, expected):
    [sentence] = split_sentences(text)
    assert (
        " ".join(
            sentence.words[at]
            for at in sorted(exempt_places(text, sentence.words, sentence.spans(text)))
        )
        == expected
    )


@given(st.text("abimnoty I'.,Ａ¼ﬁ", max_size=40))
def test_excuses_stay_inside_their_sentence(text):
    for sentence in split_sentences(text):
        assert exempt_places(text, sentence.words, sentence.spans(text)) <= set(
            range(len(sentence.words))
        )


def test_an_off_topic_response_gets_only_its_clearest_flags(scorer, every_word_scorer):
    text = "A horse drinks snow. The bus eats a guitar. Three pizzas swim in the desert."
    [result], [listed] = scorer.score(CAT, [text]), every_word_scorer.score(CAT, [text])
    worst = sorted(listed.suspect_words, key=lambda word: -word.probability)
    assert result.decision == "off_topic"
    assert worst[2].probability > scorer.calibration.word_threshold
    assert [word.start for word in result.suspect_words] == sorted(w.start for w in worst[:2])


def dog_probabilities(scorer, text):
    [result] = scorer.score(CAT, [text])
    return [word.probability for word in result.suspect_words if word.word == "dog"]


def test_only_a_short_paragraphs_opening_needs_no_more_evidence_than_alone(every_word_scorer):
    [alone] = dog_probabilities(every_word_scorer, WRONG)
    opening, second, *_ = dog_probabilities(every_word_scorer, WRONG * 4)
    assert opening == pytest.approx(alone, abs=1e-4)
    assert 0.5 < second < alone
    assert dog_probabilities(every_word_scorer, WRONG * 20)[0] < alone - 1e-3


def test_framing_doesnt_take_the_openings_place(every_word_scorer):
    framed = f"Pet Portrait\n\nI will describe this picture. {WRONG}The end."
    assert dog_probabilities(every_word_scorer, framed) == pytest.approx(
        dog_probabilities(every_word_scorer, WRONG), abs=1e-4
    )


def test_surroundings_need_more_evidence_than_the_main_figures():
    text = "A boy runs. He wears a hat. He smiles. There are trees behind him. The grass is dry."
    opening, figure, _, trees, (_, grass, _, dry) = margins_by_role(split_sentences(text), set())
    assert max(opening) < min(figure) < min(trees) == dry < grass


def test_an_opening_without_a_figure_claims_its_first_noun_most():
    [sentence, _] = sentences = split_sentences("It is a big bathroom with a tub. A lamp is on.")
    margins = dict(zip(sentence.words, margins_by_role(sentences, set())[0], strict=True))
    assert 0 == margins["bathroom"] < margins["big"] == margins["tub"]


@given(st.lists(st.sampled_from(["The end.", '"Hi!"', "He runs.", "Grass is dry.", "\n", "'"])))
def test_weighing_never_raises_a_suspicion(parts):
    sentences = split_sentences(text := " ".join(parts))
    found = [[Suspect(at, 5.0, False, []) for at in range(len(each.words))] for each in sentences]
    weighed = list(findings(text, sentences, found))
    assert len(weighed) == len(words_of(text))
    assert all(each.suspicion <= 5 for each in weighed)


def test_a_calibration_of_format_1_keeps_its_even_weighing(every_word_scorer):
    old = every_word_scorer.calibration.model_copy(update={"format": 1})
    scorer = every_word_scorer.recalibrated(old)
    [alone], among_four = dog_probabilities(scorer, WRONG), dog_probabilities(scorer, WRONG * 4)
    margin = old.suspicion_at(alone) - old.suspicion_at(among_four[0])
    assert margin == pytest.approx(math.log(4) + 1.25 * 3 / 4, abs=1e-3)
    assert len(set(among_four)) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Once upon a time there was a cat. The end.", "Once upon a time|The end"),
        ("A cat sleeps\nTHE END", "THE END"),
        ("Hello teacher, a cat sleeps. Best wishes", "Hello teacher|Best wishes"),
        ("The Lost Horse\nA cat sleeps.", "The Lost Horse"),
        ('"Look! A shark!" said Tom. \u201cRun!\u201d', '"Look! A shark!"|\u201cRun!\u201d'),
        ("The boys' dog barks. 'It's a bear,' he said.", "'It's a bear,'"),
        ("A cat sleeps at the end of the bed.", ""),
        ("a dog runs\nthe sky is blue", ""),
        ("A dog is running\nThe sky is blue.", ""),
        ('"A dog is looking at the camera."', ""),
    ],
)
def test_which_parts_are_framing(text, expected):
    parts = [text[start:end].strip() for start, end in sorted(set(framing_spans(text)))]
    assert "|".join(dict.fromkeys(parts)) == expected


def test_a_threshold_of_zero_lists_every_word_and_leaves_the_mark(scorer, every_word_scorer):
    text = "A cat isn't lookking at Xqzw. It's green."
    [listed], [usual] = every_word_scorer.score(CAT, [text]), scorer.score(CAT, [text])
    assert [word.word.lower() for word in listed.suspect_words] == words_of(text)
    assert listed.mark == usual.mark
    assert [word.word for word in listed.suspect_words if word.probability] == ["cat", "green"]
    for word in listed.suspect_words:
        assert len({word.word, *word.suggestions}) == 1 + len(word.suggestions) <= 4
