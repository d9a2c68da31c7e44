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
from pictomark.exams.history import history
from pictomark.exams.review.browsing import Selection
from pictomark.exams.review.verdicts import Verdict, give_verdict
from tests.console.visitors import Visitor
from tests.queueing import DOUBTFUL, OFF_TOPIC, answers, entry, one_of_each
from tests.serving import Site

NEXT = "/exams/1/review/next"


def test_a_verdict_moves_on_reaches_the_outbox_and_can_be_undone(site):
    desk, examiner = site.desk, Visitor.signed_in(site, role=Role.EXAMINER)
    desk.score(one_of_each())
    add_destination(desk.database, "default", WEBHOOK, site.url, {})
    first = examiner.get(NEXT)
    assert (first.texts(".answer .suspect"), first.texts(".words b")) == (["dog"], ["cat"])
    assert "short of the 77.3% that passes" in first.text
    second = examiner.decide(first, "on_topic", mark="4", note="It could be a dog.")
    assert second.texts(".answer .astray") == [OFF_TOPIC]
    end = examiner.decide(second, "off_topic")
    assert "All caught up" in end.text
    assert desk.decisions() == {"on": "on_topic", "doubt": "on_topic", "off": "off_topic"}
    said = history(desk.exam, "doubt")[-1]
    assert (said["by"], said["mark"], said["origin"]) == ("Examiner A", 4, "flagged")
    with desk.database.reading() as connection:
        assert count_unsent(connection) == {"pending": 2}

    back = examiner.undo(examiner.undo(end))
    assert back.texts(".answer") == [DOUBTFUL]
    assert not any("override" in each for each in desk.records().values())
    assert "Nothing was undone" in examiner.undo(end, 409).text
    events = examiner.get("/exams/1/history/2").texts(".events h3")
    assert events[2:] == [
        "Verdict by Examiner A, from the flagged queue",
        "Verdict withdrawn by Examiner A",
    ]


def test_undo_goes_back_through_a_change_of_mind(embedded_site):
    desk, examiner = embedded_site.desk, Visitor.signed_in(embedded_site)
    desk.score([*one_of_each(), entry("blank", "")])
    end = examiner.decide(examiner.decide(examiner.get(NEXT), "on_topic"), "on_topic")
    assert "No one has looked at 1 unscorable response" in " ".join(end.text.split())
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
    assert "The learner revised" in examiner.decide(shown, "off_topic", 409).text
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
        return examiner.get(f"/exams/1/review?{query}").texts(".scripts small bdi:nth-child(2)")

    assert listed("view=off_topic&prompt=1") == ["off"]
    assert "doubt" in listed("view=words")
    for query in "prompt=2", "q=007", "q=odd", "q=%25", "q=L_U", "q=%00":
        assert listed(f"view=all&{query}") == ["odd"]
    assert listed("view=all&q=MOUNTAINS") == listed("q=mountains") == ["off"]
    assert listed("view=on_topic&q=mountains") == listed("view=all&q=off&prompt=2") == []
    first = listed("view=all")
    assert first + listed("view=all&after=20") == list(site.desk.records())
    assert len(first) == 20
    examiner.get("/exams/1/review/4")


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
