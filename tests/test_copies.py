import csv
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.copies import TEMPLATE, read_scripts, reworded, share_found
from pictomark import Decision
from pictomark.copies.neighbours import BLOCK
from pictomark.copies.passages import shared_spans, shingles_of
from pictomark.copies.search import Script, find_copies
from pictomark.scoring.advisories.copying import with_finding, without_finding
from tests.support import result_with

WORDS = [f"w{number}" for number in range(5_000)]


def essay(seed, length=80):
    return " ".join(random.Random(seed).choices(WORDS, k=length))


def found(*rows, question=""):
    """Each row has a candidate, a prompt and a text. Gives labels and matches, by row."""
    scripts = [Script(key, *row, question) for key, row in enumerate(rows)]
    return {f.key: (f.label, [m.other for m in f.matches]) for f in find_copies(scripts)}


def test_a_copy_and_its_source_are_both_found():
    copy = reworded(essay(1), 0.1, WORDS, random.Random(0)).upper().replace(" ", ", ")
    rows = ("a", "p", essay(1)), ("b", "p", essay(2)), ("c", "p", f"{essay(3)} {copy}")
    assert found(*rows) == {0: ("1-copy", [2]), 2: ("1-copy", [0])}


def test_a_candidates_own_attempts_are_no_copies_and_hide_none():
    own = [("a", prompt, essay(1)) for prompt in "pq" * 10]
    assert found(*own) == {}
    with_another = found(*own, ("b", "p", essay(1)))
    assert with_another == {**dict.fromkeys(range(20), ("1-copy", [20])), 20: ("1-copy", [0])}


def test_short_answers_and_the_questions_words_never_count():
    assert found(*[("", "p", essay(1, 24))] * 50, ("", "p", ""), ("", "p", "\ud800 " * 99)) == {}
    assert found(*[("", "p", "the boy is dancing " * 20)] * 3) == {}
    rows = [("", "p", f"{essay(1, 60)} {essay(seed, 30)}") for seed in (2, 3, 4)]
    assert len(found(*rows)) == 3
    assert found(*rows, question=f"Go on with this story: {essay(1, 60)}") == {}


def test_a_template_takes_three_candidates_and_less_text_under_different_pictures():
    def using(length, candidates, prompts):
        texts = [f"{essay(0, length)} {essay(seed)}" for seed in (1, 2, 3)]
        return [label for label, _ in found(*zip(candidates, prompts, texts, strict=True)).values()]

    assert using(28, "abc", "pqr") == using(40, "abc", "ppp") == ["1-template"] * 3
    assert using(28, "abc", "ppp") == using(40, "abb", "pqr") == using(12, "abc", "pqr") == []


def test_one_text_under_different_pictures_is_a_template():
    labels = [label for label, _ in found(*[("", each, essay(1)) for each in "pqr"]).values()]
    assert labels == ["1-template"] * 3


def test_a_crowd_of_copies_keeps_few_matches_and_hides_no_other_pair():
    crowd = [("", "p", essay(1, 30))] * (2 * BLOCK - 2)
    findings = found(("", "p", essay(2)), *crowd, ("", "p", essay(2)))
    assert findings.pop(0) == ("1-copy", [2 * BLOCK - 1])
    assert findings.pop(2 * BLOCK - 1) == ("1-copy", [0])
    assert len(findings) == len(crowd)
    assert {other for _, others in findings.values() for other in others} == {1, 2, 3}


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 3)), max_size=8))
def test_a_response_is_found_exactly_when_another_candidate_has_its_text(rows):
    findings = found(*[(candidate, "p", essay(seed)) for candidate, seed in rows])
    for key, (candidate, seed) in enumerate(rows):
        others = {at for at, row in enumerate(rows) if row[0] != candidate and row[1] == seed}
        matched = set(findings.get(key, ("", []))[1])
        assert matched <= others
        assert bool(matched) == bool(others)


def test_shared_passages_are_located_without_the_questions_words():
    question = "Describe what you can see."
    text = "Café time! A tall man, what you can see, holds a red umbrella. The end."
    other = shingles_of("A TALL MAN holds a red umbrella", question)
    spans = shared_spans(text, question, other)
    assert [text[start:end] for start, end in spans] == ["A tall man", "holds a red umbrella"]


@pytest.mark.parametrize("decision", Decision)
def test_a_finding_leads_to_review_and_leaves_the_mark(decision):
    plain = result_with(decision=decision)
    advised = with_finding(plain, "1-copy-template")
    assert [each.code for each in advised.advisories] == ["copied_response", "shared_template"]
    assert advised.decision == (Decision.REVIEW if decision is Decision.ON_TOPIC else decision)
    assert (advised.mark, advised.versions.copies) == (plain.mark, "1-copy-template")
    assert without_finding(advised) == result_with(decision=advised.decision)
    assert with_finding(plain, "") == plain


def test_real_answers(sails):
    charts, short = read_scripts(sails.parent, "charts"), read_scripts(sails.parent, "sails")
    assert len(list(find_copies(charts))) <= 0.03 * len(charts)
    assert len(list(find_copies(short))) <= 0.002 * len(short)
    rng, words = random.Random(1), charts[0].text.split()
    copies = [each._replace(text=reworded(each.text, 0.1, words, rng)) for each in charts[::4]]
    assert share_found(charts, copies, "copy") >= 0.95
    framed = [each._replace(text=TEMPLATE.format(each.text)) for each in charts[-10:]]
    assert share_found(charts[:-10], framed, "template") >= 0.9

    with (sails.parent / "tasks/responses.csv").open(encoding="utf-8") as stream:
        rain = [row for row in csv.DictReader(stream) if row["note"] == "copied x10"]
    findings = found(*[("", "rain", row["text"]) for row in rain], question=rain[0]["question"])
    assert [label for label, _ in findings.values()] == ["1-copy"] * 10
