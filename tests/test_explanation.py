"""The sentences that tell a candidate what a result means."""

import json
import re
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from pictomark import Decision
from pictomark.scoring.advisories.gaming import KEYWORD_LIST
from pictomark.scoring.advisories.language import BLANK, NOT_ENGLISH
from pictomark.scoring.explanation import explanation
from pictomark.scoring.prompts import Task
from pictomark.scoring.results import CoveredPoint, Override, SuspectWord
from tests.support import result_with

WAITS = "The mark is not final: an examiner needs to read the response."
STORY = result_with(
    task=Task.STORY,
    points_covered=[CoveredPoint("boy", 0, 3), CoveredPoint("kite", 4, 8)],
    points_missed=["tree", "ladder", "climb"],
    pictures_not_mentioned=[2, 3],
    suspect_words=[SuspectWord(9, 12, "cow", 0.9, ["dog", "puppy"])] * 2,
)


def overridden(result, decision, mark):
    override = Override("Examiner A", "Private.", "2026-01-05", "c", result.decision, result.mark)
    return replace(result, decision=decision, mark=mark, override=override)


def test_it_says_what_was_covered_and_missed_and_which_words_to_check():
    assert explanation(STORY) == [
        "The response is about the pictures.",
        "Key points covered: boy and kite.",
        "Key points not found: tree, ladder and climb.",
        "No sentence seems to be about pictures 2 or 3.",
        "Check the word “cow”: it may not match the picture. "
        "A better word may be “dog” or “puppy”.",
    ]


def test_no_point_is_both_covered_and_missed_and_no_picture_is_named_twice():
    covered = [CoveredPoint("picture 1", 0, 9), *STORY.points_covered]
    missed = ["picture 2", "boy", *STORY.points_missed, "picture 3"]
    story = replace(STORY, points_covered=covered, points_missed=missed)
    assert explanation(story) == explanation(STORY)


def test_a_result_without_key_points_claims_nothing_about_them():
    assert explanation(result_with()) == ["The response is about the picture."]


def test_it_says_what_was_not_checked():
    chart = result_with(task=Task.CHART, not_checked=["trends", "values"])
    assert explanation(chart) == [
        "The response is about the chart.",
        "The computer did not check whether the trends are right or whether the numbers are right.",
    ]


def test_it_says_why_a_response_waits():
    doubted = result_with(decision=Decision.REVIEW)
    assert explanation(doubted) == [WAITS, "The computer is not sure that it is about the picture."]
    assert explanation(replace(doubted, advisories=[KEYWORD_LIST])) == [WAITS, KEYWORD_LIST.message]


def test_only_a_blank_is_unscorable_without_waiting():
    blank = result_with(decision=Decision.UNSCORABLE, mark=None, advisories=[BLANK])
    assert explanation(blank) == [BLANK.message]
    assert "examiner" in explanation(replace(blank, advisories=[NOT_ENGLISH]))[0]


def test_after_an_override_only_what_accounts_for_the_mark_is_said():
    doubted = replace(STORY, decision=Decision.REVIEW, advisories=[KEYWORD_LIST])
    decided = "An examiner read the response and decided that it is about the pictures."
    assert explanation(overridden(doubted, Decision.ON_TOPIC, 5)) == [decided]
    kept = explanation(overridden(doubted, Decision.ON_TOPIC, doubted.mark))
    assert kept == [decided, *explanation(STORY)[1:4]]


@given(st.sampled_from(Decision), st.sampled_from(Task), st.integers(0, 100), st.booleans())
def test_it_stays_short_and_has_no_codes(decision, task, count, by_examiner):
    names = [f"w{number}" for number in range(count)]
    words = [SuspectWord(0, 1, name, 0.9, []) for name in names]
    result = replace(STORY, decision=decision, task=task, points_missed=names, suspect_words=words)
    said = " ".join(explanation(overridden(result, decision, 4) if by_examiner else result))
    assert 0 < len(said) < 800
    assert not re.search("[_%]|Examiner A|Private", said)


def test_it_is_given_out_but_not_stored():
    assert STORY.to_dict()["explanation"] == explanation(STORY)
    assert "explanation" not in json.loads(STORY.to_json())
