"""What reaches the gradebook, and when."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from sqlalchemy import select
from starlette.responses import JSONResponse, RedirectResponse, Response

from pictomark.accounts.people import Role
from pictomark.calibration.decisions import Decision
from pictomark.calibration.scale import Scale
from pictomark.db.tables import responses
from pictomark.exams.activation import activate
from pictomark.exams.delivery.attempts import Attempt, claim_deliveries, record_reports
from pictomark.exams.delivery.outbox import DeliveryStage, Event, announce
from pictomark.exams.rescoring.approval import approve, roll_back
from pictomark.server.lti import access_tokens
from pictomark.server.lti.grades import MARK_STAYS
from tests.console.visitors import Visitor
from tests.lti.lms import CANVAS, canvas_refusal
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
    assert course.unsent() == ({"held": 2}, [])
    course.override(Decision.UNSCORABLE, 1.5, "foreign")
    assert course.lms.marks("foreign") == [PENDING, 1.5]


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
    def fail(_, jobs, _seconds):
        return {job.id: "a fault of ours" for job in jobs}

    monkeypatch.setattr(course.desk.loop.batches, "score", fail)
    course.answer(ON_TOPIC)
    assert (course.desk.exam.waiting(), course.lms.scores) == (0, [])


def test_an_activity_with_no_line_item_keeps_its_answers_and_warns_the_instructor(course):
    course.lms.line_item = None
    course.answer(ON_TOPIC)
    assert (len(course.desk.records()), course.lms.scores, course.unsent()) == (1, [], ({}, []))
    assert "no column in the gradebook" in course.open("teacher").text


def test_turning_grades_on_sends_the_marks_that_were_kept(course_on_each_database):
    course, lms = course_on_each_database, course_on_each_database.lms
    column, lms.line_item = lms.line_item, None
    for user in "7", "a@b":
        assert "will appear" not in course.submit(course.open(user), ON_TOPIC).text
    course.submit(course.open("elsewhere", "link-2"), ON_TOPIC)
    lms.line_item = column
    assert "will appear" in course.open("7").text
    course.settle()
    assert lms.in_canvas == {"7": 5}
    course.open("teacher")
    course.settle()
    assert (lms.in_canvas, len(lms.scores)) == ({"7": 5, "a@b": 5}, 2)


def test_a_refusal_is_retried_and_a_token_is_replaced_when_it_is_spent(course, monkeypatch):
    lms = course.lms
    lms.refusal = RedirectResponse("/elsewhere")
    course.answer(ON_TOPIC)
    assert course.unsent()[1][0].error == "HTTP 307: Temporary Redirect"
    lms.refusal = Response(status_code=401)
    course.settle()
    lms.refusal = None
    monkeypatch.setattr(access_tokens, "MARGIN_SECONDS", 3_600)
    course.settle()
    assert (lms.marks("7"), lms.tokens_given) == ([5], 2)
    course.override(Decision.OFF_TOPIC)
    assert (lms.marks("7"), lms.tokens_given) == ([5, 0], 3)


def test_a_lasting_refusal_fails_at_once_and_the_console_says_why(course_on_each_database, caplog):
    course = course_on_each_database
    course.lms.refusal = canvas_refusal("This <b>assignment</b> is still unpublished")
    course.answer(ON_TOPIC)
    course.settle()
    assert [(each.stage, each.attempts) for each in course.unsent()[1]] == [("failed", 1)]
    assert ("HTTP 422" in caplog.text, "unpublished" in caplog.text) == (True, False)

    administrator = Visitor.signed_in(course.site)
    shown = administrator.get("/deliveries")
    assert "1 result failed" in shown.text
    assert "HTTP 422: This <b>assignment</b> is still unpublished" in shown.text
    assert "by 7@localhost" in administrator.get(shown.html.main.a["href"]).text
    retry = shown.html.main.form["action"]
    stranger = Visitor.signed_in(course.site, "B", organisation="north")
    assert "HTTP" not in stranger.get("/deliveries").text
    stranger.post(retry, 404)
    Visitor.signed_in(course.site, "C", Role.EXAMINER).post(retry, 403)

    course.lms.refusal = None
    administrator.post(retry)
    course.site.deliver()
    assert (course.lms.in_canvas, course.lms.bodies) == ({"7": 5}, {"7": [f"<p>{ON_TOPIC}</p>"]})
    assert "Nothing has gone wrong" in administrator.get("/deliveries").text


def test_each_platforms_reason_is_kept_and_only_a_passing_one_is_retried(course):
    course.submit(course.open(), ON_TOPIC)
    too_early = {"timestamp": ["Score already exists"]}
    for refusal, stage, error in [
        (Response("Rate Limit\nExceeded\x1b", 403), "pending", "HTTP 403: Rate Limit Exceeded"),
        (JSONResponse(too_early, 400), "pending", f"HTTP 400: {too_early}"),
        (
            Response("<p>Down", 503, media_type="text/html"),
            "pending",
            "HTTP 503: Service Unavailable",
        ),
        (
            JSONResponse({"status": 400, "reason": "Incorrect score"}, 400),
            "failed",
            "HTTP 400: Incorrect score",
        ),
    ]:
        course.lms.refusal = refusal
        course.settle()
        assert [(each.stage, each.error) for each in course.unsent()[1]] == [(stage, error)]


def test_a_mark_that_open_edx_cant_clear_is_shown_until_an_examiner_replaces_it(course):
    course.lms.line_item = f"{course.lms.url}/api/lti_consumer/v1/lti/1/lineitem?type_id=3"
    course.answer(OFF_TOPIC)
    course.answer(DOUBTFUL, "never marked")
    for threshold in 0.9, 0.8:
        course.rescore(off_topic_below=0, review_below=threshold)
        assert [(each.stage, each.error) for each in course.unsent()[1]] == [("held", MARK_STAYS)]
    course.override(Decision.ON_TOPIC, 4)
    assert (course.lms.marks("7"), course.unsent()[1]) == ([0, PENDING, 4], [])


def test_a_run_reaches_the_gradebook_when_it_is_approved_and_when_it_is_rolled_back(course):
    course.answer(DOUBTFUL)
    course.answer(ON_TOPIC, "unchanged")
    course.desk.activate(off_topic_below=0.5)
    run, seen = course.desk.rescore(max_changed=0), []
    for step in lambda *_: None, approve, roll_back:
        step(run, "an administrator")
        course.settle()
        seen.append(course.lms.in_canvas.get("7"))
    assert seen == [None, 0, None]
    assert (course.lms.marks("7"), course.lms.marks("unchanged")) == ([PENDING, 0, PENDING], [5])


def test_a_change_of_scale_sends_only_the_marks_whose_share_has_changed(course):
    def sent():
        scores, course.lms.scores = course.lms.scores, []
        return {each["userId"]: (each["scoreGiven"], each["scoreMaximum"]) for each in scores}

    for user, text in {"best": ON_TOPIC, "worst": OFF_TOPIC, "by hand": DOUBTFUL}.items():
        course.answer(text, user)
    assert course.lms.scores.pop()["gradingProgress"] == PENDING
    course.override(Decision.ON_TOPIC, 3.5, "by hand")
    assert sent() == {"best": (5, 5), "worst": (0, 5), "by hand": (3.5, 5)}
    course.rescore(mark_scale={"lowest": 0, "highest": 20, "step": 0.5})
    assert [record["mark"] for record in course.desk.records().values()][:2] == [20, 0]
    assert sent() == {}
    course.override(Decision.ON_TOPIC, 12.5, "best")
    assert sent() == {"best": (12.5, 20)}
    grades = Scale(lowest=1, highest=6, step=1, lowest_is_best=True)
    activate(course.desk.exam, "an administrator", None, {}, scale=grades)
    course.desk.rescore()
    course.override(Decision.ON_TOPIC, 2, "worst")
    assert sent() == {"best": (3, 5), "worst": (4, 5), "by hand": (4, 5)}  # To the nearest step.


@pytest.mark.parametrize("attempts", [1, 2])
def test_after_a_change_of_prompt_only_the_newer_answer_is_sent(course_on_each_database, attempts):
    course, lms = course_on_each_database, course_on_each_database.lms
    lms.act_as_canvas()
    lms.attempts = attempts
    course.answer(ON_TOPIC)
    course.answer(ON_TOPIC, "wrote once")
    lms.custom["pictomark_prompt"] = "cup"
    lms.scores.clear()  # Or Moodle's rule would have this test wait for the next second.
    course.answer(OFF_TOPIC)
    course.settle()
    for user in "7", "wrote once":
        course.override(Decision.ON_TOPIC, 3, user, "cat")
    assert (lms.in_canvas, course.unsent()) == ({"7": 0, "wrote once": 3}, ({}, []))
    assert len(lms.bodies["7"]) == attempts


def test_a_score_whose_answer_was_lost_is_put_right(course):
    lms = course.lms
    lms.act_as_canvas()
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
