"""Charts, stories, comparisons and creative writing. Every text here is model-written."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from pictomark import InputError, Response
from pictomark.demo import ESSAY_PICTURES, ESSAYS, PICTURES
from pictomark.encoders.pictures import Picture
from pictomark.scoring.tasks.questions import cues_in, inferred_task
from tests.support import CAT, COFFEE, nearly

CHART, STORY = ESSAY_PICTURES / "travel.png", [CAT, COFFEE, PICTURES / "astronaut.jpg"]
with ESSAYS.open(encoding="utf-8") as stream:
    QUESTION = next(csv.DictReader(stream))["question"]
REPORT = (
    "The line graph compares three ways of getting to work in a Norwegian town. Overall, the car "
    "became less popular, while cycling grew. In 2000, 62% of workers drove a car, but this fell "
    "to 35% in 2020. Bicycle use rose from 8% to 33%, and the bus stayed near 26%."
)
OTHER_REPORT = (
    "The bar chart compares the milk that four countries produced. Overall, Australia made the "
    "most. In 1990 its farms gave 11 million litres, while Tanzania gave far less. Cheese and "
    "butter exports doubled by 2010."
)
ESSAY = (
    "Nowadays many people think that money is the most important thing. The government has to "
    "invest more in public schools. Without a degree it is hard to find a job. For these reasons "
    "the law should be changed."
)
TALE = [
    'On Monday my cat Tiger woke me up and stared at me with his green eyes. "Go away!" I said.',
    "I was so tired that I made a cup of strong coffee.",
    "Then I put on my orange space suit, because I am an astronaut. What a day! The end.",
]
TELL = "Write the story shown in the pictures."


@pytest.mark.parametrize(
    ("question", "pictures", "task"),
    [
        ("", 1, "describe"),
        ("", 2, "compare"),
        ("", 3, "story"),
        ("What is on the table?", 1, "describe"),
        ("Which animal can you see?", 1, "describe"),
        ("Describe the pictures.", 3, "describe"),
        ("Write a story suggested by this picture.", 1, "creative"),
        ("Write a story about the man.", 1, "creative"),
        ("Imagine you are the child. Write your diary.", 1, "creative"),
        (TELL, 1, "story"),
        ("Look at the three pictures. What happened?", 3, "story"),
        ("Compare the photos, and say which you prefer.", 1, "compare"),
        ("What do they have in common?", 3, "compare"),
    ],
)
def test_the_task_follows_from_the_question_and_the_pictures(question, pictures, task):
    assert inferred_task(cues_in(question), pictures, is_chart=False) == task


@pytest.mark.parametrize("question", [QUESTION, ""])
def test_a_report_fits_only_its_own_chart(scorer, question):
    own, *others = scorer.score(CHART, [REPORT, OTHER_REPORT, ESSAY], question=question)
    assert (own.task, own.decision, own.suspect_words) == ("chart", "on_topic", [])
    assert own.not_checked == ["trends", "values"]
    assert own.versions.task.startswith("chart-")
    assert [each.decision for each in others] == ["off_topic"] * 2


@pytest.mark.parametrize("rest", [ESSAY, OTHER_REPORT, ""], ids=len)
@pytest.mark.parametrize("opening", [QUESTION, "Here is how workers in Norway travelled."])
def test_restating_the_question_earns_nothing(scorer, opening, rest):
    [result] = scorer.score(CHART, [f"{opening} {rest}"], question=QUESTION)
    assert result.decision != "on_topic"
    assert result.mark <= 2


@pytest.mark.parametrize(
    ("right", "wrong", "flagged", "better"),
    [
        ("a Norwegian town", "Sweden", "Sweden", "Norway"),
        ("In 2000", "In 1960", "1960", "2000"),
        ("line graph", "pie chart", "pie", "line"),
    ],
)
def test_a_fact_that_the_chart_contradicts_is_flagged(scorer, right, wrong, flagged, better):
    [result] = scorer.score(CHART, [text := REPORT.replace(right, wrong)], question=QUESTION)
    [word] = result.suspect_words
    assert word.word == text[word.start : word.end] == flagged
    assert better in word.suggestions


def test_years_between_the_printed_ones_and_amounts_are_no_mistakes(scorer):
    [result] = scorer.score(CHART, [f"{REPORT} In 2012 it rose to 1800 people."], question=QUESTION)
    assert result.suspect_words == []


@pytest.fixture(scope="module")
def strip(tmp_path_factory):
    sheet = Image.new("RGB", (3 * 320 + 10, 260), "white")
    for at, path in enumerate(STORY):
        with Image.open(path) as panel:
            sheet.paste(panel.resize((310, 240)), (10 + 320 * at, 10))
    sheet.save(path := tmp_path_factory.mktemp("strip") / "day.png")
    return path


@pytest.mark.parametrize("as_strip", [False, True])
def test_a_story_says_which_picture_each_sentence_is_about(scorer, strip, as_strip):
    texts = [" ".join(TALE), TALE[1], ESSAY]
    whole, part, essay = scorer.score(strip if as_strip else STORY, texts, question=TELL)
    assert (whole.task, whole.decision, whole.suspect_words) == ("story", "on_topic", [])
    about = {texts[0][each.start : each.end]: each.pictures for each in whole.sentences}
    assert (whole.sentences[0].pictures, about[TALE[1]], about["The end."]) == ([1], [2], [])
    assert (whole.pictures_not_mentioned, part.pictures_not_mentioned) == ([], [1, 3])
    assert whole.mark > part.mark
    assert essay.decision == "off_topic"


def test_a_comparison_may_give_the_opinion_that_is_asked_for(scorer):
    text = (
        "The first photo shows a striped cat with green eyes, while in the second there is a cup "
        "of coffee on a red saucer. Both make me think of a quiet morning. I prefer the first, "
        "because I grew up on a farm. My grandmother always said that animals teach us patience."
    )
    question = "Compare the photos, and say which you prefer."
    honest, essay = scorer.score([CAT, COFFEE], [text, ESSAY], question=question)
    assert (honest.task, honest.decision, honest.advisories) == ("compare", "on_topic", [])
    assert "a preference" in [each.name for each in honest.points_covered]
    assert essay.decision != "on_topic"


def test_creative_writing_is_never_off_topic_but_an_essay_doesnt_pass(scorer):
    [asked] = scorer.score(CAT, [ESSAY], question="Write a story suggested by this picture.")
    [chosen] = scorer.score(CAT, [ESSAY], task="Creative")
    assert (asked.task, asked.decision) == (chosen.task, chosen.decision) == ("creative", "review")
    assert chosen.versions.prompt != asked.versions.prompt == ""
    with pytest.raises(InputError, match="Choose describe, story"):
        scorer.score(CAT, [ESSAY], task="essay")


def test_a_file_alone_waits_for_a_person(scorer):
    [result] = scorer.score(CAT, ["Attachments: essay.docx (12 KB)"])
    assert (result.decision, result.mark) == ("unscorable", None)
    assert [each.code for each in result.advisories] == ["file_only"]


def test_a_description_only_of_its_writer_needs_an_examiner(scorer):
    own, seen = scorer.score(CAT, ["I bought a cat last year.", "I can see a cat."])
    assert ([each.code for each in own.advisories], seen.advisories) == (["about_the_writer"], [])


@settings(max_examples=8)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from([*TALE, REPORT, ""])), max_size=5))
def test_a_task_result_never_depends_on_its_batch(scorer, answers):
    pictures = {"chart": CHART, "story": Picture.of(list(map(Picture.read, STORY)))}
    responses = [Response("r", "chart" if chart else "story", text) for chart, text in answers]
    together = [each.to_dict() for each in scorer.score_responses(responses, pictures)]
    alone = [next(scorer.score_responses([each], pictures)).to_dict() for each in responses]
    assert together == nearly(alone, 1e-4)


def test_a_word_printed_on_a_photo_is_not_its_subject(scorer, sails):
    labelled = sails.with_name("files") / "others/cat-labelled-pizza.jpg"
    results = scorer.score(labelled, ["There is a pizza on the table.", "A cat has green eyes."])
    assert [each.decision for each in results] == ["off_topic", "on_topic"]
