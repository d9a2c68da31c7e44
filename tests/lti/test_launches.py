"""Who gets in, and what they can reach."""

import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import jwt
import pytest

from pictomark.errors import ConflictError, InputError, ServiceError
from pictomark.exams.delivery.destinations import remove_destination
from pictomark.exams.submission import store_submission
from pictomark.server import lti
from pictomark.server.lti import key_sets, throttle
from pictomark.server.lti.launching import State
from pictomark.server.lti.messages import CLAIM, LINKING_CLAIM
from pictomark.server.lti.platforms import platforms_where
from pictomark.server.lti.registration import Registration
from tests.lti.course import Begun, Page
from tests.lti.lms import CLIENT, DEPLOYMENT, INSTRUCTOR, LEARNER, ROLES, key_pair
from tests.queueing import PICTURES
from tests.serving import Site
from tests.support import pictomark


def altered(begun, changes, key=None, algorithm="RS256", **header):
    """Signed by the platform, unless another key is given. None removes a claim."""
    token = begun.fields["id_token"]
    claims = jwt.decode(token, options={"verify_signature": False}) | changes
    claims = {name: value for name, value in claims.items() if value is not None}
    if key is None and algorithm == "RS256":
        key = key_pair("platform")[0]
    key = key and jwt.Key.load(key, algorithm)
    header = {"kid": jwt.get_unverified_header(token)["kid"]} | header
    return Begun(
        begun.fields | {"id_token": jwt.encode(claims, key, algorithm, header)}, begun.cookie
    )


def test_a_forged_launch_is_refused_with_its_reason(course, caplog):
    begun, now = course.begin("a-learners-id"), time.time()
    forgeries = [
        ("signature is wrong", altered(begun, {}, key_pair("a stranger")[0])),
        ("isn't signed with RS256", altered(begun, {}, None, "none")),
        ("isn't signed with RS256", altered(begun, {}, "k" * 32, "HS256")),
        ("unknown key", altered(begun, {}, kid="another")),
        ("another issuer", altered(begun, {"iss": course.lms.url[:-1]})),
        ("another tool", altered(begun, {"aud": "other", "azp": None})),
        ("another tool", altered(begun, {"aud": [CLIENT, "other"], "azp": None})),
        ("another tool", altered(begun, {"azp": "other"})),
        ("has expired", altered(begun, {"exp": now - 120})),
        ("in the future", altered(begun, {"iat": now + 600})),
        ("lacks a required claim", altered(begun, {"exp": None})),
        ("another login", altered(begun, {"nonce": "other"})),
        ("'other' isn't registered", altered(begun, {f"{CLAIM}deployment_id": "other"})),
        ("its version", altered(begun, {f"{CLAIM}version": "1.1"})),
        ("its message_type", altered(begun, {f"{CLAIM}message_type": "Other"})),
        ("its resource_link", altered(begun, {f"{CLAIM}resource_link": []})),
        ("its sub", altered(begun, {"sub": None})),
        ("its sub", altered(begun, {"sub": "\0"})),
        ("can't be read", Begun(begun.fields | {"id_token": "é.."}, begun.cookie)),
        ("isn't valid", Begun(begun.fields | {"state": begun.fields["state"] + "A"}, begun.cookie)),
        ("in this browser", Begun(begun.fields, begun.cookie + "A")),
        ("in this browser", Begun(begun.fields | {"secret": ""}, course.begin().cookie)),
    ]
    for reason, forgery in forgeries:
        page = course.finish(forgery)
        assert (page.status, reason in page.text) == (403, True), (reason, page.text)
    assert course.finish(Begun(begun.fields, "")).html.textarea is None
    assert course.finish(begun).html.textarea
    assert ("has expired" in caplog.text, "a-learners-id" in caplog.text) == (True, False)


def test_a_launch_works_once_however_many_servers_it_is_sent_to(course_on_each_database):
    course = course_on_each_database
    begun = course.begin()
    with Site.running(course.desk) as second, ThreadPoolExecutor(6) as pool:
        tools = [course.tool, f"{second.url}/lti"]
        pages = list(pool.map(lambda tool: course.finish(begun, tool), tools * 3))
        [opened] = [page for page in pages if page.status == 200]
        assert sum("used already" in page.text for page in pages) == 5
        for tool in tools:
            assert (
                course.post("submit", opened.fields | {"text": "A cat."}, tool=tool).status == 200
            )
    assert course.desk.exam.waiting() == 1


def test_a_stale_login_a_removed_platform_and_replaced_keys_open_nothing(course, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(State, "SECONDS", -1)
        assert "expired" in course.open().text
    page = course.open()
    assert course.register(["another", DEPLOYMENT]).id == course.destination.id
    assert course.submit(page, "A cat.").status == 200
    course.register(new_keys=True)
    assert course.submit(page, "A cat.").status == 403
    begun = course.begin()
    remove_destination(course.desk.database, course.destination)
    assert course.finish(begun).status == 403


def test_a_platforms_new_key_is_fetched_but_not_for_every_unknown_one(course, monkeypatch):
    assert course.open().status == 200
    course.lms.config.use_keys("a stranger")
    assert "unknown key" in course.open().text
    monkeypatch.setattr(key_sets, "PAUSE_SECONDS", 0)
    assert course.open().status == 200
    with pytest.raises(ServiceError, match="HTTP 404"):
        key_sets.platform_key(f"{course.lms.url}/nowhere", "any")


def test_a_launch_reaches_only_the_exams_of_its_registration(course):
    desk, lms = course.desk, course.lms
    store_submission(desk.artifacts, "north", "northern", [], PICTURES)
    desk.submit([], "unlisted")
    course.register(exam=desk.exam)
    chooser = course.open("teacher", "choose")
    assert [each.get_text() for each in chooser.html("summary")] == ["x (2)"]
    for exam in ("northern", "unlisted", "\0"):
        lms.custom["pictomark_exam"] = exam
        choice = {"choice": f"pictomark_exam={exam}&pictomark_prompt=cat"}
        assert course.open().status == course.post("choose", chooser.fields | choice).status == 404
    with pytest.raises(ConflictError, match="Another organisation"):
        course.register(organisation="north")


def test_only_an_instructor_chooses_and_only_a_learner_writes(course):
    teaches_elsewhere = f"{ROLES}institution/person#Instructor"
    administrator = f"{ROLES}institution/person#Administrator"
    for roles, chooses, writes in [
        ([LEARNER, teaches_elsewhere, administrator], False, True),
        ([f"{ROLES}membership#Mentor"], False, False),
        ([INSTRUCTOR, f"{ROLES}institution/person#Student"], True, False),
        ([administrator], True, False),
    ]:
        course.lms.roles["u"] = roles
        assert course.open("u", "choose").status == (200 if chooses else 403)
        assert bool(course.open("u").html.textarea) is writes
    writing = course.open()
    choice = {"choice": "pictomark_exam=x&pictomark_prompt=cat"}
    assert course.post("choose", writing.fields | choice).status == 403
    viewing = {"ticket": writing.html.img["src"].removeprefix("media/"), "text": "A cat."}
    assert course.post("submit", viewing).status == 403
    from_elsewhere = {"Sec-Fetch-Site": "cross-site"}
    assert course.post("submit", writing.fields | {"text": "A cat."}, from_elsewhere).status == 403


def test_addresses_in_a_launch_must_be_the_platforms_own(course):
    url = course.lms.url
    for foreign in (f"{course.site.url}/v1", f"{url}@127.0.0.1/", f"{url}0/", f"{url}/\r\n"):
        course.lms.line_item = foreign
        assert "--origin" in course.open().text
    settings = {"deep_link_return_url": "javascript:alert(1)", "accept_types": ["ltiResourceLink"]}
    begun = altered(
        course.begin("teacher", "choose"), {f"{LINKING_CLAIM}deep_linking_settings": settings}
    )
    assert "return address" in course.finish(begun).text


def test_a_previews_ticket_submits_nothing(course):
    [ticket] = re.findall(r'"ticket": "(.+?)"', course.open("teacher").html.script.string)
    assert "preview" in course.post("reopen", {"ticket": ticket}).text
    assert course.post("submit", {"ticket": ticket, "text": "A cat."}).status == 403


def test_choosing_a_prompt_keeps_the_teachers_title_and_description(course):
    asked = {
        "deep_link_return_url": f"{course.lms.url}/chosen",
        "accept_types": ["ltiResourceLink"],
    }
    for given, kept in [
        ({"title": "Week 3", "text": "Due <Friday>"}, ("Week 3", "Due <Friday>")),
        ({"title": "Pictomark"}, ("Write about the picture", None)),
    ]:
        changes = {f"{LINKING_CLAIM}deep_linking_settings": asked | given}
        chooser = course.finish(altered(course.begin("teacher", "choose"), changes))
        chosen = course.post("choose", chooser.fields | {"choice": chooser.html.button["value"]})
        claims = jwt.decode(chosen.fields["JWT"], options={"verify_signature": False})
        [link] = claims[f"{LINKING_CLAIM}content_items"]
        assert (link["title"], link.get("text")) == kept


def test_a_flood_from_one_address_stops_no_other_address_and_no_answer(course, monkeypatch):
    monkeypatch.setattr(throttle, "PER_SECOND", 0.01)
    monkeypatch.setattr(throttle, "BURST", 3)
    page = course.open()
    with Site.running(course.desk) as strict:
        tool = f"{strict.url}/lti"
        pages = [course.post("login", {"iss": "x"}, tool=tool) for _ in range(4)]
        assert [each.status for each in pages] == [403, 403, 403, 429]
        assert int(pages[-1].headers["Retry-After"]) > 0
        assert (
            course.post("login", {"iss": "x"}, {"X-Forwarded-For": "127.0.0.2"}, tool).status == 403
        )
        assert course.post("submit", page.fields | {"text": "A cat."}, tool=tool).status == 200


def test_bad_requests_get_a_clear_page(course):
    known = f"iss={course.lms.url}&login_hint=7"
    for method, path, body, status in [
        ("GET", "login", None, 403),
        ("GET", "login?iss=%00%ff&login_hint=7", None, 403),
        ("POST", "login", f"{known}&client_id=other", 403),
        ("POST", "login", f"{known}%ff</script>", 200),
        ("GET", "launch", None, 405),
        ("POST", "launch", "error=login_required", 403),
        ("POST", "launch", b"\xff&state=99999999999999999999.a", 403),
        ("POST", "submit", "a&" * 100, 400),
        ("POST", "submit", iter([b"a" * 1_000_001] * 2), 413),
        ("GET", "media/1.x", None, 403),
    ]:
        page = Page(course.site.http.request(method, f"{course.tool}/{path}", body=body))
        assert page.status == status, path
    promised = {"Content-Length": "2000001"}
    assert course.site.http.request("POST", f"{course.tool}/submit", headers=promised).status == 413


def test_the_command_registers_canvas_which_can_then_read_our_keys(embedded_site):
    arguments = "https://school.example/ --platform canvas --client-id 17 --deployment 1:a"
    done = pictomark("destinations", "add-lti", *arguments.split(), "--deployment", "2:b")
    assert "1:a, 2:b" in done.stderr
    [platform] = platforms_where(embedded_site.desk.database)
    assert platform.registration.origins == ["https://school.example", "https://sso.canvaslms.com"]
    keys_url = embedded_site.call("GET", "/lti/canvas.json")["public_jwk_url"]
    [key] = embedded_site.http.request("GET", keys_url).json()["keys"]
    assert set(key) == {"kty", "n", "e", "kid", "alg", "use"}
    assert jwt.decode(platform.keys.sign({"a": 1}), jwt.PyJWK(key))["a"] == 1


def test_a_registration_needs_whole_and_encrypted_addresses():
    moodle = Registration.from_options("https://a.example/moodle/", "moodle", "c", ["1"])
    assert moodle.issuer == "https://a.example/moodle"
    assert moodle.token_audience == "https://a.example/moodle/mod/lti/token.php"
    for site, preset, message in [
        ("http://a.example", "moodle", "isn't encrypted"),
        ("https://é.example", "moodle", "ASCII"),
        ("https://a.example", "other", "--login-url"),
    ]:
        with pytest.raises(InputError, match=message):
            Registration.from_options(site, preset, "c", ["1"])


def test_without_the_extra_the_server_runs_and_names_it(embedded_desk, monkeypatch):
    monkeypatch.setitem(sys.modules, "jwt", None)
    with Site.running(embedded_desk) as site:
        assert site.call("GET", "/v1/exams")
        assert b"'.[lti]'" in site.http.request("GET", f"{site.url}/lti/login").data
    with pytest.raises(ServiceError, match=r"\[lti\]"):
        lti.require_extra()
