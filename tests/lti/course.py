"""A platform and the tool together, driven as a browser would drive them."""

from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from bs4 import BeautifulSoup
from sqlalchemy import update

from pictomark.db.delivery_tables import deliveries
from pictomark.exams.delivery.outbox import unsent_to
from pictomark.exams.outcomes import outcomes
from pictomark.exams.overrides import override
from pictomark.server.lti.platforms import register
from pictomark.server.lti.registration import Registration
from tests.lti.lms import CLIENT, DEPLOYMENT


class Page:
    def __init__(self, reply):
        self.status, self.headers = reply.status, reply.headers
        self.html = BeautifulSoup(reply.data, "html.parser")
        self.text = self.html.main.get_text()
        self.fields = {each["name"]: each.get("value", "") for each in self.html("input")}

    @property
    def typed(self):
        return self.html.textarea.get_text().removeprefix("\n")


@dataclass
class Begun:
    """A launch that the platform has signed, and the browser hasn't yet posted."""

    fields: dict
    cookie: str


class Course:
    def __init__(self, site, lms):
        self.site, self.lms, self.desk, self.tool = site, lms, site.desk, f"{site.url}/lti"
        self.desk.submit([])
        lms.install(self.tool)
        self.destination = self.register()

    def register(self, deployments=(DEPLOYMENT,), organisation="default", client=CLIENT, **options):
        url = self.lms.url
        addresses = {"login_url": f"{url}/auth", "token_url": f"{url}/token"}
        addresses["keys_url"] = f"{url}/certs?for={id(self)}-{self.site.url}"  # Never a cached set.
        registration = Registration.from_options(url, "other", client, deployments, **addresses)
        return register(self.desk.database, organisation, registration, **options)

    def post(self, path, fields, headers=None, tool=None):
        address = f"{tool or self.tool}/{path}"
        return Page(
            self.site.http.request(
                "POST", address, fields=fields, headers=headers, encode_multipart=False
            )
        )

    def begin(self, user="7", hint="link-1"):
        login = Page(self.site.http.request("GET", self.lms.login_address(user, hint)))
        query = dict(parse_qsl(urlsplit(login.html.a["href"]).query))
        return Begun(self.lms.launch(query), login.headers["Set-Cookie"].partition(";")[0])

    def finish(self, begun, tool=None):
        return self.post("launch", begun.fields, {"Cookie": begun.cookie}, tool)

    def open(self, user="7", hint="link-1"):
        return self.finish(self.begin(user, hint))

    def submit(self, page, text):
        return self.post("submit", page.fields | {"text": text})

    def answer(self, text, user="7"):
        assert self.submit(self.open(user), text).status == 200
        self.settle()

    def settle(self):
        """Score and deliver all that waits, retries included."""
        self.desk.loop.work()
        with self.desk.database.transaction() as connection:
            connection.execute(update(deliveries).values(due_at=0))
        self.site.deliver()

    def override(self, decision, mark=None, user="7", prompt=None):
        [name] = [
            result.response_id
            for entry, result in outcomes(self.desk.exam)
            if entry.candidate == f"{user}@localhost" and prompt in (None, result.prompt_id)
        ]
        override(
            self.desk.artifacts, self.desk.exam, name, decision, mark, examiner="E", reason="R"
        )
        self.settle()

    def rescore(self, **thresholds):
        self.desk.activate(**thresholds)
        self.desk.rescore()
        self.settle()

    def unsent(self):
        return unsent_to(self.desk.database, self.destination.id)
