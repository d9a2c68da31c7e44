"""What reaches the gradebook, and when."""

from concurrent.futures import ThreadPoolExecutor, wait

from sqlalchemy import select

from pictomark.calibration.decisions import Decision
from pictomark.db.tables import responses
from pictomark.exams.delivery.attempts import Attempt, claim_deliveries, record_reports
from pictomark.exams.delivery.outbox import DeliveryStage, Event, announce
from pictomark.server.lti import access_tokens
from tests.lti.lms import CANVAS
from tests.queueing import DOUBTFUL, OFF_TOPIC, ON_TOPIC

PENDING = "PendingManual"


def test_a_mark_is_sent_when_it_changes_and_only_then(course_on_each_database):
    course = course_on_each_database
    course.answer(ON_TOPIC)
    course.rescore(word_threshold=0.99)
    course.override(Decision.ON_TOPIC, 5)
    course.override(Decision.ON_TOPIC, 3.5)
    course.override(None)
    assert (course.lms.marks("7"), course.unsent()) == ([5, 3.5, 5], ({}, []))
    scores = course.lms.scores
    assert [each[CANVAS]["new_submission"] for each in scores] == [True, False, False]
    assert len({each["submission"]["submittedAt"] for each in scores}) == 1
    assert course.lms.tokens_given == 1


def test_doubt_waits_for_an_examiner_and_only_a_blank_is_a_zero(course):
    texts = {
        "doubt": DOUBTFUL,
        "foreign": "猫がカメラを見ています。",
        "digits": "12 34",
        "blank": "...",
    }
    for user, text in texts.items():
        course.answer(text, user)
    assert list(map(course.lms.marks, texts)) == [[PENDING], [PENDING], [PENDING], [0]]
    assert course.unsent() == ({"held": 3}, [])
    course.override(Decision.UNSCORABLE, user=(blank := list(texts)[-1]))
    assert course.lms.marks(blank) == [0]
    course.override(Decision.ON_TOPIC, 4, "doubt")
    course.override(Decision.UNSCORABLE, user="foreign")
    assert (course.lms.marks("doubt"), course.lms.marks("foreign")) == ([PENDING, 4], [PENDING])
    assert course.unsent() == ({"held": 1}, [])


def test_later_doubt_leaves_a_pass_in_place_but_takes_back_a_zero(course):
    course.answer(ON_TOPIC, "passed")
    course.answer(OFF_TOPIC, "failed")
    course.rescore(off_topic_below=0, review_below=1)
    assert set(course.desk.decisions().values()) == {"review"}
    assert (course.lms.marks("passed"), course.lms.marks("failed")) == ([5], [0, PENDING])
    assert course.unsent() == ({"held": 2}, [])
    course.override(Decision.UNSCORABLE, user="passed")
    assert course.lms.marks("passed") == [5, PENDING]


def test_a_response_that_we_fail_to_score_gets_no_mark(course, monkeypatch):
    def fail(_, jobs):
        return {job.id: "a fault of ours" for job in jobs}

    monkeypatch.setattr(course.desk.loop.batches, "score", fail)
    course.answer(ON_TOPIC)
    assert (course.desk.exam.waiting(), course.lms.scores) == (0, [])


def test_an_activity_with_no_line_item_keeps_its_answers_and_warns_the_instructor(course):
    course.lms.line_item = None
    course.answer(ON_TOPIC)
    assert (len(course.desk.records()), course.lms.scores, course.unsent()) == (1, [], ({}, []))
    assert "no column in the gradebook" in course.open("teacher").text


def test_a_refusal_is_retried_and_a_token_is_replaced_when_it_is_spent(course, monkeypatch):
    lms = course.lms
    lms.refusal = 307
    course.answer(ON_TOPIC)
    assert course.unsent()[1][0].error == "HTTP 307"
    lms.refusal = 401
    course.settle()
    lms.refusal = None
    monkeypatch.setattr(access_tokens, "MARGIN_SECONDS", 3_600)
    course.settle()
    assert (lms.marks("7"), lms.tokens_given) == ([5], 2)
    course.override(Decision.OFF_TOPIC)
    assert (lms.marks("7"), lms.tokens_given) == ([5, 0], 3)


def test_a_score_whose_answer_was_lost_is_put_right(course):
    lms = course.lms
    lms.lost_answer = 504
    course.answer(ON_TOPIC)
    lms.lost_answer = None
    for _ in range(2):
        course.settle()
    assert (lms.marks("7"), course.unsent()) == ([5, 5], ({}, []))
    lms.lost_answer = 504
    course.override(Decision.OFF_TOPIC)
    lms.lost_answer = None
    course.override(None)
    assert lms.marks("7") == [5, 5, 0, 5]


def test_a_senders_note_is_kept_while_the_outcome_is_being_changed(on_postgresql, course):
    desk, artifacts = course.desk, course.site.context.artifacts
    course.submit(course.open(), ON_TOPIC)
    desk.loop.work()
    [delivery] = claim_deliveries(artifacts, course.destination, 1)
    report = Attempt(DeliveryStage.DELIVERED, note={"share": 1})
    with ThreadPoolExecutor(1) as pool, desk.database.transaction() as connection:
        announce(connection, desk.exam.id, Event.RESCORED, select(responses.c.id))
        wait([pool.submit(record_reports, desk.database, [(delivery, report)])], timeout=0.2)
    assert [each.note for each in claim_deliveries(artifacts, course.destination, 1)] == [
        {"share": 1}
    ]
