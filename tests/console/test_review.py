"""Finding responses and giving verdicts, alone and beside a colleague."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from pictomark.accounts.people import Role
from pictomark.calibration.decisions import Decision
from pictomark.errors import ConflictError
from pictomark.exams.delivery.destinations import WEBHOOK, add_destination
from pictomark.exams.delivery.outbox import count_unsent
from pictomark.exams.erasure import belonging_to, erase_exam, erase_responses
from pictomark.exams.history import history
from pictomark.exams.overrides import override
from pictomark.exams.renaming import rename_response
from pictomark.exams.review.browsing import ALL, Selection
from pictomark.exams.review.verdicts import Verdict, give_verdict
from tests.console.visitors import Visitor
from tests.queueing import DOUBTFUL, OFF_TOPIC, answers, entry, one_of_each
from tests.serving import Site

NEXT = "/exams/1/review/next"
NAMES = ".scripts small > bdi:nth-child(2)"


def test_a_verdict_moves_on_reaches_the_outbox_and_can_be_undone(site):
    desk, examiner = site.desk, Visitor.signed_in(site, role=Role.EXAMINER)
    desk.score(one_of_each())
    add_destination(desk.database, "default", WEBHOOK, site.url, {})
    first = examiner.get(NEXT)
    assert (first.texts(".answer .suspect"), first.texts(".words b")) == (["dog"], ["cat"])
    assert "below 77.3% needs review" in first.text
    second = examiner.decide(first, "on_topic", mark="4", note="It could be a dog.")
    assert second.texts(".answer .astray") == [OFF_TOPIC]
    end = examiner.decide(second, "off_topic")
    assert "The review queue is empty" in end.text
    assert desk.decisions() == {"on": "on_topic", "doubt": "on_topic", "off": "off_topic"}
    said = history(desk.exam, "doubt")[-1]
    assert (said["by"], said["mark"], said["origin"]) == ("Examiner A", 4, "flagged")
    assert "not final" in first.text
    assert "not final" not in examiner.get("/exams/1/review/2").text
    with desk.database.reading() as connection:
        assert count_unsent(connection) == {"pending": 2}

    back = examiner.undo(examiner.undo(end))
    assert back.texts(".answer") == [DOUBTFUL]
    assert not any("override" in each for each in desk.records().values())
    assert "Nothing was undone" in examiner.undo(end, 409).text
    events = examiner.get("/exams/1/history/2").texts(".events h3")
    assert events[2:] == [
        "Verdict by Examiner A, from the review queue",
        "Undone by Examiner A",
    ]


def test_undo_goes_back_through_a_change_of_mind(embedded_site):
    desk, examiner = embedded_site.desk, Visitor.signed_in(embedded_site)
    desk.score([*one_of_each(), entry("blank", "")])
    end = examiner.decide(examiner.decide(examiner.get(NEXT), "on_topic"), "on_topic")
    assert "The review queue is empty" in end.text
    page = examiner.decide(examiner.get("/exams/1/review/3"), "unscorable")
    for expected in ["on_topic", "on_topic"], ["on_topic", "off_topic"], ["review", "off_topic"]:
        page = examiner.undo(page)
        assert [desk.decisions()[name] for name in ("doubt", "off")] == expected


def test_two_examiners_on_two_servers_never_overwrite_each_other_unknowingly(site):
    site.desk.score(one_of_each())
    with Site.running(site.desk) as other:
        a, b = Visitor.signed_in(site), Visitor.signed_in(other, "Examiner B")
        for_a, for_b = a.get(NEXT), b.get(NEXT)
        assert for_a.url != for_b.url
        same = b.get(for_a.url)
        assert "Examiner A may be reading this one too" in same.text
        a.decide(for_a, "on_topic", mark="3")
        refused = b.decide(same, "off_topic", 409, note="It is a cat.")
        assert "Examiner A gave a verdict" in refused.text
        assert refused.value("note") == "It is a cat."
        assert site.desk.decisions()["doubt"] == "on_topic"
        knowingly = b.decide(refused, "off_topic")
        assert site.desk.decisions()["doubt"] == "off_topic"
        b.undo(knowingly)
    record = site.desk.records()["doubt"]
    assert (record["decision"], record["mark"]) == ("on_topic", 3)
    assert record["override"]["examiner"] == "Examiner A"
    steps = [
        (each["event"], each["by"][-1], each.get("current"))
        for each in history(site.desk.exam, "doubt")[2:]
    ]
    assert steps == [("overridden", "A", True), ("overridden", "B", False), ("undone", "B", None)]


def test_the_form_shows_the_standing_verdict_and_a_withdrawal_can_be_undone(embedded_site):
    desk, examiner = embedded_site.desk, Visitor.signed_in(embedded_site)
    desk.score(one_of_each())
    examiner.decide(examiner.get(NEXT), "on_topic", mark="2,5")
    again = examiner.get("/exams/1/review/2")
    assert (again.value("mark"), again.value("note")) == ("2.5", "")
    assert again.html.select_one(".standing")["value"] == "on_topic"
    examiner.decide(again, "on_topic", note="A dog, nearly.")
    given = desk.records()["doubt"]
    assert (given["mark"], examiner.get(again.url).value("note")) == (2.5, "A dog, nearly.")
    assert Visitor.signed_in(embedded_site, "Examiner B").get(again.url).value("note") == ""

    withdrawn = examiner.decide(examiner.get(again.url), "withdraw")
    assert "override" not in desk.records()["doubt"]
    examiner.undo(withdrawn)
    assert desk.records()["doubt"] == given


def test_a_mark_that_contradicts_its_verdict_is_asked_about(embedded_site):
    desk, examiner = embedded_site.desk, Visitor.signed_in(embedded_site)
    desk.score(one_of_each())
    asked = examiner.decide(examiner.get(NEXT), "off_topic", 409, mark="5")
    assert "usually gets 0" in asked.text
    asked = examiner.decide(asked, "off_topic", 409, mark="4")
    assert desk.decisions()["doubt"] == "review"
    examiner.decide(examiner.decide(asked, "off_topic"), "off_topic", mark="0")
    assert [each["mark"] for each in desk.records().values()][1:] == [4, 0]
    left_over = examiner.decide(examiner.get("/exams/1/review/3"), "on_topic", 409)
    assert "was given for being off topic" in left_over.text


def test_whatever_waits_for_a_person_is_in_the_review_queue_until_it_has_a_mark(site):
    desk, examiner = site.desk, Visitor.signed_in(site)
    french = "Le chat regarde la caméra avec ses grands yeux verts et il est très content."
    desk.score([entry("french", french), entry("blank", " "), *one_of_each()[:2]])

    def waiting():
        shown = examiner.get("/exams/1/review")
        assert shown.texts("#to-review") == [f"{len(shown.texts(NAMES))} waiting"]
        return shown.texts(NAMES)

    assert waiting() == ["french", "doubt"]
    for number in 1, 2, 3:
        told = examiner.decide(examiner.get(f"/exams/1/review/{number}"), "unscorable").text
        assert ("That response stays in the review queue" in told) == (number != 2)
    override(desk.artifacts, desk.exam, "doubt", Decision.REVIEW, examiner="B", reason="Unsure.")
    assert waiting() == ["french", "on", "doubt"]
    examiner.decide(examiner.get(NEXT), "unscorable", mark="0")
    assert (waiting(), desk.records()["french"]["mark"]) == (["on", "doubt"], 0)


def test_of_simultaneous_verdicts_one_is_taken(site):
    desk, person = site.desk, Visitor.signed_in(site).person
    desk.score(one_of_each())
    given = desk.artifacts, Selection(desk.exam), person, 2, Verdict(Decision.ON_TOPIC)
    with ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(give_verdict, *given, seen="1.0") for _ in range(4)]
    assert sum(isinstance(each.exception(), ConflictError) for each in tries) == 3


def test_a_verdict_isnt_given_to_a_text_that_was_revised_meanwhile(embedded_site):
    desk, examiner = embedded_site.desk, Visitor.signed_in(embedded_site)
    desk.score([entry("r", OFF_TOPIC)])
    shown = examiner.get(NEXT)
    desk.score([entry("r")], revise=True)
    assert "The candidate revised" in examiner.decide(shown, "off_topic", 409).text
    assert desk.decisions() == {"r": "on_topic"}


@pytest.mark.parametrize(("mark", "told"), [("9", "from 0 to 5"), ("nan", "should be a number")])
def test_a_bad_mark_keeps_what_was_typed(embedded_site, mark, told):
    embedded_site.desk.score(one_of_each())
    examiner = Visitor.signed_in(embedded_site)
    shown = examiner.decide(examiner.get(NEXT), "on_topic", 422, mark=mark, note="Kept.")
    assert told in shown.text
    assert (shown.value("mark"), shown.value("note")) == (mark, "Kept.")


def test_filters_search_and_pages(site):
    odd = entry("odd", "The cup is 100% full_up \0\ud83d.", "cup", candidate="007")
    site.desk.score([*one_of_each(), odd, *answers(25)])
    examiner = Visitor.signed_in(site)

    def listed(query):
        return examiner.get(f"/exams/1/review?{query}").texts(NAMES)

    assert listed("view=off_topic&prompt=1") == ["off"]
    assert "doubt" in listed("view=words")
    for query in "prompt=2", "q=100%25", "q=FULL+cup", "q=ful", "q=%22up%00*":
        assert listed(f"view=all&{query}") == ["odd"]
    assert listed("view=all&q=MOUNTAINS") == listed("q=mountains") == ["off"]
    assert listed("view=on_topic&q=mountains") == listed("q=mountains&prompt=2") == []
    assert listed("within=flagged&q=toys") + listed("q=toys&after=24") == [
        f"r{n}" for n in range(25)
    ]
    assert listed("within=off_topic&q=") == ["off"]
    first = listed("view=all")
    assert first + listed("view=all&after=20") == list(site.desk.records())
    assert len(first) == 20
    examiner.get("/exams/1/review/4")


def test_a_search_tells_candidates_from_ids_and_leads_to_all_that_one_wrote(site):
    desk, examiner = site.desk, Visitor.signed_in(site)
    named = {"First name": "Élodie", "Surname": "Example", "Status": "Finished"}
    theirs = [
        entry(n, text, candidate="Ab17")
        for n, text in zip("ab", (DOUBTFUL, OFF_TOPIC), strict=True)
    ]
    desk.score([each._replace(columns=named) for each in theirs], "another exam")
    desk.score([*(each._replace(columns=named) for each in theirs), entry("Ab17", candidate="9")])
    desk.submit([entry("late", "A cat sits.", candidate="Ab17")])
    for search in "Ab17", "aB17", "example+ELODIE":
        shown = examiner.get(f"/exams/2/review?within=flagged&q={search}")
        assert [" ".join(each.split()) for each in shown.texts(".writers li")] == [
            "Élodie Example Ab17 · 3 responses"
        ]
        assert len(shown.texts(".named li")) == (search == "Ab17")
        assert not shown.texts(".scripts li")
    assert "Nothing found" in examiner.get("/exams/2/review?q=finished").text
    page = examiner.get(shown.html.select_one(".writers a")["href"])
    assert page.texts(".answer") == [DOUBTFUL, OFF_TOPIC, "A cat sits."]
    for path in "review", "review/3", "history/3":
        assert "by Élodie Example" in examiner.get(f"/exams/2/{path}").text
    examiner.get("/exams/2/candidate?id=ab17", 404)
    rename_response(desk.exam, "Ab17", "c", "Zed")
    assert [
        len(examiner.get(f"/exams/2/review?q={q}").texts(".writers li")) for q in ("9", "zed")
    ] == [0, 1]


def test_the_index_forgets_a_revised_text_and_whatever_is_erased(desk):
    def found(words):
        with desk.database.reading() as connection:
            return Selection(desk.exam, ALL, search=words).after(connection, 0, 9)

    def on_disk(word):
        return any(word in file.read_bytes() for file in desk.settings.home.glob("database/*"))

    desk.score([entry("a", "A qqfirst cat."), entry("b", "A zzgone cat.", candidate="jjwho")])
    desk.score([entry("a", "A kksecond cat.")], revise=True)
    assert (found("qqfirst"), found("kksecond"), found("cat")) == ([], [1], [1, 2])
    erase_responses(desk.database, [desk.exam], belonging_to(candidate="jjwho", response_id=None))
    assert (found("cat"), on_disk(b"zzgone"), on_disk(b"jjwho")) == ([1], False, False)
    erase_exam(desk.exam)
    assert not on_disk(b"kksecond")


def test_an_export_holds_the_verdicts_and_no_formula(embedded_site):
    desk, examiner = embedded_site.desk, Visitor.signed_in(embedded_site)
    desk.score([entry("r", "=1+1 Last summer we went by train.")], 'é "x"\r\n')
    examiner.decide(examiner.get(NEXT), "on_topic", note="@note")
    shown = examiner.get("/exams/1/export/csv")
    [row] = csv.DictReader(io.StringIO(shown.data.decode("utf-8-sig")))
    assert (row["decision"], row["text"][:2]) == ("on_topic", "'=")
    assert shown.headers["content-disposition"].endswith("%C3%A9%20%22x%22%0D%0A%20results.csv")
    for link in examiner.get("/exams/1/export").html.select(".rows a"):
        assert examiner.get(link["href"]).data
