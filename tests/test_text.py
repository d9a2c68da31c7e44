import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pictomark.encoders.batching import length_sorted_batches
from pictomark.encoders.lexicon import PADDING, UNKNOWN
from pictomark.encoders.text import MAX_SENTENCE_WORDS, normalise, split_sentences, words_of

PIECES = [
    "The",
    "dog",
    "isn't",
    "boy's",
    " ",
    " ",
    ". ",
    "!",
    "\n",
    "\r\n\r\n",
    '"',
    "é",
    "😀",
    "男",
]
texts = st.text() | st.lists(st.sampled_from(PIECES), max_size=200).map("".join)


@given(texts)
def test_sentences_are_ordered_and_hold_their_words(text):
    end = 0
    for sentence in split_sentences(text):
        assert end <= sentence.start <= sentence.spans(text)[0][0]
        assert sentence.spans(text)[-1][1] <= sentence.end <= len(text)
        assert 0 < len(sentence.words) == len(sentence.spans(text)) <= MAX_SENTENCE_WORDS
        end = sentence.end


@given(texts)
def test_no_letter_is_left_out(text):
    spans = [span for sentence in split_sentences(text) for span in sentence.spans(text)]
    covered = {place for start, end in spans for place in range(start, end)}
    assert {place for place, letter in enumerate(text) if letter.isalnum()} <= covered


@given(texts | st.text("aAtT1s ,'-.!?_`\n"))
def test_the_shortcuts_for_plain_text_change_nothing(text):
    with pytest.MonkeyPatch.context() as patch:
        for shortcut in "_PLAIN", "_ONE_SENTENCE":
            patch.setattr(f"pictomark.encoders.text.{shortcut}", re.compile("(?!)"))
        the_long_way = split_sentences(text)
    assert split_sentences(text) == the_long_way


@given(st.text("aÉßİﬁ한ǆ\u0301\u0316\u0327\u0345\u00ad\uff9e", min_size=1))
def test_accents_are_dropped_as_if_the_word_were_decomposed_whole(word):
    whole = unicodedata.normalize("NFKD", word).casefold()
    assert normalise(word) == "".join(
        letter for letter in whole if unicodedata.category(letter) not in ("Mn", "Cf")
    )


def test_offsets_count_code_points():
    text = "  😀 A café.\r\nhe is happy!  "
    assert [text[each.start : each.end] for each in split_sentences(text)] == [
        "😀 A café.",
        "he is happy!",
    ]


def test_a_run_on_sentence_is_read_whole_in_equal_parts():
    assert [len(each.words) for each in split_sentences("dog " * 100)] == [34, 34, 32]


@pytest.mark.parametrize(
    "typed",
    ["The BOY'S café isn't", "the boy\u2019s cafe\u0301 isn`t", "\uff54he b\u00adoy's CAFE isn't"],
)
def test_ways_of_typing_a_word_read_alike(typed):
    assert words_of(typed) == ["the", "boy", "'s", "cafe", "isn't"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("plai dogg gardin", "play dog garden"),
        ("bicylce womann ancing", "bicycle woman dancing"),
        ("elefant pitza dansing", "elephant pizza dancing"),
        ("dont siting waring", "don't sitting wearing"),
        ("theboy isdancing", "the boy is dancing"),
    ],
)
def test_misspelt_words_are_read_as_the_likeliest_listed_ones(scorer, written, meant):
    lexicon = scorer.model.lexicon
    assert lexicon.respelt(written.split()) == meant.split()
    assert lexicon.ids(written.split())[-1] == lexicon.index[meant.split()[-1]]


def test_a_word_unlike_any_listed_one_stays_unknown(scorer):
    lexicon, words = scorer.model.lexicon, ["xqzwk", "男孩", "918273", "paella"]
    assert (lexicon.ids(words), lexicon.respelt(words)) == ([UNKNOWN] * 4, words)


@given(st.lists(st.lists(st.integers(1, 99), min_size=1, max_size=12)), st.integers(12, 60))
def test_batches_hold_each_sentence_once_within_the_budget(sentences, budget):
    seen = []
    for places, ids in length_sorted_batches(sentences, budget):
        assert ids.numel() <= budget
        assert [row[row != PADDING].tolist() for row in ids] == [sentences[at] for at in places]
        seen += places
    assert sorted(seen) == list(range(len(sentences)))
    assert [len(sentences[at]) for at in seen] == sorted(map(len, sentences))
