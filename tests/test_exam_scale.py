"""An exam's scale: whatever happens, every mark that counts is on one."""

import pytest

from pictomark.calibration.decisions import Decision
from pictomark.calibration.scale import Scale
from pictomark.exams.activation import activate
from pictomark.exams.erasure import erase_exam
from pictomark.exams.history import history
from pictomark.exams.overrides import override
from pictomark.exams.rescoring.approval import approve, reject, roll_back
from pictomark.exams.scales import scale_of_exam
from pictomark.scoring.prompts import KeyPoint, PromptSettings
from pictomark.workers.dry_run import preview
from tests.console.test_counts import assert_true_counts
from tests.console.visitors import Visitor
from tests.queueing import DOUBTFUL, ON_TOPIC, entry, one_of_each
from tests.support import pictomark
from tests.test_records import rows_by_table

WHY = {"examiner": "Examiner A", "reason": "I read it."}
USUAL, TWENTY = Scale(), Scale.of(0, 20, 1)


def marks_on(desk, scale):
    """By response, once each is seen to be on that scale."""
    assert scale_of_exam(desk.artifacts, desk.exam).counting == scale
    records = desk.records()
    for record in records.values():
        for marked in record["versions"], record.get("override", record["versions"]):
            assert desk.artifacts.calibration(marked["calibration"]).scale_in_force == scale
    assert_true_counts(desk)
    return {name: record["mark"] for name, record in records.items()}


def with_verdicts(desk):
    desk.score([*one_of_each(), entry("typed"), entry("confirmed"), entry("blank", "")])
    override(desk.artifacts, desk.exam, "typed", Decision.ON_TOPIC, 3.7, **WHY)
    override(desk.artifacts, desk.exam, "confirmed", Decision.ON_TOPIC, **WHY)
    return marks_on(desk, USUAL)


def test_no_moment_of_a_change_of_scale_mixes_two(desk):
    before = with_verdicts(desk)
    foretold = preview(desk.artifacts, desk.exam, desk.scorer.calibration.rescaled(TWENTY), int)
    activate(desk.exam, "me", None, {}, scale=TWENTY)
    run = desk.rescore(max_changed=0.02)
    assert (run.row.state, run.report, run.report.changed) == ("awaiting_approval", foretold, 0)
    assert len(list(run.changes())) == run.report.marks_changed == 4
    desk.score([entry("meanwhile")])
    assert marks_on(desk, USUAL) == before | {"meanwhile": before["on"]}

    desk.submit([entry("in flight")])
    in_flight = desk.queue().claim(10)
    approve(run, "me")
    assert desk.finish(in_flight) == 0
    desk.score([entry("later"), entry("typed later")])
    override(desk.artifacts, desk.exam, "typed later", Decision.ON_TOPIC, 18, **WHY)
    after = marks_on(desk, TWENTY)
    alike = "on", "confirmed", "meanwhile", "in flight", "later"
    assert len({after[name] for name in alike}) == 1
    assert (after["on"] > 5, after["typed"], after["off"]) == (True, 15, 0)
    [said] = (each for each in history(desk.exam, "typed") if each["event"] == "overridden")
    assert (said["mark"], said["mark_now"]) == (3.7, 15)
    assert desk.rescore() is None

    assert f"the scale {USUAL}" in roll_back(run, "me")
    same = dict.fromkeys(alike, before["on"])
    assert marks_on(desk, USUAL) == before | same | {"typed later": 4.5}
    assert desk.rescore() is None
    erase_exam(desk.exam)
    assert "calibrations" not in rows_by_table(desk.database)


def test_a_rejected_scale_never_counted(embedded_desk):
    before = with_verdicts(desk := embedded_desk)
    activate(desk.exam, "me", None, {}, scale=TWENTY)
    reject(desk.rescore(max_changed=0), "me")
    assert marks_on(desk, USUAL) == before
    assert scale_of_exam(desk.artifacts, desk.exam).coming is None


def test_a_calibration_keeps_the_exams_scale_and_a_rollback_keeps_a_later_one(embedded_desk):
    before = with_verdicts(desk := embedded_desk)
    desk.activate(mark_scale=TWENTY.model_dump())
    first = desk.rescore()
    desk.activate(off_topic_below=0.001, mark_scale=Scale.of(1, 4, 1).model_dump())
    assert scale_of_exam(desk.artifacts, desk.exam) == (TWENTY, None)
    assert roll_back(first, "me") == []
    desk.score([entry("new")])
    assert marks_on(desk, USUAL) == before | {"new": before["on"]}
    desk.rescore()
    assert marks_on(desk, TWENTY)["typed"] == 15


def test_a_run_lists_no_response_whose_verdict_and_mark_stand(embedded_desk):
    desk = embedded_desk
    desk.score([entry(name, DOUBTFUL) for name in ("alone", "typed", "untyped", "in doubt")])
    override(desk.artifacts, desk.exam, "typed", Decision.ON_TOPIC, 3, **WHY)
    override(desk.artifacts, desk.exam, "untyped", Decision.OFF_TOPIC, **WHY)
    desk.activate(off_topic_below=0.75)
    run = desk.rescore()
    assert [each.result.response_id for each in run.changes()] == ["alone", "in doubt"]
    assert run.report.affected == 2
    override(desk.artifacts, desk.exam, "alone", Decision.ON_TOPIC, **WHY)
    assert len(list(run.changes())) == 2  # A later verdict doesn't alter what the run did.


def test_only_an_untyped_mark_follows_a_new_result(embedded_desk):
    before = with_verdicts(desk := embedded_desk)
    points = PromptSettings(key_points=[KeyPoint(name=name) for name in ("eyes", "sofa", "collar")])
    activate(desk.exam, "me", None, {}, {"cat": points})
    run = desk.rescore()
    after = marks_on(desk, USUAL)
    assert (after["confirmed"], after["typed"]) == (after["on"], 3.7)
    assert after["on"] < before["on"]
    listed = {each.result.response_id: each.result.mark for each in run.changes()}
    assert listed == {name: mark for name, mark in after.items() if mark != before[name]}
    assert run.report.marks_changed == len(listed)


def test_the_console_sets_the_scale_and_takes_any_mark_on_it(embedded_site):
    desk, head = embedded_site.desk, Visitor.signed_in(embedded_site)
    desk.score(one_of_each())
    for step, told in ("3", "whole number of steps"), ("", "and the step"), ("x", "a number"):
        assert told in head.post("/exams/1/scale", 422, lowest="0", highest="20", step=step).text
    head.decide(head.get("/exams/1/review/1"), "on_topic", mark="2")
    head.decide(head.get("/exams/1/review/1"), "on_topic", mark="4")
    head.post("/exams/1/scale", lowest="0", highest="20", step="0,5")
    desk.loop.work()
    old_page = head.get("/exams/1/review/2")
    assert "This run changes the scale" in head.get("/exams/1/runs/1").text
    head.post("/exams/1/runs/1/approve")
    refused = head.decide(old_page, "on_topic", 409, mark="4")
    assert "now run from 0 to 20" in refused.text
    head.undo(head.get("/exams/1/review/1"))
    head.decide(refused, "on_topic", mark="15")
    assert marks_on(desk, Scale.of(0, 20, 0.5)) == {"on": 8, "doubt": 15, "off": 0}


@pytest.mark.parametrize("has_marks", [False, True])
def test_the_api_sets_the_scale(embedded_site, has_marks):
    site, numbers = embedded_site, {"lowest": 0, "highest": 20, "step": 1}
    (site.desk.score if has_marks else site.desk.submit)([entry("r", ON_TOPIC)])
    site.call("PUT", "/v1/exams/x/scale", 422, json=numbers | {"highest": 0})
    body = site.call("PUT", "/v1/exams/x/scale", json=numbers)
    site.desk.loop.work()
    counting = USUAL if has_marks else TWENTY
    assert (body["best_mark"], bool(body["next_scale"])) == (counting.best, has_marks)
    assert (marks_on(site.desk, counting)["r"] > 5) != has_marks


def test_the_command_sets_the_scale(embedded_desk):
    embedded_desk.score([entry("r")])
    told = " ".join(pictomark("activate", "--exam", "x", "--scale", "0:20:1").stderr.split())
    assert "the scale (now 0 to 20 in steps of 1)" in told
    assert scale_of_exam(embedded_desk.artifacts, embedded_desk.exam) == (USUAL, TWENTY)
