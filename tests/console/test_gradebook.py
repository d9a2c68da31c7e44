"""The gradebook's page, and the grades that the console exports."""

from pictomark.accounts.people import Role
from pictomark.exams import gradebook
from tests.console.visitors import Visitor
from tests.queueing import DOUBTFUL, OFF_TOPIC, PICTURES, entry

PAGE = "/exams/1/gradebook"


def statuses(shown):
    rows = shown.html.select("#candidates tbody tr")
    return {row.th.text: row("td")[-1].text for row in rows}


def graded(examiner):
    lines = examiner.get("/exams/1/export/moodle.csv").data.decode().splitlines()[1:]
    return dict(line.split(",") for line in lines)


def test_a_mark_counts_once_it_is_scored_and_out_of_doubt(site):
    desk, examiner = site.desk, Visitor.signed_in(site, role=Role.EXAMINER)
    desk.score([entry("1", DOUBTFUL, candidate="<b>"), entry("2", OFF_TOPIC, candidate="off")])
    desk.score([entry("3", OFF_TOPIC, candidate="again"), entry("4")])
    desk.submit([entry("5", candidate="again")])
    pending = "Incomplete: 1 pending"
    shown = examiner.get(PAGE)
    assert statuses(shown) == {"<b>": pending, "again": pending, "off": "Complete"}
    assert "no candidate_id" in shown.text
    assert graded(examiner) == {"off": "0.00"}
    for link in shown.html.select("#candidates td a"):
        examiner.get(link["href"])
    theirs = [examiner.get(link["href"]) for link in shown.html.select("#candidates th a")]
    assert {each.html.h1.text for each in theirs} == {f"Candidate {n}" for n in statuses(shown)}

    examiner.decide(examiner.get("/exams/1/review/next"), "on_topic", mark="4")
    desk.loop.work()
    assert set(statuses(examiner.get(PAGE)).values()) == {"Complete"}
    assert (len(grades := graded(examiner)), grades["<b>"]) == (3, "80.00")
    Visitor.signed_in(site, "Examiner B", organisation="other").get(PAGE, 404)


def test_a_large_exam_comes_in_pages_and_says_that_its_summary_is_of_a_part(site, monkeypatch):
    monkeypatch.setattr(gradebook, "CANDIDATES_IN_A_PAGE", 2)
    monkeypatch.setattr(gradebook, "MOST_SUMMARISED", 5)
    site.desk.score([entry(n + p, prompt=p, candidate=n) for p in PICTURES for n in "edcba"])
    site.desk.score([entry("1", candidate="b2"), entry("2", candidate="c")], "other")
    examiner = Visitor.signed_in(site)
    pages = [examiner.get(PAGE)]
    while onward := pages[-1].html.find(rel="next"):
        pages.append(examiner.get(onward["href"]))
    assert ["".join(statuses(each)) for each in pages] == ["ab", "cd", "e"]
    assert "best of" not in pages[1].text
    assert "summary covers 4 responses only" in pages[0].text
    assert list(statuses(examiner.get(f"{PAGE}?start=d%00"))) == ["d", "e"]
    assert "No candidate id comes after" in examiner.get(f"{PAGE}?start=z").text


def test_a_large_exams_totals_are_out_of_what_most_of_all_its_candidates_had(site, monkeypatch):
    monkeypatch.setattr(gradebook, "MOST_SUMMARISED", 3)
    answered = {"a": ["cat"], "b": ["cat"], **dict.fromkeys("cde", PICTURES)}
    site.desk.score([entry(n + p, prompt=p, candidate=n) for n in answered for p in answered[n]])
    shown = Visitor.signed_in(site).get(PAGE)
    assert statuses(shown)["a"] == "Incomplete: 1 missing"
    assert "5 of 10 so far" in shown.html.select_one("#candidates tbody tr").text
