"""From choosing a prompt to a changed mark, against Open edX's own `lti-consumer-xblock`."""

import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from benchmarks.servers import Service, free_port
from pictomark.calibration.decisions import Decision
from pictomark.server.lti.grades import MARK_STAYS
from pictomark.server.lti.platforms import register
from pictomark.server.lti.registration import Registration
from tests.lti.course import Begun, Course, Page
from tests.queueing import OFF_TOPIC, ON_TOPIC


class OpenEdxCourse(Course):
    def __init__(self, site, url):
        self.site, self.desk, self.tool, self.url = site, site.desk, f"{site.url}/lti", url
        self.desk.submit([])
        ids, api = self.ask("ids"), f"{url}/api/lti_consumer/v1"
        addresses = {"login_url": f"{api}/launch/", "token_url": f"{api}/token/{ids['passport']}"}
        addresses["keys_url"] = f"{api}/public_keysets/{ids['passport']}"
        registration = Registration.from_options(url, "other", ids["client"], ["1"], **addresses)
        self.destination = register(self.desk.database, "default", registration)

    def ask(self, path):
        return self.site.http.request("GET", f"{self.url}/lms/{path}").json()

    def begin(self, user="7", hint=None):
        start = self.ask(f"start/{'instructor' if user == 'teacher' else 'student'}/{user}")
        login = Page(self.site.http.request("GET", start))
        form = BeautifulSoup(
            self.site.http.request("GET", login.html.a["href"]).data, "html.parser"
        )
        fields = {each["name"]: each["value"] for each in form.select("input[name]")}
        return Begun(fields, login.headers["Set-Cookie"].partition(";")[0])


@pytest.fixture
def course(embedded_site, tmp_path):
    program, port = Path(__file__).with_name("open_edx_server.py"), free_port()
    command = [sys.executable, program, port, f"{embedded_site.url}/lti"]
    server = Service(command, "Serving", tmp_path / "log")
    try:
        server.wait_until_ready()
        yield OpenEdxCourse(embedded_site, f"http://localhost:{port}")
    finally:
        server.kill()


def test_marks_reach_open_edx_which_never_clears_one(course):
    chooser = course.open("teacher")
    chosen = course.post("choose", chooser.fields | {"choice": chooser.html.button["value"]})
    saved = course.site.http.request("POST", chosen.html.form["action"], fields=chosen.fields)
    assert saved.status == 200
    course.answer(ON_TOPIC, "passed")
    course.answer(OFF_TOPIC)
    assert (course.ask("gradebook"), course.unsent()) == ({"passed": 10, "7": 0}, ({}, []))
    course.rescore(off_topic_below=0, review_below=0.5)
    assert course.ask("gradebook") == {"passed": 10, "7": 0}
    assert [(each.stage, each.error) for each in course.unsent()[1]] == [("held", MARK_STAYS)]
    course.override(Decision.ON_TOPIC, 2.5)
    assert (course.ask("gradebook"), course.unsent()) == ({"passed": 10, "7": 5}, ({}, []))
