"""Where the old XQueue differs, and the bad items that only it lets through."""

import logging

import pytest

from benchmarks.servers import eventually
from pictomark.calibration.decisions import Decision
from pictomark.errors import InputError, ServiceError
from pictomark.exams.outcomes import outcomes
from pictomark.scoring.results import MAX_TEXT_LENGTH
from pictomark.server.edx.items import Item
from pictomark.server.edx.polling import Polling
from pictomark.server.edx.registration import checked_queue
from tests.edx.support import PASSWORD, QUEUE, Grader
from tests.queueing import DOUBTFUL, ON_TOPIC


@pytest.fixture
def grader(desk, context, xqueue):
    return Grader(desk, context, xqueue.url, points=10)


def scores(item):
    return [grade["score"] for grade in item.grades]


def test_it_gets_points_once_and_a_redirect_only_leads_to_a_new_login(xqueue, grader):
    item = xqueue.submit(DOUBTFUL)
    xqueue.sessions.clear()
    grader.grade()
    grader.override(Decision.OFF_TOPIC)
    assert (scores(item), grader.unsent()[0]) == ([2], {"held": 1})
    assert "GET /xqueue/elsewhere/" not in xqueue.paths


def test_an_override_that_comes_in_time_is_the_grade(xqueue, grader):
    item = xqueue.submit(DOUBTFUL)
    grader.pull()
    grader.desk.loop.work()
    grader.override(Decision.REVIEW, 2)
    assert scores(item) == [4]
    assert ("an examiner" in item.grades[0]["msg"], "Private" in item.grades[0]["msg"]) == (1, 0)


def test_a_result_goes_back_under_the_latest_key_until_the_lms_has_it(xqueue, grader):
    item = xqueue.submit(ON_TOPIC)
    grader.pull()
    xqueue.let_leases_lapse()
    xqueue.get_submission(QUEUE)  # As by a server that then died.
    grader.grade()
    assert "lease lapsed" in grader.unsent()[1][0].error
    for xqueue.lms_is_up in False, True:
        xqueue.let_leases_lapse()
        grader.grade()
    assert (scores(item), len(grader.desk.records()), grader.unsent()) == ([10], 1, ({}, []))


def test_bad_items_are_shown_and_left_ungraded_and_logs_name_no_learner(xqueue, grader, caplog):
    caplog.set_level(logging.INFO, "pictomark.events")
    bad = {
        "no text": xqueue.submit("", body="{secret"),
        "has no text": xqueue.submit(["secret"]),
        "<grader_payload>": xqueue.submit("secret", payload="cat"),
        "PROMPT_ID": xqueue.submit("secret", payload="[" * 100_000),
        "no candidate": xqueue.submit("secret", learner="secret\0"),
        "<textbox>": xqueue.submit("", files={"a.txt": f"{xqueue.url}/xqueue/secret/"}),
    }
    good = xqueue.submit(ON_TOPIC.replace("eyes,", "\ud800 eyes\0,"))
    for _ in range(2):
        grader.grade()
        xqueue.let_leases_lapse()
    assert (scores(good), [item.grades for item in bad.values()]) == ([10], [[]] * len(bad))
    for number, phrase in enumerate(bad):
        [message] = [said for of, said in grader.problems().items() if f" {number}'" in of]
        assert phrase in message
    assert caplog.text.count("Left ungraded") == len(bad)
    assert "secret" not in caplog.text + "".join(xqueue.paths)


def test_a_text_over_the_limit_is_marked_on_its_start_and_everyone_is_told(xqueue, grader):
    item = xqueue.submit(ON_TOPIC.ljust(MAX_TEXT_LENGTH) + "é" * 300_000)
    grader.grade()
    [(entry, _)] = outcomes(grader.desk.exam)
    assert (scores(item), entry.columns) == ([10], {"characters_submitted": "350000"})
    assert "first 50,000 characters" in item.grades[0]["msg"]


def test_an_id_outlives_a_key_and_tells_servers_learners_and_attempts_apart(xqueue):
    def id_of(address="https://a", number=1, key="k", text="A cat.", learner="anon-1"):
        item = Item(number, key, xqueue.submit(text, learner=learner).body, has_files=False)
        return item.entry(address).response.response_id

    assert id_of() == id_of(key="new")
    others = id_of("https://b"), id_of(number=2), id_of(text="A cat!"), id_of(learner="anon-2")
    assert len({id_of(), *others}) == 5


def test_a_server_that_changes_generation_gets_no_grade_until_it_is_registered_again(
    xqueue, grader
):
    item = xqueue.submit(ON_TOPIC)
    grader.pull()
    xqueue.greeting = 0, ""
    xqueue.sessions.clear()
    grader.desk.loop.work()
    grader.deliver()
    assert (item.grades, "now edx-submissions" in grader.unsent()[1][0].error) == ([], True)
    with Polling(grader.context, 0.01).running():
        assert "add-edx" in eventually(grader.problems)["'the queue'"]
        xqueue.greeting = 1, "login_required"
        eventually(lambda: not grader.problems())


def test_it_needs_the_points_a_known_queue_and_the_password_which_is_not_hammered(xqueue):
    with pytest.raises(InputError, match="--points"):
        checked_queue(xqueue.url, QUEUE, "grader", PASSWORD)
    with pytest.raises(ServiceError, match="no queue of that name"):
        checked_queue(xqueue.url, "mistyped", "grader", PASSWORD, 5)
    xqueue.paths.clear()
    for _ in range(3):
        with pytest.raises(ServiceError, match="password"):
            checked_queue(xqueue.url, QUEUE, "grader", "wrong", 5)
    assert xqueue.paths.count("POST /xqueue/login/") == 1
