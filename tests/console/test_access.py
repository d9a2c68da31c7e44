"""Who gets in, what each may do, and what is refused at the door."""

import http.client
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from argon2 import PasswordHasher
from sqlalchemy import select, update

from pictomark.accounts import links, passwords
from pictomark.accounts.people import Role
from pictomark.db import people_tables
from pictomark.errors import NotFoundError
from pictomark.exams.expiry import delete_expired
from pictomark.server.console.app import PARTS
from tests.console.visitors import PASSWORD, Visitor
from tests.queueing import one_of_each
from tests.serving import Site

ROUTES = [
    (method, route.path)
    for part in PARTS
    for route in part.pages.routes
    for method in route.methods - {"HEAD"}
]
NEW_PASSWORD = {"password": PASSWORD, "repeated": PASSWORD}


@pytest.fixture
def quick_hashes(monkeypatch):
    monkeypatch.setattr(passwords, "_hasher", PasswordHasher(1, 8, 1))


def filled(path, value="1"):
    return re.sub(r"{\w+}", value, path)


def join(site, secret, name="Examiner A", status=200):
    (visitor := Visitor(site)).get("/sign-in")
    return visitor, visitor.post(f"/welcome/{secret}", status, name=name, **NEW_PASSWORD)


def sign_in(site, status=200, path="/sign-in", **fields):
    (visitor := Visitor(site)).get("/sign-in")
    return visitor.post(path, status, **{"name": "Examiner A", "password": PASSWORD} | fields)


def secret_in(shown):
    return shown.html.find(id="link")["value"].rpartition("/")[2]


def let_expire(database, table):
    with database.transaction() as connection:
        connection.execute(update(table).values(expires_at=0))


def test_the_first_link_works_once_and_no_secret_is_stored(site):
    database = site.desk.database
    secret, another_servers = (links.first_link(database, "default") for _ in range(2))
    (visitor := Visitor(site)).get(f"/welcome/{secret}")
    weak = visitor.post(f"/welcome/{secret}", 422, name="Examiner A", password="a", repeated="a")
    assert weak.value("name") == "Examiner A"
    before = dict(visitor.cookies)
    assert (
        "No exams yet" in visitor.post(f"/welcome/{secret}", name="Examiner A", **NEW_PASSWORD).text
    )
    assert Visitor(site, before).get("/").url.startswith("/console/sign-in")
    for spent in secret, another_servers:
        assert "has been used" in join(site, spent, "Examiner B", 404)[1].text
    assert links.first_link(database, "default") is None
    with database.reading() as connection:
        tables = people_tables.persons, people_tables.sessions, people_tables.links
        stored = str([connection.execute(select(table)).all() for table in tables])
    assert "$argon2id$" in stored
    assert not any(each in stored for each in (secret, PASSWORD, *visitor.cookies.values()))
    assert sign_in(site, name=" examiner  a").url == "/console/"


def test_a_link_that_is_used_twice_at_once_admits_one(backend, database, quick_hashes):
    secret = links.first_link(database, "default")
    with ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(links.redeem, database, secret, f"E{n}", PASSWORD) for n in range(4)]
    assert sum(isinstance(each.exception(), NotFoundError) for each in tries) == 3


def test_links_and_sessions_expire(embedded_site):
    site, database = embedded_site, embedded_site.desk.database
    visitor, secret = Visitor.signed_in(site), links.invite(database, "default", "B", Role.EXAMINER)
    for table in people_tables.links, people_tables.sessions:
        let_expire(database, table)
    Visitor(site).get(f"/welcome/{secret}", 404)
    assert visitor.get("/people").url == "/console/sign-in?then=%2Fconsole%2Fpeople"
    assert "wasn't saved" in visitor.post("/exams", name="x").text
    delete_expired(database)
    with database.reading() as connection:
        assert not connection.execute(select(people_tables.sessions)).all()


def test_wrong_passwords_are_throttled_across_servers(site, quick_hashes):
    database = site.desk.database
    join(site, links.first_link(database, "default"))
    with Site.running(site.desk) as other:
        for each in [site, other] * (passwords.FAILURES_FOR_A_NAME // 2):
            assert sign_in(each, 422, password="a wrong guess").value("name") == "Examiner A"
        assert "15 minutes" in sign_in(other, 429).text
    assert "don't match" in sign_in(site, 422, name="No one\0").text
    let_expire(database, people_tables.attempts)
    assert sign_in(site, path="/sign-in?then=//elsewhere.example").url == "/console/"
    assert sign_in(site, path="/sign-in?then=/console/people").url == "/console/people"


def test_one_address_cant_try_name_after_name(embedded_site, quick_hashes, monkeypatch):
    monkeypatch.setattr(passwords, "FAILURES_FOR_AN_ADDRESS", 3)
    for number, status in enumerate([422, 422, 422, 429]):
        sign_in(embedded_site, status, name=f"Examiner {number}")


def test_an_administrator_invites_resets_and_removes(embedded_site, quick_hashes):
    site, head = embedded_site, Visitor.signed_in(embedded_site)

    colleague, _ = join(site, secret_in(head.post("/people", name="Examiner B")))
    assert "already called" in head.post("/people", 409, name="examiner b").text
    colleague.get("/people", 403)
    head.post("/people/2/role", role="administrator")
    colleague.get("/people")
    assert "another administrator" in head.post("/people/1/remove", 422).text
    again = secret_in(head.post("/people/2/link"))
    assert "sign-in" in colleague.get("/").url
    sign_in(site, 422, name="Examiner B")
    colleague, _ = join(site, again)
    other = "some other words again"
    colleague.post("/account", 422, present="not it at all", password=other, repeated=other)
    colleague.post("/account", present=PASSWORD, password=other, repeated=other)
    sign_in(site, name="Examiner B", password=other)
    head.post("/people/2/remove")
    assert "sign-in" in colleague.get("/").url
    kept = Visitor(site, dict(head.cookies))
    head.post("/sign-out")
    assert "sign-in" in kept.get("/").url


def test_a_reload_repeats_no_form(embedded_site, quick_hashes):
    site, head = embedded_site, Visitor.signed_in(embedded_site)
    head.post("/people", name="Examiner B")
    shown = head.post("/people/2/link")
    join(site, secret_in(shown))
    assert not head.get(shown.url).html.find(id="link")
    sign_in(site, name="Examiner B")

    refused = head.post("/people", 409, name="Examiner B")
    assert refused.url.startswith("/console/people?reply=")
    assert "already called" not in head.get(refused.url).text


@pytest.mark.parametrize("deed", ["remove", "role", "link"])
def test_an_administrators_links_end_with_their_rights(embedded_site, quick_hashes, deed):
    head, other = (Visitor.signed_in(embedded_site, name) for name in ("Head", "Other"))
    kept, theirs = (secret_in(by.post("/people", name=by.person.name * 2)) for by in (head, other))
    head.post(f"/people/2/{deed}", role="examiner")
    join(embedded_site, theirs, status=404)
    join(embedded_site, kept)


def test_two_organisations_can_share_a_name(embedded_site, quick_hashes):
    for organisation in "default", "north":
        secret = links.invite(
            embedded_site.desk.database, organisation, "Examiner A", Role.EXAMINER
        )
        join(embedded_site, secret)
    assert (
        "“north”"
        in sign_in(embedded_site, path="/sign-in?then=/console/account", organisation="north").text
    )


def test_no_page_serves_a_stranger_or_another_organisation(embedded_site):
    site = embedded_site
    site.desk.score(one_of_each())
    Visitor.signed_in(site)
    outsider = Visitor.signed_in(site, organisation="north")
    outsider.post("/exams", name="theirs")
    for method, path in ROUTES:
        if "sign-in" not in path and "welcome" not in path:
            assert "sign-in" in Visitor(site).request(method, filled(path), 200).url
        if "{exam}" in path or "{person}" in path:
            (outsider.get if method == "GET" else outsider.post)(filled(path), 404)
    digest = site.desk.records()["on"]["versions"]["picture"]
    for path in "review/1", "history/1", "prompts/1", "review?prompt=1", f"pictures/{digest}":
        outsider.get(f"/exams/2/{path}", 404)
    outsider.post("/exams/2/review/1", 404, seen="1.0", decision="off_topic")
    assert not outsider.get("/exams/2/review?view=all&q=cat").texts(".scripts li")
    assert outsider.get("/").texts(".name") == ["theirs"]


def test_an_examiner_cant_do_an_administrators_work(embedded_site):
    embedded_site.desk.score(one_of_each())
    examiner = Visitor.signed_in(embedded_site, role=Role.EXAMINER)
    theirs = "sign-|welcome|account|review|try$|sample|fit"
    for method, path in ROUTES:
        if method == "POST" and not re.search(theirs, path.replace("retry", "")):
            examiner.post(filled(path), 403)


def test_a_form_needs_its_token_and_our_own_site(embedded_site):
    visitor = Visitor.signed_in(embedded_site)
    anothers = Visitor.signed_in(embedded_site, "Examiner B").token
    for method, path in ROUTES:
        if method == "POST":
            visitor.post(filled(path), 403, token=anothers)
    visitor.post("/exams", 403, {"Sec-Fetch-Site": "same-site"}, name="x")
    Visitor(embedded_site).post("/sign-in", 403, name="Examiner A", password=PASSWORD)
    assert "No exams yet" in visitor.get("/").text


def test_a_large_body_is_refused_before_it_is_sent(embedded_site):
    cookie = "; ".join(map("=".join, Visitor.signed_in(embedded_site).cookies.items()))
    for path, length, sent, status in [
        ("/sign-in", 10_000, "", 413),
        ("/exams/1/uploads", 50_000_000, "", 303),
        ("/exams", 3_000_000, cookie, 413),
        ("/exams/1/uploads", 102_000_000, cookie, 413),
    ]:
        connection = http.client.HTTPConnection(
            embedded_site.url.removeprefix("http://"), timeout=9
        )
        connection.request(
            "POST", f"/console{path}", None, {"Content-Length": length, "Cookie": sent}
        )
        assert connection.getresponse().status == status
        connection.close()
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    Visitor(embedded_site).request("POST", "/sign-in", 413, form, body=iter([b"a=" + b"a" * 9_000]))


def test_cookies_and_headers_suit_the_public_address(embedded_desk):
    with Site.running(embedded_desk, public_url="https://exams.example") as secure:
        cookie = Visitor(secure).get("/sign-in").headers["set-cookie"]
    assert re.fullmatch(r"__Host-pictomark=\S+; HttpOnly; Path=/; SameSite=lax; Secure", cookie)
    with Site.running(embedded_desk) as plain:
        assert "Secure" not in Visitor(plain).get("/sign-in").headers["set-cookie"]
        assert plain.http.request("GET", plain.url).headers["location"] == "/console/"
        policy = Visitor(plain).get("/nowhere", 404).headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


def test_nonsense_in_any_place_gets_a_message(site):
    site.desk.score(one_of_each())
    visitor, told = Visitor.signed_in(site), {200, 400, 404, 409, 422}
    names = "name prompt after view q choice then decision mark note seen verdict random min_words"
    for nonsense in "%00", "9" * 30, "%ED%A0%80":
        query = "&".join(f"{name}={nonsense}" for name in names.split())
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        for method, path in ROUTES:
            if "sign-out" not in path:
                body = f"token={visitor.token}&{query}" if method == "POST" else None
                for address in {filled(path), filled(path.replace("{exam}", "1"), nonsense)}:
                    visitor.request(method, f"{address}?{query}", told, form, body=body)
    damaged = {"Content-Type": "multipart/form-data; boundary=x"}
    visitor.request("POST", "/exams/1/uploads", 400, damaged, body=b"no boundary here")
