"""A browser without the browser: one person's cookies and forms, against the real server."""

from http.cookies import SimpleCookie
from typing import NamedTuple

from bs4 import BeautifulSoup

from pictomark.accounts.people import Role, add_person
from pictomark.accounts.sessions import open_session
from pictomark.server.console.cookies import SECRET, Cookies, form_token

PASSWORD = "four plain words here"
AT_THE_DOOR = {400, 403, 404, 405, 413, 503}  # The form wasn't taken, so sending it again is safe.


class Shown(NamedTuple):
    url: str
    html: BeautifulSoup
    headers: dict
    data: bytes

    @property
    def text(self):
        return " ".join(self.html.main.get_text(" ").split())

    def value(self, name):
        return self.html.find(attrs={"name": name})["value"]

    def texts(self, selector):
        return [each.get_text().strip() for each in self.html.select(selector)]


class Visitor:
    def __init__(self, site, cookies=None):
        self.site, self.cookies = site, {} if cookies is None else cookies
        self._name = Cookies(site.context.settings.public_url).full_name(SECRET)

    @classmethod
    def signed_in(cls, site, name="Examiner A", role=Role.ADMINISTRATOR, organisation="default"):
        """Without a password, which takes a while to hash."""
        with site.desk.database.transaction() as connection:
            person = add_person(connection, organisation, name, role)
        visitor = cls(site)
        visitor.person = person
        visitor.cookies[visitor._name] = open_session(site.desk.database, person)
        return visitor

    @property
    def token(self):
        return form_token(self.cookies.get(self._name, ""))

    def get(self, path, status=200):
        return self.request("GET", path, status)

    def post(self, path, status=200, headers=None, **fields):
        fields = {"token": self.token} | fields
        files = any(isinstance(each, tuple) for each in fields.values())
        return self.request("POST", path, status, headers, fields=fields, encode_multipart=files)

    def request(self, method, path, status, headers=None, **options):
        """Redirects are followed. `status` is the last reply's, or a set of them."""
        path = path if path.startswith("/console") else f"/console{path}"
        sent = {"Cookie": "; ".join(map("=".join, self.cookies.items())), **(headers or {})}
        reply = self.site.http.request(method, self.site.url + path, headers=sent, **options)
        for line in reply.headers.getlist("set-cookie"):
            self.cookies |= {name: each.value for name, each in SimpleCookie(line).items()}
        if reply.status == 303:
            return self.get(reply.headers["location"], status)
        assert method == "GET" or reply.status in AT_THE_DOOR, "A form got a page as its reply."
        assert reply.status in (status if isinstance(status, set) else {status}), reply.data
        is_page = reply.headers["content-type"].startswith("text/html")
        html = BeautifulSoup(reply.data.decode() if is_page else "", "html.parser")
        return Shown(path, html, reply.headers, reply.data)

    def decide(self, shown, decision, status=200, **fields):
        form = shown.html.find(id="verdict")
        filled = {each["name"]: each["value"] for each in form("input") if each["name"] != "token"}
        return self.post(form["action"], status, decision=decision, **filled | fields)

    def undo(self, shown, status=200):
        return self.post(
            shown.html.select_one(".undo")["action"], status, verdict=shown.value("verdict")
        )
