"""Signing in and out, and choosing a password."""

import re

from starlette.responses import Response

from pictomark.accounts import links, passwords
from pictomark.accounts.people import Person, organisations_in_use
from pictomark.accounts.sessions import close_session, open_session
from pictomark.errors import InputError
from pictomark.exams.exam import Exam
from pictomark.server.console import ROOT
from pictomark.server.console.cookies import SECRET
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages, Who

pages = Pages()
_OUR_OWN = re.compile(rf"{ROOT}/[\w/?&=%.+*~-]+", re.ASCII)


@pages.get("/sign-in", Who.ANYONE)
def sign_in_page(request: PageRequest) -> Response:
    return request.page("sign_in", organisations=len(organisations_in_use(request.database)))


@pages.post("/sign-in", Who.ANYONE, again=sign_in_page)
def sign_in(request: PageRequest) -> Response:
    in_use = organisations_in_use(request.database)
    named = request.typed("organisation").strip() or request.settings.organisation
    who = in_use[0] if len(in_use) == 1 else named, request.typed("name")
    person = passwords.authenticate(
        request.database, *who, request.typed("password"), request.address
    )
    if not person:
        raise InputError("That name and password don't match. Check them, and try again.")
    return _enter(request, person)


@pages.post("/sign-out")
def sign_out(request: PageRequest) -> Response:
    close_session(request.database, request.secret)
    reply = request.go(f"{ROOT}/sign-in", "You are signed out.")
    request.cookies.write(reply, SECRET, "")
    return reply


@pages.get("/welcome/{secret}", Who.ANYONE)
def welcome_page(request: PageRequest) -> Response:
    invitation = links.invitation_for(request.database, request.http.path_params["secret"])
    return request.page("welcome", invitation=invitation, shortest=passwords.SHORTEST)


@pages.post("/welcome/{secret}", Who.ANYONE, again=welcome_page)
def welcome(request: PageRequest) -> Response:
    secret = request.http.path_params["secret"]
    person = links.redeem(request.database, secret, request.typed("name"), _new_password(request))
    return _enter(request, person)


@pages.get("/account")
def account_page(request: PageRequest) -> Response:
    return request.page("account", shortest=passwords.SHORTEST)


@pages.post("/account", again=account_page)
def change_password(request: PageRequest) -> Response:
    old, new = request.typed("present"), _new_password(request)
    passwords.change_password(request.database, request.person, old, new, request.address)
    return _enter(
        request, request.person, "Your password is changed. You are signed out in other browsers."
    )


def _new_password(request: PageRequest) -> str:
    if request.typed("password") != request.typed("repeated"):
        raise InputError("The two passwords differ. Type them again.")
    return request.typed("password")


def _enter(request: PageRequest, person: Person, news: str = "") -> Response:
    """With a new secret, since someone else may know the one from before."""
    exams, then = Exam.of(request.database, person.organisation), request.asked("then")
    usual = f"{ROOT}/exams/{exams[0].id}" if len(exams) == 1 else f"{ROOT}/"
    reply = request.go(then if _OUR_OWN.fullmatch(then) else usual, news)
    request.cookies.write(reply, SECRET, open_session(request.database, person))
    return reply
