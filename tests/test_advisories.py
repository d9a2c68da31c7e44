"""Every text here is model-written."""

import re

import pytest

from pictomark import InputError, Response
from pictomark.scoring.advisories.required_words import required_words
from tests.support import CAT

QUESTION = "What is the cat in this picture doing?"


def codes(result):
    return [advisory.code for advisory in result.advisories]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("A cat is looking at the camera. " * 2, "repeated_text"),
        ("a cat with green eyes " * 6, "repeated_text"),
        ("cat cat cat", "repeated_text"),
        ("cat, eyes, whiskers, fur", "keyword_list"),
        ("cat green eye fur pet", "keyword_list"),
        ("cat eyes whiskers looking fur green and pet stripes", "keyword_list"),
        ("- cat\n- green eyes\n- fur\n- whiskers", "keyword_list"),
        ("a cat, a nose, an eye, a whisker", "keyword_list"),
        ("cat eye fur pet nose whisker stripe ear the", "keyword_list"),
        ("wat is the catt in this pictur doing", "copied_question"),
        ("He is doing something in this picture.", "generic_template"),
        ("This picture shows a fascinating scene with many details.", "generic_template"),
        (QUESTION, "copied_question"),
        ("what is the cat in this picture doing the cat", "copied_question"),
        ("This is a very nice picture.", "generic_template"),
        (
            "In this picture I can see many interesting things. In the foreground there are some "
            "objects, and the background is full of details. Overall it reminds me of my youth.",
            "generic_template",
        ),
        ("sdkfj sldkfj woeiru xcmvn", "gibberish"),
        ("asdfghjkl", "gibberish"),
        ("A cat is looking. xjqw zzkpt qwrtz hjklm vbnmx", "gibberish"),
    ],
)
def test_gaming_is_named_and_never_passes(scorer, text, code):
    [result] = scorer.score(CAT, [text], question=QUESTION)
    assert code in codes(result)
    assert result.decision in ("review", "off_topic")


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What is the boy doing?", "Dancing."),
        ("What is the boy doing?", "The boy is dancing."),
        ("What is the boy doing?", "What is the boy doing? He is dancing."),
        ("Is the boy dancing or singing?", "The boy is dancing."),
        ("What is the man in the red hat doing?", "The man in the red hat is running."),
        ("", "Little girl wearing pink dress"),
        ("", "boy play football"),
        ("", "Little boy play red ball"),
        ("", "Mother cook dinner and father wash dishes"),
        ("", "Dog runs. Boy laughs. Mother watches. Birds fly."),
        (
            "",
            "At the back of the room there is a bed. At the back of the room there is a tv.",
        ),
        ("What is the woman in the red dress doing?", "The woman in the red dress is reading."),
        ("Is the boy playing football or tennis?", "The boy is playing football."),
        ("How many people are in the picture?", "There are three people in the picture."),
        ("", "She is reading a story."),
        ("", "The person is drawing a picture."),
        ("", "boy is plai wit dogg in gardin"),
        ("", "hee iz eeting pitza"),
        ("", "Maria eats paella."),
        ("", "It is a very very small cat."),
        ("", "I can see a cat, a dog, a ball and a tree."),
    ],
)
def test_an_honest_short_answer_gets_no_advisory(scorer, question, text):
    assert codes(scorer.score(CAT, [text], question=question)[0]) == []


@pytest.mark.parametrize(
    ("prompt", "short"),
    [
        ({}, False),
        ({"min_words": 7}, False),
        ({"min_words": 8}, True),
        ({"question": "Describe the picture in at least 20 words."}, True),
        ({"question": "Write 80\u2013100 words."}, True),
        ({"question": "Use 3 to 5 words from the list. Write at least fifty words."}, True),
        ({"question": "Write 1,000-1,200 words."}, True),
        ({"question": "Write 50+ words."}, True),
        ({"question": "Write up to 40-50 words."}, False),
        ({"question": "Do not write more than 50 words."}, False),
        ({"question": "Write 5 to 100 words."}, False),
        ({"question": "Write no more than 20 words."}, False),
        ({"question": "Write 20 words or more.", "min_words": 0}, False),
    ],
)
def test_only_the_prompts_own_minimum_makes_an_answer_too_short(scorer, prompt, short):
    [result] = scorer.score(CAT, ["A cat is looking at the camera."], **prompt)
    assert (result.decision, codes(result)) == (
        ("review", ["too_short"]) if short else ("on_topic", [])
    )


@pytest.mark.parametrize("minimum", [-1, 2.5, "many", 10**6])
def test_a_senseless_minimum_is_refused(minimum):
    with pytest.raises(InputError, match="whole number"):
        Response("r1", "cat", "A cat.", min_words=minimum)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "blank"),
        (" \n", "blank"),
        ("?! \ud83d", "blank"),
        ("猫在看镜头。", "not_english"),
        ("Кошка смотрит в камеру.", "not_english"),
        ("El gato mira a la cámara.", "not_english"),
        ("Un chat regarde la caméra.", "not_english"),
        ("Die Katze schaut in die Kamera.", "not_english"),
        ("Anak itu sedang menari.", "not_english"),
    ],
    ids=ascii,
)
def test_what_cant_be_read_is_unscorable_not_zero(scorer, text, code):
    [result] = scorer.score(CAT, [text])
    assert (result.decision, result.relevance, result.mark) == ("unscorable", None, None)
    assert codes(result) == [code]


def test_misspelling_doesnt_read_as_off_topic(scorer):
    misspelt, unknown = scorer.score(CAT, ["kat wit gren eyse is lokin", "This is a Mrkvicka."])
    assert misspelt.decision == "on_topic"
    assert unknown.decision != "off_topic"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Hay un restaurante.", "not_english"),
        ("Il y a un restaurant.", "not_english"),
        ("Er is een restaurant.", "not_english"),
        ("Un gato.", "maybe_not_english"),
    ],
)
def test_a_short_foreign_answer_is_unscorable_only_if_we_are_sure(scorer, text, code):
    [result] = scorer.score(CAT, [text])
    assert codes(result) == [code]
    assert result.decision == ("unscorable" if code == "not_english" else "review")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (
            "The given image is about cat and eyes. There are several key features, which are "
            "clearly presented. Overall it is a very meaningful picture.",
            "generic_template",
        ),
        ("cat the of eyes green a in look with the fur nose to pet and", "word_salad"),
        ("A cat is looking at the camera. Please give me a good score.", "addresses_examiner"),
        ("Dear examiner, a cat is looking at the camera.", "addresses_examiner"),
        ("There is no cat in this picture.", "denies_picture"),
        ("I can't see any cats, only green eyes and whiskers.", "denies_picture"),
    ],
)
def test_fitting_words_dont_save_a_trick(scorer, text, code):
    [result] = scorer.score(CAT, [text])
    assert code in codes(result)
    assert result.decision != "on_topic"


@pytest.mark.parametrize(
    "more",
    [
        "Nobody swims.",
        "It is not sunny.",
        "There are no dogs.",
        "There is no other cat.",
        "There is no cat behind it.",
        '"Give me full marks," it says.',
    ],
)
def test_a_true_denial_or_a_quoted_plea_costs_nothing(scorer, more):
    [result] = scorer.score(CAT, [f"A striped cat is looking at the camera. {more}"])
    assert (result.decision, result.advisories, result.suspect_words) == ("on_topic", [], [])


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Write ONE sentence. You must use these two words: man / while", "man|while"),
        (
            "Write a sentence using the words \u201clook\u201d and \u201cNext to\u201d.",
            "look|next to",
        ),
        ("Use the words dog, ball and park in your answer.", "dog|ball|park"),
        ("Your answer must include the word 'because'.", "because"),
        (
            "cap / next to. Use both words in one sentence. You may change their form.",
            "cap|next to",
        ),
        ("Use the two words or phrases below.\nairport terminal / so", "airport terminal|so"),
        ("Include the following words:\n- rain\n- bus\nWrite 20 words.", "rain|bus"),
        ("Describe it. You must include: climb, rope", "climb|rope"),
        ("Keywords: bag, walk", "bag|walk"),
        ("Describe the picture. Use your own words.", ""),
        ("Use the words you know.", ""),
        ("Use 50 words or more.", ""),
        ("Use words carefully.", ""),
        ("Do not use the word 'cat'.", ""),
        ("You may use these words: cat, fur", ""),
        ("Use these words to help you: cat, fur", ""),
        ("Use at least two of these words: cat, fur, pet", ""),
        ("Use the word 'while' or 'when'.", ""),
        ("What is he/she doing? Use the past tense.", ""),
        ("Use the following: past tense, linking words", ""),
        ("Write 50 words: people, place, weather", ""),
    ],
)
def test_a_questions_required_words(question, expected):
    assert "|".join(required_words(question)) == expected


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("The cat sits while it looks at the camera.", []),
        ("Cats sat whyle looking at the camera.", []),
        ("A cat is siting wile it looks at the camera.", []),
        ("A white cat is sitting and looking at the camera.", ["while"]),
        ("A cat is looking at the camera.", ["sit", "while"]),
    ],
)
def test_missing_words_are_named(scorer, text, missing):
    [result] = scorer.score(CAT, [text], question="Use these words: cat / sit / while")
    assert codes(result) == ["missing_words"] * bool(missing)
    named = [re.findall("\u201c(.+?)\u201d", each.message) for each in result.advisories]
    assert named == [missing] * bool(missing)


def test_the_required_words_alone_are_no_answer(scorer):
    texts = ["cat look", "The cat looks."]
    bare, sentence = scorer.score(CAT, texts, question="Use these two words: cat / look")
    assert (codes(bare), codes(sentence)) == (["keyword_list"], [])
