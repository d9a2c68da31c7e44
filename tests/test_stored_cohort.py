"""What a stored exam learns from its responses, and how it is taken back."""

import json

import pytest
from sqlalchemy import select

from pictomark.calibration.scale import Scale
from pictomark.cli.learning import learn_first, would_learn
from pictomark.db.cohort_tables import copy_matches
from pictomark.db.tables import calibrations
from pictomark.exams.activation import activate
from pictomark.exams.cohort.calibrations import is_learnt_over
from pictomark.exams.cohort.findings import all_pairs
from pictomark.exams.cohort.state import has_news, wrong_pictures
from pictomark.exams.erasure import belonging_to, erase_responses
from pictomark.exams.exam import Exam, live_calibration
from pictomark.exams.rescoring.approval import approve, reject, roll_back
from pictomark.exams.rescoring.nights import start_night
from pictomark.exams.rescoring.runs import Run
from pictomark.workers.learning import Learner, has_grown
from tests.cohorts import COPIED, cat_answers, two_copies
from tests.queueing import ON_TOPIC, entry


def night(desk, day, max_changed=1):
    """The run that it starts, if any."""
    start_night(desk.database, date := f"2030-01-{day:02}", max_changed)
    desk.loop.work()
    return next((run for run in Run.of(desk.exam) if run.row.night == date), None)


def in_force(desk, exam="x"):
    version = Exam.named(desk.database, "default", exam).current_calibration()
    return desk.artifacts.calibration(version)


def advised(desk, exam="x"):
    found = {name: each["versions"]["copies"] for name, each in desk.records(exam).items()}
    return {name: label for name, label in found.items() if label}


def erase(desk, candidate):
    erase_responses(desk.database, [desk.exam], belonging_to(candidate=candidate, response_id=None))


def test_copies_go_to_review_through_a_run_that_can_be_undone(desk):
    desk.score([*two_copies(), entry("own", ON_TOPIC)])
    desk.score([entry("elsewhere", COPIED)], "another exam")
    before = desk.records()
    assert set(desk.decisions().values()) == {"on_topic"}

    run = night(desk, 1, max_changed=0)
    assert (run.row.state, run.report.changed, desk.records()) == ("awaiting_approval", 2, before)
    approve(run, "me")
    after = desk.records()
    assert desk.decisions() == {"one": "review", "two": "review", "own": "on_topic"}
    assert [each["code"] for each in after["one"]["advisories"]] == ["copied_response"]
    assert [each["mark"] for each in after.values()] == [each["mark"] for each in before.values()]
    assert not any(other in json.dumps(after["one"]) for other in ('"two"', '"second"', "<b>"))
    assert [(p.left.candidate, p.right.candidate) for p in all_pairs(desk.exam)] == [
        ("first", "second")
    ]
    assert advised(desk, "another exam") == {}
    assert not has_news(desk.exam)

    roll_back(run, "me")
    desk.score([entry("later", ON_TOPIC)])
    assert (night(desk, 2), advised(desk)) == (None, {})
    desk.score([entry("three", COPIED, candidate="third")])
    assert (night(desk, 3).report.rescored, advised(desk)) == (1, {"three": "1-copy"})
    learn_first(desk.exam, desk.settings, afresh=True)
    desk.rescore()
    assert advised(desk).keys() == {"one", "two", "three"}


def test_a_few_copies_in_a_large_exam_need_no_approval(embedded_desk):
    embedded_desk.score([*cat_answers(7), *two_copies()])
    run = night(embedded_desk, 1, max_changed=0.25)
    assert (run.row.state, run.report.changed, run.report.rescored) == ("published", 2, 2)


@pytest.mark.parametrize("how", ["erased", "revised"])
def test_the_advisory_goes_with_the_other_response(embedded_desk, how):
    desk = embedded_desk
    desk.score(two_copies())
    before = desk.records()["one"]
    night(desk, 1)
    if how == "erased":
        erase(desk, "second")
        with desk.database.reading() as connection:
            assert not connection.execute(select(copy_matches)).all()
    else:
        desk.score([entry("two", ON_TOPIC)], revise=True)
        assert advised(desk) == {"one": "1-copy"}
    assert not list(all_pairs(desk.exam))
    night(desk, 2)
    assert (advised(desk), desk.records()["one"]) == ({}, before)


def test_the_cohort_is_learnt_when_it_has_grown_and_keeps_the_scale(desk):
    desk.score(cat_answers(9))
    activate(desk.exam, "me", None, {}, scale=Scale(highest=20))
    base = in_force(desk)
    night(desk, 1)
    assert in_force(desk).version == base.version

    desk.score(cat_answers(3, 9))
    assert would_learn(desk.artifacts, desk.exam).cohort
    assert in_force(desk).version == base.version
    run, learnt = night(desk, 2), in_force(desk)
    assert (run.report.rescored, bool(learnt.cohort), learnt.scale) == (12, True, (0, 20))
    assert is_learnt_over(learnt, base, desk.exam.id)
    assert "kitten" not in learnt.model_dump_json()

    desk.score(cat_answers(2, 12))
    assert night(desk, 3) is None
    assert {each["versions"]["calibration"] for each in desk.records().values()} == {learnt.version}

    desk.score(cat_answers(6, 14))
    roll_back(night(desk, 4), "me")
    assert in_force(desk).version == learnt.version
    assert night(desk, 5) is None


def test_an_erasure_empties_every_cohort_of_that_exam_alone(desk):
    for exam in "x", "twin":
        desk.score(cat_answers(12), exam)
    night(desk, 1)
    desk.score(cat_answers(8, 12))
    second, twins = night(desk, 2), in_force(desk, "twin").version

    def with_cohorts():
        with desk.database.reading() as connection:
            rows = connection.execute(select(calibrations)).all()
        return {row.version for row in rows if "cohort" in json.loads(row.content)}

    assert len(with_cohorts()) == 3
    erase(desk, "c0")
    assert (with_cohorts(), in_force(desk).version) == ({twins}, desk.scorer.calibration.version)
    desk.loop.work()
    assert [each.answers for each in in_force(desk).cohort.pictures] == [19]

    roll_back(second, "me")
    reject(night(desk, 3, max_changed=-1), "me")
    assert in_force(desk).version == desk.scorer.calibration.version


def test_a_waiting_change_of_scale_outlasts_learning_and_erasure(embedded_desk):
    desk = embedded_desk
    desk.score(cat_answers(12))
    activate(desk.exam, "me", None, {}, scale=Scale(highest=20))

    def live():
        with desk.database.reading() as connection:
            found = desk.artifacts.calibration(live_calibration(connection, desk.exam.id))
        return bool(found.cohort), found.scale, in_force(desk).scale

    night(desk, 1, max_changed=0)
    assert live() == (True, (0, 5), (0, 20))
    erase(desk, "c0")
    assert live() == (False, (0, 5), (0, 20))
    night(desk, 2)
    assert live() == (True, (0, 20), (0, 20))


def test_nothing_is_kept_from_a_learning_that_an_erasure_overtook(embedded_desk):
    desk = embedded_desk
    desk.score([*cat_answers(12), *two_copies()])
    Learner(
        desk.artifacts, desk.loop.batches.scorers, desk.exam, lambda: erase(desk, "first")
    ).learn()
    assert (in_force(desk).cohort, list(all_pairs(desk.exam))) == (None, [])
    assert has_news(desk.exam)


def test_a_calibration_that_examiners_made_or_an_old_one_is_left_alone(embedded_desk):
    desk = embedded_desk
    desk.score(cat_answers(12), "pilot")
    desk.score([*cat_answers(9), *two_copies()])
    old = desk.activate(format=1)
    night(desk, 1)
    assert (in_force(desk).version, advised(desk)) == (old, {})

    theirs = in_force(desk, "pilot")
    activate(desk.exam, "me", theirs.version, {})
    night(desk, 2)
    assert (in_force(desk).version, advised(desk).keys()) == (theirs.version, {"one", "two"})

    activate(desk.exam, "me", desk.artifacts.store(desk.scorer.calibration), {})
    night(desk, 3)
    assert [each.answers for each in in_force(desk).cohort.pictures] == [11]


def test_a_wrong_picture_teaches_nothing_and_is_reported(embedded_desk, capsys):
    desk = embedded_desk
    desk.score(cat_answers(12, prompt="cup"))
    learn_first(desk.exam, desk.settings, afresh=False)
    assert [each.name for each in wrong_pictures(desk.exam)] == ["cup"]
    assert in_force(desk).cohort is None
    assert "Warning: Most responses to 'cup' don't fit" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("before", "now", "grown"),
    [
        ({}, {}, False),
        ({"a": 20}, {"a": 29}, False),
        ({"a": 20}, {"a": 30}, True),
        ({"a": 500}, {"a": 50_000}, False),
        ({"a": 500}, {"a": 500, "b": 10}, True),
    ],
)
def test_growth(before, now, grown):
    assert has_grown(before, now) == grown
