"""Grading for the real edx-submissions server."""

import json
import logging
from contextlib import ExitStack

import pytest
from sqlalchemy import update

from benchmarks.servers import eventually
from pictomark.calibration.decisions import Decision
from pictomark.db.tables import jobs
from pictomark.demo import PICTURES
from pictomark.errors import ConflictError, ServiceError
from pictomark.exams.delivery.destinations import remove_destination
from pictomark.exams.outcomes import outcomes
from pictomark.server.edx.changes import changes_due, record_changes_made
from pictomark.server.edx.polling import Polling
from pictomark.server.edx.registration import checked_queue, register
from pictomark.server.services import services
from pictomark.workers.metrics import exposition
from pictomark.workers.status import read_status
from tests.edx.support import PASSWORD, Grader
from tests.queueing import DOUBTFUL, OFF_TOPIC, ON_TOPIC
from tests.queueing import PICTURES as BY_PROMPT
from tests.support import pictomark

on_both_databases = pytest.mark.parametrize("backend", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture
def grader(desk, context, lms):
    return Grader(desk, context, lms.url, lms.queue, points=5)  # Here, points must be ignored.


def test_each_kind_of_answer_gets_its_points_and_feedback(lms, grader):
    padded = f"{DOUBTFUL} " * 4
    texts = ON_TOPIC, DOUBTFUL, padded, OFF_TOPIC, "", "Le chat regarde par la fenêtre du salon."
    numbers = [lms.submit(text, learner=f"anon-{at}") for at, text in enumerate(texts)]
    grader.grade()
    stored = list(outcomes(grader.desk.exam))
    assert [entry.candidate for entry, _ in stored] == [f"anon-{at}" for at in range(6)]
    seen = [lms("look", number) for number in numbers]
    assert [(result.decision, result.mark) for _, result in stored[1:3]] == [("review", 0.5)] * 2
    assert [each["points"] for each in seen] == [[5], [1], [1], [0], [0], [1]]
    assert [each["correct"] for each in seen] == [True, False, False, False, False, False]
    phrases = "is about", "may be “cat”", "repeats", "does not seem", "no words", "English"
    for phrase, each in zip(phrases, seen, strict=True):
        assert phrase in each["msg"]
    assert grader.unsent() == ({}, [])


def test_a_response_that_we_cant_mark_is_no_zero_and_an_examiner_can_mark_it(lms, grader):
    number = lms.submit("猫がカメラを見ています。")
    grader.grade()
    assert lms.state(number) == ("retired", [1])
    assert "a provisional grade" in lms("look", number)["msg"]
    grader.override(Decision.UNSCORABLE)
    assert grader.unsent() == ({}, [])
    name = grader.override(Decision.UNSCORABLE, 4)
    changes = changes_due(grader.desk.database, grader.destination)
    assert changes == [(name, "anon-1", "cat", 0.2, 0.8)]


def test_an_item_offered_on_every_poll_is_stored_once_and_a_new_attempt_again(lms, grader):
    first = lms.submit(ON_TOPIC)
    grader.pull()
    lms.let_leases_lapse()
    second = lms.submit(ON_TOPIC)
    for _ in range(4):
        grader.pull()
    assert (grader.desk.exam.waiting(), lms.state(first)) == (1, ("pulled", []))
    for _ in range(2):
        grader.grade()
    assert lms.state(first) == lms.state(second) == ("retired", [5])
    assert (len(grader.desk.records()), grader.problems()) == (2, {})


def test_lapsed_sessions_are_renewed_by_one_login(lms, grader):
    numbers = [lms.submit(ON_TOPIC) for _ in range(8)]
    lms("end_sessions")
    grader.pull()
    grader.desk.loop.work()
    lms("end_sessions")
    grader.deliver()
    assert [lms.state(number) for number in numbers] == [("retired", [5])] * 8
    assert lms("end_sessions") == 1


@on_both_databases
def test_a_later_change_is_listed_for_a_person_and_never_sent(lms, grader, caplog):
    caplog.set_level(logging.INFO, "pictomark.events")
    number, database = lms.submit(DOUBTFUL), grader.desk.database
    grader.grade()
    grader.override(Decision.ON_TOPIC, 1)  # The benefit of the doubt was just this.
    assert grader.unsent() == ({}, [])
    name = grader.override(Decision.ON_TOPIC, 3)
    assert changes_due(database, grader.destination) == [(name, "anon-1", "cat", 0.2, 0.6)]
    assert "from 20% to 60%" in grader.unsent()[1][0].error
    record_changes_made(database, grader.destination, [name])
    assert grader.unsent() == ({}, [])
    grader.override(None)
    grader.desk.activate(off_topic_below=0.5)
    grader.desk.rescore()
    grader.deliver()
    [change] = changes_due(database, grader.destination)
    assert (change.share_in_edx, change.share_now) == (0.6, 0)
    assert (lms.state(number), read_status(database).deliveries_failed) == (("retired", [1]), 0)
    assert not [each for each in caplog.records if each.levelno >= logging.WARNING]


@on_both_databases
def test_an_unknown_prompt_is_no_zero_blocks_nobody_and_is_graded_once_mended(lms, grader):
    stuck = lms.submit(ON_TOPIC, prompt="kitten")
    grader.grade()
    for _ in range(5):
        assert lms.state(stuck) == ("pulled", [])
        lms.let_leases_lapse()
        behind = lms.submit(ON_TOPIC)
        grader.grade()
        assert lms.state(behind) == ("retired", [5])
    assert lms.state(stuck) == ("failed", [])
    assert "no picture for the prompt 'kitten'" in grader.problems()[f"'submission {stuck}'"]
    assert b"pictomark_destination_problems 1.0" in exposition(read_status(grader.desk.database))
    grader.desk.submit([], pictures={"kitten": BY_PROMPT["cat"]})
    lms("reset", stuck)
    grader.grade()
    assert (lms.state(stuck), grader.problems()) == (("retired", [5]), {})


def test_a_response_that_was_set_aside_is_handed_back_and_graded_after_a_retry(lms, grader):
    stuck = lms.submit(ON_TOPIC)
    grader.pull()
    with grader.desk.database.transaction() as connection:
        connection.execute(update(jobs).values(failure="It killed three workers."))
    lms.let_leases_lapse()
    behind = lms.submit(ON_TOPIC)
    grader.grade()
    assert (lms.state(stuck), lms.state(behind)) == (("pulled", []), ("retired", [5]))
    grader.desk.exam.retry()
    grader.grade()
    assert (lms.state(stuck), grader.unsent()) == (("retired", [5]), ({}, []))


def test_a_result_that_the_lms_keeps_refusing_blocks_nobody(lms, grader):
    stuck = lms.submit(ON_TOPIC, problem="deleted")
    for _ in range(5):
        grader.grade()
        lms.let_leases_lapse()
        behind = lms.submit(ON_TOPIC)
        for _ in range(2):
            grader.grade()
        assert lms.state(behind) == ("retired", [5])
    assert lms.state(stuck) == ("failed", [])
    assert "handed back" in grader.problems()[f"'submission {stuck}'"]
    assert "HTTP 500" in grader.unsent()[1][0].error


def test_two_servers_notice_a_new_queue_grade_each_item_once_and_notice_its_removal(
    lms, desk, context
):
    with ExitStack() as stack:
        stack.enter_context(services(desk.settings, "127.0.0.1", 0))
        stack.enter_context(Polling(context, 0.02).running())
        grader = Grader(desk, context, lms.url, lms.queue)
        numbers = [lms.submit(ON_TOPIC) for _ in range(6)]
        eventually(lambda: desk.exam.waiting() == 6)
        lms.let_leases_lapse()  # Now both are offered the same item.
        desk.loop.work()
        eventually(lambda: grader.unsent() == ({}, []))
        assert [lms.state(number) for number in numbers] == [("retired", [5])] * 6
        remove_destination(desk.database, grader.destination)
        other = type(lms)(lms.url)
        Grader(desk, context, other.url, other.queue)
        other.submit(ON_TOPIC)
        eventually(desk.exam.waiting)
        ignored = lms.submit(ON_TOPIC)
        other.submit(ON_TOPIC)
        eventually(lambda: desk.exam.waiting() == 2)
    assert lms.state(ignored) == ("pending", [])


@pytest.mark.parametrize(
    ("path", "username", "password", "message"),
    [
        ("", "grader", "wrong", "username or the password"),
        ("", "outsider", PASSWORD, "group `xqueue`"),
        ("/courses", "grader", PASSWORD, "neither XQueue nor edx-submissions"),
    ],
)
def test_a_queue_that_would_not_work_is_refused(lms, path, username, password, message):
    with pytest.raises(ServiceError, match=message):
        checked_queue(lms.url + path, lms.queue, username, password)


def test_a_queue_belongs_to_one_exam_and_checking_it_takes_nothing(lms, grader):
    number = lms.submit(ON_TOPIC)
    again = checked_queue(f"{lms.url}/xqueue/", lms.queue, "grader", PASSWORD)
    assert register(again, grader.desk.exam) == grader.number
    assert lms.state(number) == ("pending", [])
    with pytest.raises(ConflictError, match="another exam"):
        register(again, grader.desk.submit([], "other").exam)


def test_the_commands(lms, desk, context, monkeypatch):
    monkeypatch.setenv("PICTOMARK_EDX_PASSWORD", PASSWORD)
    monkeypatch.setenv("COLUMNS", "300")
    where = lms.url, "--queue", lms.queue, "--username", "grader"
    added = pictomark("destinations", "add-edx", *where, "--exam", "x", "--pictures", PICTURES)
    assert "edx-submissions" in added.stderr
    grader = Grader(desk, context, lms.url, lms.queue)
    lms.submit("A woman in an orange space suit is smiling.", prompt="astronaut")
    lms.submit(ON_TOPIC, prompt="")
    grader.grade()
    name = grader.override(Decision.OFF_TOPIC)
    listed = pictomark("destinations", "list").stdout
    assert ("<grader_payload>" in listed, "edx-changes 1" in listed) == (True, True)
    assert PASSWORD not in listed + added.stdout + added.stderr
    [change] = json.loads(pictomark("destinations", "edx-changes", 1, "--json").stdout)
    assert (change["response_id"], change["candidate_id"]) == (name, "anon-1")
    assert "No grade" in pictomark("destinations", "edx-changes", 1, "--done", name).stdout
    pictomark("destinations", "dismiss", 1)
    assert grader.problems() == {}
