import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pictomark.calibration.cohort import PictureCohort
from pictomark.demo import PICTURES
from pictomark.encoders.pictures import Picture
from pictomark.encoders.text import split_sentences, words_of
from pictomark.scoring.advisories.required_words import required_words
from pictomark.scoring.cohort_support import terms_in
from pictomark.scoring.key_points.denial import denied_places
from pictomark.scoring.key_points.marks import mark_share
from pictomark.scoring.key_points.proposing import RubricMaker
from pictomark.scoring.key_points.questions import (
    Expected,
    expected_by,
    requests_in,
)
from pictomark.scoring.key_points.vocabulary import Vocabulary, WordKind
from pictomark.scoring.prompts import KeyPoint, PromptSettings, Task
from pictomark.train.key_point_vocabulary import build_vocabulary
from pictomark.train.wordnet import WordNet

WORDS = ("cat", "no", "fur", "eyes", "the", "\u00e9", ".", "green", "sits", "2007", "\n")
CHART_QUESTION = "The graph shows the number of overseas visitors to three areas from 1987 to 2007."
CHART_LINES = ["The coast", "The lakes", "Males", "www.example.com", "1987", "2007", *"12345"]


@pytest.fixture(scope="module")
def rubric(scorer):
    maker = RubricMaker(scorer.model)
    paths = [path for path in PICTURES.iterdir() if path.is_file()]

    def make(*names, task=Task.DESCRIBE, question="", lines=(), cohort=None, **settings):
        pictures = [Picture.read(next(p for p in paths if p.stem == name)) for name in names]
        views = scorer.model.encoder.views(pictures)
        return maker.rubric(task, PromptSettings(**settings), question, views, lines, cohort)

    return make


@pytest.fixture(scope="module")
def cat(rubric):
    return rubric("cat")


def cover(rubric, text, relevance=0.95, **more):
    sentences = split_sentences(text)
    return rubric.cover(text, sentences, [relevance] * len(sentences), **more)


def named(points):
    return [point.name for point in points]


def test_a_description_earns_more_than_a_bare_name(cat):
    text = "A striped kitten is looking at us. It has green eyes, brown fur and long whiskers."
    whole, bare = cover(cat, text), cover(cat, "A cat.")
    assert 0 < bare.earned < 0.21 < 0.4 < whole.earned
    assert {each.name: text[each.start : each.end] for each in whole.covered}["cat"] == "kitten"
    assert named(cover(cat, "A lorry.").missed) == named(cat.key_points())


@pytest.mark.parametrize("text", ["Two cats.", "A kitten.", "A kiten.", "No dog but a cat."])
def test_forms_synonyms_and_slips_cover_a_point(cat, text):
    assert "cat" in named(cover(cat, text).covered)


def test_denied_flagged_and_stray_words_cover_nothing(cat):
    assert not cover(cat, "There is no cat.").covered
    assert not cover(cat, "A cat.", flagged={2}).covered
    assert not cover(cat, "Taxes on cat owners should rise.", relevance=0.01).covered


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("There are no horses and nobody is riding", ["horses", "riding"]),
        ("A boy with no shirt jumps on the bed", ["shirt"]),
        ("He isn't riding a horse on the beach", ["riding", "horse"]),
        ("Not only dogs but cats", []),
        ("No, he is dancing", []),
    ],
)
def test_a_denial_reaches_only_its_own_words(text, denied):
    words = words_of(text)
    assert [words[at] for at in sorted(denied_places(words))] == denied


@given(st.lists(st.sampled_from(WORDS), max_size=20))
def test_shares_add_up_and_repetition_earns_nothing(cat, words):
    text = f"Look, {' '.join(words)} there."
    once, thrice = cover(cat, text), cover(cat, f"{text} {text} {text} It is a very nice picture.")
    assert 0 <= once.earned <= 1
    assert sum(each.share for each in once.covered) == pytest.approx(once.earned)
    assert thrice.earned == pytest.approx(once.earned)
    assert all(0 <= each.start < each.end <= len(text) for each in once.covered)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("", Expected.DESCRIPTION),
        ("Describe the picture. What are they doing?", Expected.DESCRIPTION),
        ("What can you see?", Expected.DESCRIPTION),
        ("What is the boy doing?", Expected.ACTION),
        ("What is happening?", Expected.SENTENCE),
        ("Describe the picture in ONE sentence.", Expected.SENTENCE),
        ("Where is the cat?", Expected.FACT),
    ],
)
def test_the_question_sets_how_much_is_expected(question, expected):
    assert expected_by(question) is expected


def test_a_short_question_is_answered_in_full_by_a_word(rubric):
    doing = rubric("cat", question="What is the cat doing?")
    assert cover(doing, "Staring.").earned == 1
    assert cover(doing, "The cat is doing.").earned == 0
    assert cover(doing, "Skiing.", relevance=0.3).earned == 0
    assert cover(rubric("cat", question="What animal is this?"), "A cat.").earned == 1
    assert cover(rubric("cat", question="What colour are its eyes?"), "Green.").earned == 1


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Write ONE sentence. Use these two words: baby / hold", ["baby", "hold"]),
        ('Write one sentence using the words "bag" and "walk".', ["bag", "walk"]),
        ("cap / next to. Use both words in one sentence.", ["cap", "next to"]),
        ("You must include: climb, rope", ["climb", "rope"]),
        ("Use 35 words or more. Write about Lily's day and Tom's dog.", []),
        ("Use your own words: say what the people in the picture are doing.", []),
    ],
)
def test_required_words_are_read_from_the_question(question, words):
    assert list(required_words(question)) == words


def test_required_words_are_points_but_no_answer_by_themselves(rubric):
    asked = rubric("cat", question="Write one sentence. Use these two words: eye / stare")
    assert cover(asked, "The cat stares with its eyes.").earned == 1
    assert "\u201ceye\u201d" in named(cover(asked, "The cat stares.").missed)
    assert cover(asked, "eye stare").earned == 0


def test_each_picture_has_an_equal_share_and_the_question_its_own(rubric):
    question = "Compare the photos. Which do you prefer, and why?"
    assert requests_in(question) == ["a preference", "a reason", "a comparison"]
    both = rubric("cat", "coffee", task=Task.COMPARE, question=question)
    first = "A striped cat has green eyes, whiskers and fur."
    second = "A cup of coffee is on a saucer, with a spoon."
    one = cover(both, first, panels=[[1]])
    assert one.earned == pytest.approx(cover(both, second, panels=[[2]]).earned)
    assert ("picture 2", 2) in one.missed
    ending = "I prefer the second, because it is warmer than the first."
    assert cover(both, f"{first} {second} {ending}", panels=[[1], [2], []]).earned == pytest.approx(
        1
    )
    assert cover(both, ending).earned == 0


def test_a_tale_needs_more_than_one_sentence_stuck_on(rubric):
    creative = rubric("cat", task=Task.CREATIVE, question="Write a story suggested by this.")
    stuck_on = cover(creative, "A cat has whiskers and fur. I lost my wallet. I ran to the bank.")
    linked = cover(creative, "Our cat ran away. I missed his eyes. Then I found a kitten.")
    assert 0 < stuck_on.earned < 0.5 < linked.earned


def test_a_chart_has_its_labels_and_a_copied_question_earns_nothing(rubric):
    chart = rubric("cat", task=Task.CHART, question=CHART_QUESTION, lines=CHART_LINES)
    assert named(chart.key_points()) == [
        *("the subject", "the years", "The coast", "The lakes", "Males"),
        *("an overview", "comparisons", "figures", "changes over time"),
    ]
    assert cover(chart, CHART_QUESTION).earned == 0
    assert cover(chart, "Overall, it rose from 10 to 20, more than before.").earned == 0
    found = cover(chart, "Overall, more men went to the lake, which rose to 75 in 2007.")
    assert named(found.missed)[:2] == ["the subject", "more of the years"]
    assert "The coast" not in named(found.missed)  # It has enough of the labels.


def test_a_label_that_the_whole_cohort_ignores_is_not_expected(rubric, scorer):
    said = sorted(terms_in(["coast", "lakes"], scorer.model.lexicon))
    cohort = PictureCohort(
        picture="",
        answers=10,
        references=np.eye(10),
        terms=np.array(said),
        users=np.full(2, 10),
        commonness=np.full(2, 0.01),
    )
    chart = rubric(
        "cat", task=Task.CHART, question=CHART_QUESTION, lines=CHART_LINES, cohort=cohort
    )
    assert {"The coast", "The lakes", "Males"} - set(named(chart.key_points())) == {"Males"}
    assert "males" in named(cover(chart, "Many males went to the coast.").covered)


@pytest.mark.parametrize(
    ("shown", "is_process"),
    [
        ("how people travelled to work", False),
        ("how much oil was produced", False),
        ("how tea is made", True),
        ("how a pump works", True),
    ],
)
def test_only_a_process_is_asked_for_its_stages(rubric, shown, is_process):
    lines = [*CHART_LINES, "Workers ("]
    chart = rubric("cat", task=Task.CHART, question=f"It shows {shown}.", lines=lines)
    names = named(chart.key_points())
    assert ("the order of the stages" in names) is is_process
    assert "Workers" in names


def test_examiners_points_replace_ours_and_keep_their_weights(rubric):
    points = (
        KeyPoint(name="a man riding a bicycle", also=("cyclist",), weight=3),
        KeyPoint(name="no helmet"),
        KeyPoint(name="a reason"),
    )
    own = rubric("cat", key_points=points)
    assert own.key_points() == list(points)
    assert cover(own, "A cat. A man. A helmet.").earned == 0
    assert cover(own, "The guy rode his bike.").earned == pytest.approx(0.6)
    assert cover(own, "A cyclist goes without a helmet because it is hot.").earned == 1


def test_proposed_points_can_be_handed_back_as_examiners_own(rubric):
    proposed = rubric("cat", "coffee", task=Task.COMPARE).key_points()
    kept = rubric("cat", "coffee", task=Task.COMPARE, key_points=tuple(proposed))
    assert kept.key_points() == proposed
    found = cover(kept, "Both show a cat.", panels=[[1]])
    assert set(named(found.covered)) == {"picture 1", "cat", "a comparison"}


def test_model_answers_add_what_they_say(rubric, cat):
    answer = "A hungry cat with green eyes is begging for its breakfast."
    taught = rubric("cat", model_answers=(answer,))
    assert cover(taught, answer).earned == pytest.approx(1)
    assert cover(cat, answer).earned < 0.6


def test_looking_at_something_is_staring_and_looking_nice_is_not(cat):
    assert "staring" in named(cover(cat, "A cat is looking at the camera.").covered)
    assert "staring" in named(cover(cat, "A cat looks nice.").missed)


def test_a_doubtful_point_earns_its_weight_but_is_never_missed(cat):
    assert "bed" not in named(cover(cat, "A cat.").missed) + named(cat.key_points())
    assert cover(cat, "A cat is on a bed.").earned == pytest.approx(2 * cover(cat, "A cat.").earned)


@pytest.mark.parametrize("said", ["The cat is lying down.", "He has green eyes."])
def test_an_introduction_and_an_opinion_make_no_template_of_a_short_description(scorer, said):
    framed = f"I am going to describe this picture. {said} I like this picture because it is nice."
    alone, result = scorer.score(PICTURES / "cat.jpg", [said, framed])
    assert (result.decision, result.advisories, result.mark) == ("on_topic", [], alone.mark)


def test_wrong_words_cost_and_gaming_is_capped():
    assert mark_share(1, 0, ["too_short"]) == 1
    assert mark_share(1, 1, []) == pytest.approx(0.9)
    assert mark_share(1, 9, []) == pytest.approx(0.7)
    assert mark_share(0.1, 2, []) == 0
    assert mark_share(1, 0, ["keyword_list"]) == 0.4
    assert mark_share(0.3, 0, ["repeated_text"]) < mark_share(0.3, 1, [])


def test_a_vocabulary_is_built_from_captions_and_wordnet(tmp_path):
    files = {
        "data.noun": "1 05 n 01 dog 0 000 | a\n2 05 n 01 poodle 0 001 @ 1 n 0000 | b\n",
        "index.noun": "dog n 1 0 1 0 1\npoodle n 1 1 @ 1 0 2\n",
    }
    for name in (
        f"{kind}.{part}" for kind in ("data", "index") for part in ("noun", "verb", "adj")
    ):
        (tmp_path / name).write_text(files.get(name, ""))
    captions = [("a", "dog", "is", "running"), ("a", "poodle", "ran")] * 8
    build_vocabulary(captions, WordNet(tmp_path), torch.eye(2)).save(tmp_path)
    built = Vocabulary.load(tmp_path)
    kinds = {each.word: each.kind for each in built.picture_words}
    assert kinds == {"dog": WordKind.ANIMAL, "poodle": WordKind.ANIMAL, "running": WordKind.ACTION}
    assert built.stem("ran") == built.stem("running")
    assert built.stem("poodle") in built.stand_ins["dog"]
    assert built.stem("poodle") not in built.synonyms("dog")
