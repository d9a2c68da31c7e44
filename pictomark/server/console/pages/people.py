"""Inviting and removing an organisation's people."""

from starlette.responses import Response

from pictomark.accounts import links
from pictomark.accounts.people import Person, Role, people_of, remove_person, set_role
from pictomark.errors import InputError, NotFoundError
from pictomark.server.console import ROOT, link_to
from pictomark.server.console.cookies import LINK
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages, Who

pages = Pages("/people")


@pages.get(who=Who.ADMINISTRATORS)
def people_page(request: PageRequest) -> Response:
    """A new link comes in a cookie, so it is in no address, log or table. It is shown once."""
    secret, _, invited = request.cookies.read(request.http, LINK).partition(" ")
    reply = request.page(
        "people",
        people=people_of(request.database, request.person.organisation),
        invited=invited,
        link=secret and link_to(request.settings.public_url or "", secret),
        hours=links.LINK_HOURS,
    )
    if secret:
        request.cookies.write(reply, LINK, "")
    return reply


@pages.post(who=Who.ADMINISTRATORS, again=people_page)
def invite(request: PageRequest) -> Response:
    name, by = request.typed("name"), request.person
    secret = links.invite(request.database, by.organisation, name, _role(request), by)
    return _with_link(request, name, secret)


@pages.post("/{person}/link", Who.ADMINISTRATORS, again=people_page)
def reset(request: PageRequest) -> Response:
    colleague = _colleague(request)
    secret = links.reset(request.database, colleague, request.person)
    return _with_link(request, colleague.name, secret)


@pages.post("/{person}/role", Who.ADMINISTRATORS, again=people_page)
def change_role(request: PageRequest) -> Response:
    colleague, role = _colleague(request), _role(request)
    set_role(request.database, colleague, role)
    return request.go(f"{ROOT}/people", f"{colleague.name} is now an {role}.")


@pages.post("/{person}/remove", Who.ADMINISTRATORS, again=people_page)
def remove(request: PageRequest) -> Response:
    remove_person(request.database, colleague := _colleague(request))
    return request.go(f"{ROOT}/people", f"{colleague.name} is removed. Their verdicts stay.")


def _with_link(request: PageRequest, name: str, secret: str) -> Response:
    reply = request.go(f"{ROOT}/people")
    request.cookies.write(reply, LINK, f"{secret} {name}")
    return reply


def _role(request: PageRequest) -> Role:
    return Role.ADMINISTRATOR if request.typed("role") == Role.ADMINISTRATOR else Role.EXAMINER


def _colleague(request: PageRequest) -> Person:
    if (number := request.number("person")) == request.person.id:
        raise InputError("Ask another administrator to do that, so that there is always one.")
    for person in people_of(request.database, request.person.organisation):
        if person.id == number:
            return person
    raise NotFoundError("That person has been removed.")
