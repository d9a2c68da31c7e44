"""What the LMS is given to show, and what a course author is given to paste."""

import json
import re
from pathlib import Path

from defusedxml.ElementTree import fromstring
from hypothesis import given
from hypothesis import strategies as st

from pictomark.calibration.decisions import Decision
from pictomark.scoring.results import Advisory, CoveredPoint, SentenceScore, SuspectWord
from pictomark.server.edx.feedback import feedback
from pictomark.server.edx.items import Item
from tests.support import outcome, result_with

AWKWARD = "<script>", "</li>", "&nbsp;", "]]>", "<!--", "\v", "\0", "\ud800", "\uffff", "\r", '"'
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=8).map("".join)


def doubting(text, decision=Decision.REVIEW):
    """A result that quotes the text wherever a result can."""
    result = result_with(
        decision=decision,
        advisories=[Advisory("any", text)],
        suspect_words=[SuspectWord(0, len(text), text, 0.9, [text, "cat"])],
        points_covered=[CoveredPoint(text, 1, 4)],
        sentences=[SentenceScore(start, len(text), 0) for start in (0, 1)],
    )
    return outcome(result, text)


@given(texts, st.sampled_from(Decision), st.floats(0, 1))
def test_feedback_is_always_well_formed_and_holds_no_markup_but_ours(text, decision, share):
    root = fromstring(feedback(doubting(text, decision), share).encode())
    assert {each.tag for each in root.iter()} == {"div", "p", "strong", "ul", "li"}
    assert not any(each.attrib for each in root.iter())
    assert root.findall("p")[1].text


def test_a_learners_markup_is_shown_as_they_typed_it():
    root = fromstring(feedback(doubting("<b>Tom & I</b>"), 1))
    assert "This may not be about the picture: “<b>Tom & I</b>”" in root.itertext()


def test_key_points_are_shown_in_the_answer_and_no_examiner_is_promised():
    points = {"points_covered": [CoveredPoint("cat", 2, 8)], "points_missed": ["fur"]}
    said = feedback(outcome(result_with(decision=Decision.REVIEW, **points), "A kitten."), 0.5)
    assert "<li>Key points not found: fur.</li>" in said
    assert "<p>A <strong>kitten</strong>.</p>" in said
    assert "examiner" not in said


def test_the_documented_problem_names_a_prompt():
    page = (Path(__file__).parents[2] / "docs/edx.md").read_text()
    problem = fromstring(re.search("```xml\n(.*?)```", page, re.DOTALL)[1])
    body = {
        "grader_payload": problem.findtext("coderesponse/codeparam/grader_payload"),
        "student_response": "A cat.",
        "student_info": json.dumps({"anonymous_student_id": "anon-1"}),
    }
    entry = Item(1, "", json.dumps(body), has_files=False).entry("https://lms.example.org")
    assert entry.response.prompt_id == "cat"
