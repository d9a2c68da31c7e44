"""Which attempt counts, what a total holds, and the files that carry them."""

from collections import defaultdict

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from pictomark import Decision, Response
from pictomark.calibration.scale import Scale
from pictomark.entries import Entry, Outcome
from pictomark.errors import InputError
from pictomark.formats.gradebook import attempts
from pictomark.formats.gradebook.book import ExamGradebook
from pictomark.formats.gradebook.wording import status
from pictomark.formats.result_files import write_results
from pictomark.scoring.advisories.language import BLANK, NOT_ENGLISH
from pictomark.scoring.results import Override, Versions
from tests.file_support import EXPORTS, csv_rows, read
from tests.support import result_with
from tests.test_result_files import sheets

REVIEW = {"decision": Decision.REVIEW}
NO_WORDS = {"decision": Decision.UNSCORABLE, "advisories": [BLANK]}
FOREIGN = {"decision": Decision.UNSCORABLE, "advisories": [NOT_ENGLISH]}


def answer(candidate, prompt_id, mark, columns=None, **changes):
    name = f"{prompt_id}-{mark}"
    result = result_with(response_id=name, prompt_id=prompt_id, mark=mark, **changes)
    return Outcome(Entry(Response(name, prompt_id, "Text."), candidate, columns or {}), result)


def empty_book(waiting=(), title="Spring", **scale):
    return ExamGradebook(title, lambda _: Scale(**scale), lambda: waiting)


def rows_of(outcomes, book=None):
    book = book or empty_book()
    list(book.recording(outcomes))
    return {row.candidate: row for row in book.rows()}


CLASS = [
    answer("a@example.org", "q1", 5, {"First name": "Learner", "Last name": "<A>"}),
    answer("a@example.org", "q2", 5),
    answer("a@example.org", "q1", 2, points_missed=["eyes"]),
    answer("b@example.org", "q1", 3, points_missed=["fur", "eyes"]),
    answer("b@example.org", "q2", 5, **REVIEW),
    answer("c@example.org", "q1", 3.5, points_missed=["fur"]),
    answer("c@example.org", "q2", None, **NO_WORDS),
    answer("", "q1", 0, decision=Decision.OFF_TOPIC, points_missed=["fur", "eyes"]),
]


def test_a_workbook_has_a_gradebook_and_a_summary_after_its_results(tmp_path):
    write_results(CLASS, tmp_path / "a.xlsx", book=empty_book())
    results, candidates, by_prompt, notes = sheets(tmp_path / "a.xlsx")
    assert len(results) == 1 + len(CLASS)
    assert ["For each prompt, a candidate's best attempt counts."] in notes
    assert candidates == [
        ["Candidate", "Name", "q1", "q2", "Total", "Out of", "Status", "Attempt that counts"],
        ["a@example.org", "Learner <A>", 5, 5, 10, 10, "Complete", "q1: q1-5 (best of 2)"],
        ["b@example.org", "", 3, "pending", 3, 10, "Incomplete: 1 pending", ""],
        ["c@example.org", "", 3.5, 0, 3.5, 10, "Complete", ""],
    ]
    assert by_prompt[1:] == [
        ["q1", 4, 2.88, 0, 1, 0, "fur (2 of 3); eyes (1 of 3)"],
        ["q2", 2, 2.5, 1, 0, 1, ""],
    ]


def test_a_pages_gradebook_links_each_mark_to_the_attempt_that_counts(tmp_path):
    write_results(CLASS, tmp_path / "a.html", book=empty_book())
    page = BeautifulSoup((tmp_path / "a.html").read_text("utf-8"), "html.parser")
    first, second, _ = page.select_one(".gradebook tbody")("tr")
    assert first.th.bdi.text == "Learner <A>"
    assert "Mark 5" in page.select_one(first.a["href"]).text
    assert [td.text for td in second("td")][1:] == [
        "pending",
        "3 of 10 so far",
        "Incomplete: 1 pending",
    ]
    assert "Provisional mark 5" in page.select_one(second("a")[1]["href"]).text


def test_moodle_gets_one_final_grade_for_each_learner_out_of_100(tmp_path):
    for _ in range(2):
        note = write_results(CLASS, tmp_path / "a.moodle.csv", book=empty_book())
    assert (tmp_path / "a.moodle.csv").read_bytes() == (
        b"Candidate,Spring (Pictomark)\r\na@example.org,100.00\r\nc@example.org,35.00\r\n"
    )
    assert "1 candidate(s) with a pending mark and 1 response(s) with no candidate_id" in note


def test_canvas_gets_its_own_ids_back_and_no_other_id_as_one(tmp_path):
    entries = read(EXPORTS / "canvas.csv").entries
    outcomes = [
        Outcome(entry, result_with(prompt_id="q", mark=mark))
        for entry, mark in zip(entries, (4, 1, 0, 5), strict=True)
    ]
    outcomes.append(answer("8b@example.org", "q", 2, {"Name": "Points\nPossible"}))
    write_results(outcomes, tmp_path / "a.canvas.csv", book=empty_book(title="Final Grade (2)"))
    assert csv_rows(tmp_path / "a.canvas.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Final grade (2) (Pictomark)"],
        ["Points Possible", "", "", "", "", "5.00"],
        ["Learner A", "007", "", "", "", "4.00"],
        ["Learner B", "8", "", "", "", "0.00"],
        ["Points possible", "", "8b@example.org", "8b@example.org", "", "2.00"],
        ["Learner C", "9", "", "", "", "5.00"],
    ]


@pytest.mark.parametrize("platform", ["moodle", "canvas"])
def test_the_best_mark_is_full_marks_whichever_way_the_scale_runs(tmp_path, platform):
    outcomes = [answer("a", "q", 1), answer("a", "q", 4), answer("b", "q", None, **NO_WORDS)]
    book = empty_book(lowest=1, highest=6, lowest_is_best=True)
    write_results(outcomes, path := tmp_path / f"a.{platform}.csv", book=book)
    assert [row[-1] for row in csv_rows(path)[-2:]] == ["100.00", "0.00"]


def test_a_grade_import_needs_candidates_and_replaces_no_other_file(tmp_path):
    with pytest.raises(InputError, match="none has a candidate_id"):
        write_results([answer("", "q", 5)], path := tmp_path / "a.moodle.csv", book=empty_book())
    with pytest.raises(InputError, match="whole exam"):
        write_results(CLASS, path)
    assert not list(tmp_path.glob("*.csv*"))
    path.write_text("Email address,Response 1\n")
    with pytest.raises(InputError, match="other than"):
        write_results(CLASS, path, book=empty_book())


def test_whatever_waits_makes_a_row_incomplete_and_is_never_a_zero():
    still_open = {"Status": "In progress"}
    outcomes = [
        answer("foreign", "q", None, **FOREIGN),
        answer("open", "q", None, still_open, **NO_WORDS),
        answer("finished", "q", None, still_open, **NO_WORDS),
        answer("finished", "q", 2),
        answer("again", "q", 2),
        answer("full", "q", 5),
    ]
    rows = rows_of(outcomes, empty_book(waiting=[("again", "q"), ("full", "q"), ("new", "q")]))
    assert {name: (row.total, row.share) for name, row in rows.items()} == {
        **dict.fromkeys(["foreign", "open", "again", "new"], (None, None)),
        "finished": (2, 0.4),
        "full": (5, 1),
    }


def test_a_total_is_out_of_as_many_questions_as_most_candidates_had():
    drawn = {"a": "12", "b": "34", "c": "15", "skipper": "2", "keen": "123"}
    rows = rows_of(answer(name, each, 5) for name, its in drawn.items() for each in its)
    totals = [(rows[name].total, rows[name].out_of) for name in ("b", "skipper", "keen")]
    assert totals == [(10, 10), (5, 10), (15, 15)]


def test_a_missing_response_is_no_zero_until_it_is_given_as_a_blank(tmp_path):
    outcomes = [answer("a", "q1", 5), answer("a", "q2", 5), answer("b", "q1", 4)]
    note = write_results(outcomes, path := tmp_path / "a.moodle.csv", book=empty_book())
    assert csv_rows(path)[1:] == [["a", "100.00"]]
    assert note == "It leaves out 1 candidate(s) with a missing response."
    assert status(rows_of(outcomes)["b"]) == "Incomplete: 1 missing"
    write_results([*outcomes, answer("b", "q2", None, **NO_WORDS)], path, book=empty_book())
    assert csv_rows(path)[2] == ["b", "40.00"]


def test_marks_on_an_earlier_scale_are_converted_before_they_are_added():
    scales = {"c": Scale(), "new": Scale(highest=20)}
    new = Versions("m", "new", "p", "s")
    verdict = Override("Examiner A", "It fits.", "2026-01-05", "c", Decision.REVIEW, 8)
    outcomes = [answer("a", "q1", 4, versions=new, override=verdict)]
    outcomes += [answer("a", "q2", 5), answer("a", "q3", 10, versions=new)]
    row = rows_of(outcomes, ExamGradebook("x", scales.get))["a"]
    assert (row.total, row.out_of) == (16 + 20 + 10, 60)


ANSWERS = st.tuples(
    st.sampled_from(["a", "b", "\ud800"]), st.sampled_from("12"), st.integers(0, 5), st.booleans()
)


@given(st.lists(ANSWERS, max_size=12))
def test_a_total_is_of_the_best_final_marks_in_any_order(answers):
    final, doubted = defaultdict(list), set()
    for candidate, prompt_id, mark, in_review in answers:
        if in_review:
            doubted.add((candidate, prompt_id))
        else:
            final[candidate, prompt_id].append(mark)
    pending = {each for each in doubted if 5 not in final[each]}
    outcomes = [answer(*each[:3], **(REVIEW if each[3] else {})) for each in answers]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(attempts, "SORTED_AT_ONCE", 3)
        rows = rows_of(outcomes)
    assert rows.keys() == {each[0] for each in answers}
    for name, row in rows.items():
        counted = [max(its) for key, its in final.items() if key[0] == name and key not in pending]
        assert row.total == (sum(counted) if counted else None)
        waits = any(candidate == name for candidate, _ in pending)
        assert (row.share is None) == (waits or 5 * len(counted) < row.out_of)
