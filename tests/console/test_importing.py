"""A second upload, and undoing, renaming and deleting."""

from pictomark import Decision
from pictomark.accounts.people import Role
from pictomark.exams.exam import Exam
from pictomark.exams.outcomes import outcomes
from pictomark.exams.overrides import override
from pictomark.exams.prompts import prompts_of
from tests.console.visitors import Visitor
from tests.file_support import DOWNLOADS
from tests.queueing import OFF_TOPIC, ON_TOPIC, entry


def uploaded(head, content, name="a.csv"):
    return head.post("/exams/1/uploads", file=(name, content))


def choose(**chosen):
    """As the form sends them: about_q2="cat" is the picture for q2."""
    fields = (name.split("_", 1) for name in chosen)
    names = (f"{kind}:{name.encode().hex()}" for kind, name in fields)
    return {name: value.encode().hex() for name, value in zip(names, chosen.values(), strict=True)}


def test_the_last_uploads_pictures_and_learner_column_are_remembered(embedded_site):
    desk, head = embedded_site.desk, Visitor.signed_in(embedded_site)
    desk.submit([])
    opening = "Timestamp,Who?,Animal?,Drink?\n"
    shown = uploaded(head, f"{opening}1/5/26 9:00,Ann,It is a big cat.,It is a red cup.".encode())
    head.post(
        f"{shown.url}/import", **choose(about_q2="cat", about_q3="cup", column_candidate_id="Who?")
    )
    later = opening.replace("Who?", "Class,Who?") + "1/6/26 9:05,1A,Bo,I see a cat.,I see a cup."
    shown = uploaded(head, later.encode())
    assert "2 new · 0 already here · 0 changed · 0 left out" in shown.text
    head.post(f"{shown.url}/import")
    desk.loop.work()
    stored = [(each.candidate, each.response.prompt_id) for each, _ in outcomes(desk.exam)]
    assert stored == [("Ann", "cat"), ("Ann", "cup"), ("Bo", "cat"), ("Bo", "cup")]


def test_a_question_column_may_name_the_picture_and_a_typo_is_told(embedded_site):
    desk, head = embedded_site.desk, Visitor.signed_in(embedded_site)
    desk.submit([])
    shown = uploaded(head, b"Question,text\ncat,A cat.\ncup,A cup.\ncta,My cat.\n")
    assert "No picture is chosen for “ cta ” (1 row)" in shown.text
    assert "Left out: 1." in head.post(f"{shown.url}/import").text
    desk.loop.work()
    assert [each.response.question for each, _ in outcomes(desk.exam)] == ["", ""]


def test_an_encoding_is_asked_for_and_remembered_but_never_forced_on_unicode(embedded_site):
    head, content = Visitor.signed_in(embedded_site), (DOWNLOADS / "others/cp1250.csv").read_bytes()
    embedded_site.desk.submit([])
    shown = uploaded(head, content)
    assert "Choose the encoding" in shown.text
    head.post(f"{shown.url}/import", **choose(file_encoding="cp1250", **{"about_*": "cat"}))
    for again in content, content.decode("cp1250").encode():
        assert "Łucja Wiśniewska" in (text := uploaded(head, again).text)
        assert "0 new · 2 already here" in text


def test_no_verdict_ends_unseen(embedded_site):
    desk, head = embedded_site.desk, Visitor.signed_in(embedded_site)
    desk.score([entry("1", OFF_TOPIC)])
    shown = uploaded(head, f'response_id,prompt_id,text\n1,cat,"{ON_TOPIC}"'.encode())
    override(desk.artifacts, desk.exam, "1", Decision.OFF_TOPIC, examiner="B", reason="No cat.")
    refused = head.post(f"{shown.url}/import", 409, revise="on", verdicts=shown.value("verdicts"))
    assert "This cancels 1 verdict." in refused.text
    assert "Replaced 1." in head.post(f"{shown.url}/import", revise="on", verdicts="1").text
    assert "earlier text: 1." in head.post("/exams/1/manage/imports/1/undo").text
    assert desk.records()["1"]["override"]["reason"] == "No cat."
    head.post("/exams/1/manage/imports/1/undo", {404, 422})


def test_an_administrator_renames_and_deletes(site):
    desk, head = site.desk, Visitor.signed_in(site)
    desk.score(
        [
            entry("a", candidate="Ann"),
            entry("b"),
            entry("c", prompt="cup"),
            entry("d", prompt="cup"),
        ]
    )
    assert "Most responses to cup don't fit" in head.get("/exams/1").text
    for visitor, status in (
        (Visitor.signed_in(site, "B", Role.EXAMINER), 403),
        (Visitor.signed_in(site, "C", organisation="north"), 404),
    ):
        visitor.get("/exams/1/manage", status)
        for deed in "delete", "prompts/1/delete", "responses/1/delete", "name":
            visitor.post(f"/exams/1/manage/{deed}", status, confirmed="x", name="y")

    assert ON_TOPIC in head.get("/exams/1/manage?find=Ann").text
    head.post("/exams/1/manage/responses/1/name", 409, name="b")
    head.post("/exams/1/manage/responses/1/name", name="first", learner="Anne")
    head.post("/exams/1/manage/prompts/1/name", 409, name="cup")
    head.post("/exams/1/manage/prompts/1/name", name="pet")
    head.post("/exams/1/manage/responses/2/delete")
    assert "with 2 responses" in head.post("/exams/1/manage/prompts/2/delete").text
    [(kept, result)] = outcomes(desk.exam)
    assert (result.response_id, result.prompt_id, kept.candidate) == ("first", "pet", "Anne")
    assert [each.name for each in prompts_of(desk.exam)] == ["pet"]
    assert "cup" not in head.get("/exams/1").text

    head.post("/exams/1/manage/name", name="y")
    head.post("/exams/1/manage/delete", 422, confirmed="x")
    assert "with 1 response" in head.post("/exams/1/manage/delete", confirmed="y").text
    assert not Exam.of(desk.database, "default")
