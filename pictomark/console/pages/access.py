"""Signing in and out, and choosing a password."""

import re

from starlette.responses import Response

from encoders.errors import InputError
from pictomark.console import ROOT
from pictomark.console.cookies import SECRET
from pictomark.console.routing import Pages, Who
from pictomark.console.visit import Visit
from workers.exams import Exam
from workers.people import links, passwords
from workers.people.accounts import Person, organisations_in_use
from workers.people.sessions import close_session, open_session

pages = Pages()
_OUR_OWN = re.compile(rf"{ROOT}/[\w/?&=%.+*~-]+", re.ASCII)


@pages.get("/sign-in", Who.ANYONE)
def sign_in_page(visit: Visit) -> Response:
    return visit.page("sign_in", organisations=len(organisations_in_use(visit.database)))


@pages.post("/sign-in", Who.ANYONE, again=sign_in_page)
def sign_in(visit: Visit) -> Response:
    in_use = organisations_in_use(visit.database)
    named = visit.typed("organisation").strip() or visit.settings.organisation
    who = in_use[0] if len(in_use) == 1 else named, visit.typed("name")
    person = passwords.authenticate(visit.database, *who, visit.typed("password"), visit.address)
    if not person:
        raise InputError("That name and password don't match. Check them, and try again.")
    return _enter(visit, person)


@pages.post("/sign-out")
def sign_out(visit: Visit) -> Response:
    close_session(visit.database, visit.secret)
    reply = visit.go(f"{ROOT}/sign-in", "You are signed out.")
    visit.cookies.write(reply, SECRET, "")
    return reply


@pages.get("/welcome/{secret}", Who.ANYONE)
def welcome_page(visit: Visit) -> Response:
    invitation = links.invitation_for(visit.database, visit.request.path_params["secret"])
    return visit.page("welcome", invitation=invitation, shortest=passwords.SHORTEST)


@pages.post("/welcome/{secret}", Who.ANYONE, again=welcome_page)
def welcome(visit: Visit) -> Response:
    secret = visit.request.path_params["secret"]
    person = links.redeem(visit.database, secret, visit.typed("name"), _new_password(visit))
    return _enter(visit, person)


@pages.get("/account")
def account_page(visit: Visit) -> Response:
    return visit.page("account", shortest=passwords.SHORTEST)


@pages.post("/account", again=account_page)
def change_password(visit: Visit) -> Response:
    old, new = visit.typed("present"), _new_password(visit)
    passwords.change_password(visit.database, visit.person, old, new, visit.address)
    return _enter(visit, visit.person, "Your password is changed, and other browsers signed out.")


def _new_password(visit: Visit) -> str:
    if visit.typed("password") != visit.typed("repeated"):
        raise InputError("The two passwords differ. Type them again.")
    return visit.typed("password")


def _enter(visit: Visit, person: Person, news: str = "") -> Response:
    """With a new secret, since someone else may know the one from before."""
    exams, then = Exam.of(visit.database, person.organisation), visit.asked("then")
    usual = f"{ROOT}/exams/{exams[0].id}" if len(exams) == 1 else f"{ROOT}/"
    reply = visit.go(then if _OUR_OWN.fullmatch(then) else usual, news)
    visit.cookies.write(reply, SECRET, open_session(visit.database, person))
    return reply
