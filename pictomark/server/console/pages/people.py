"""Inviting and removing an organisation's people."""

from starlette.responses import Response

from pictomark.accounts import links
from pictomark.accounts.people import Person, Role, people_of, remove_person, set_role
from pictomark.errors import InputError, NotFoundError
from pictomark.server.console import ROOT, link_to
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages, Who

pages = Pages("/people")


@pages.get(who=Who.ADMINISTRATORS)
def people_page(request: PageRequest) -> Response:
    return _page(request, "", "")


def _page(request: PageRequest, invited: str, secret: str) -> Response:
    return request.page(
        "people",
        people=people_of(request.database, request.person.organisation),
        invited=invited,
        link=secret and link_to(request.settings.public_url or "", secret),
        hours=links.LINK_HOURS,
    )


@pages.post(who=Who.ADMINISTRATORS, again=people_page)
def invite(request: PageRequest) -> Response:
    name, organisation = request.typed("name"), request.person.organisation
    return _page(request, name, links.invite(request.database, organisation, name, _role(request)))


@pages.post("/{person}/link", Who.ADMINISTRATORS, again=people_page)
def reset(request: PageRequest) -> Response:
    colleague = _colleague(request)
    return _page(request, colleague.name, links.reset(request.database, colleague))


@pages.post("/{person}/role", Who.ADMINISTRATORS, again=people_page)
def change_role(request: PageRequest) -> Response:
    colleague, role = _colleague(request), _role(request)
    set_role(request.database, colleague, role)
    return request.go(f"{ROOT}/people", f"{colleague.name} is now an {role}.")


@pages.post("/{person}/remove", Who.ADMINISTRATORS, again=people_page)
def remove(request: PageRequest) -> Response:
    remove_person(request.database, colleague := _colleague(request))
    return request.go(f"{ROOT}/people", f"{colleague.name} is removed. Their verdicts stay.")


def _role(request: PageRequest) -> Role:
    return Role.ADMINISTRATOR if request.typed("role") == Role.ADMINISTRATOR else Role.EXAMINER


def _colleague(request: PageRequest) -> Person:
    if (number := request.number("person")) == request.person.id:
        raise InputError("Ask another administrator to do that, so that there is always one.")
    for person in people_of(request.database, request.person.organisation):
        if person.id == number:
            return person
    raise NotFoundError("That person has been removed.")
