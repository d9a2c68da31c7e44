"""Canvas's gradebook, where a score of ours could replace a teacher's grade."""

import pytest
from starlette.responses import JSONResponse, Response

from pictomark.calibration.decisions import Decision
from pictomark.exams.delivery.outbox import retry_deliveries
from pictomark.server.lti.grades import CANT_CHECK, EDIT_STAYS
from tests.console.visitors import Visitor
from tests.lti.lms import RESULTS
from tests.queueing import DOUBTFUL, ON_TOPIC


@pytest.fixture
def canvas(course):
    course.lms.act_as_canvas()
    return course.lms


def troubles(course):
    return [(each.stage, each.error) for each in course.unsent()[1]]


def edit_stays(course):
    return [("held", EDIT_STAYS.format(course.destination.id))]


def retry(course):
    retry_deliveries(course.desk.database, course.destination.id)
    course.settle()


def test_it_gets_the_text_and_our_own_changes(course, canvas):
    course.answer(f"{ON_TOPIC}\n<cat> & I")
    course.override(Decision.ON_TOPIC, 2.5)
    assert (canvas.in_canvas, course.unsent()) == ({"7": 2.5}, ({}, []))
    assert canvas.bodies["7"] == [f"<p>{ON_TOPIC}<br>&lt;cat&gt; &amp; I</p>"]


@pytest.mark.parametrize("edit", [3, 0, None])
def test_a_teachers_edit_stays_and_is_listed_until_they_clear_it(course, canvas, edit):
    course.answer(ON_TOPIC)
    canvas.mark_by_hand("7", edit)
    course.override(Decision.ON_TOPIC, 4)
    assert (canvas.in_canvas, troubles(course)) == ({"7": edit}, edit_stays(course))
    canvas.mark_by_hand("7", None)
    retry(course)
    course.override(Decision.ON_TOPIC, 2)
    assert (canvas.marks("7"), canvas.in_canvas, troubles(course)) == ([5, 4, 2], {"7": 2}, [])


def test_the_console_sends_a_held_mark_again(course, canvas):
    canvas.mark_by_hand("7", 3)
    course.answer(ON_TOPIC)
    administrator = Visitor.signed_in(course.site)
    shown = administrator.get("/deliveries")
    assert "1 result held back" in shown.text
    canvas.mark_by_hand("7", None)
    administrator.post(shown.html.main.form["action"])
    course.settle()
    assert (canvas.in_canvas, troubles(course)) == ({"7": 5}, [])


@pytest.mark.parametrize("text", [ON_TOPIC, DOUBTFUL])
def test_a_grade_that_a_teacher_gave_first_outlasts_every_change(course, canvas, text):
    canvas.mark_by_hand("7", 3)
    course.answer(text)
    course.override(Decision.ON_TOPIC, 3)
    assert course.unsent() == ({}, [])
    for verdict in (Decision.ON_TOPIC, 4), (Decision.UNSCORABLE,), (Decision.OFF_TOPIC,):
        course.override(*verdict)
    assert (canvas.in_canvas, troubles(course)) == ({"7": 3}, edit_stays(course))
    assert canvas.bodies["7"] == [f"<p>{text}</p>"]


def test_no_mark_is_changed_unless_the_grade_can_be_read(course, canvas):
    canvas.refused_scope = RESULTS
    course.answer(ON_TOPIC)
    course.override(Decision.ON_TOPIC, 4)
    assert (canvas.in_canvas, troubles(course)) == ({"7": 5}, [("failed", CANT_CHECK)])
    canvas.refused_scope = None
    for canvas.refusal in Response(status_code=503), JSONResponse({"not": "a list"}):
        retry(course)
        assert [stage for stage, _ in troubles(course)] == ["pending"]
    canvas.refusal = None
    course.settle()
    assert (canvas.marks("7"), troubles(course)) == ([5, 4], [])
    assert RESULTS in course.site.http.request("GET", f"{course.tool}/canvas.json").json()["scopes"]
