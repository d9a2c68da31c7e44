"""Inviting and removing an organisation's people."""

from starlette.responses import Response

from encoders.errors import InputError, NotFoundError
from pictomark.console import ROOT, link_to
from pictomark.console.routing import Pages, Who
from pictomark.console.visit import Visit
from workers.people import links
from workers.people.accounts import Person, Role, people_of, remove_person, set_role

pages = Pages("/people")


@pages.get(who=Who.ADMINISTRATORS)
def people_page(visit: Visit) -> Response:
    return _page(visit, "", "")


def _page(visit: Visit, invited: str, secret: str) -> Response:
    return visit.page(
        "people",
        people=people_of(visit.database, visit.person.organisation),
        invited=invited,
        link=secret and link_to(visit.settings.public_url or "", secret),
        hours=links.LINK_HOURS,
    )


@pages.post(who=Who.ADMINISTRATORS, again=people_page)
def invite(visit: Visit) -> Response:
    name, organisation = visit.typed("name"), visit.person.organisation
    return _page(visit, name, links.invite(visit.database, organisation, name, _role(visit)))


@pages.post("/{person}/link", Who.ADMINISTRATORS, again=people_page)
def reset(visit: Visit) -> Response:
    colleague = _colleague(visit)
    return _page(visit, colleague.name, links.reset(visit.database, colleague))


@pages.post("/{person}/role", Who.ADMINISTRATORS, again=people_page)
def change_role(visit: Visit) -> Response:
    colleague, role = _colleague(visit), _role(visit)
    set_role(visit.database, colleague, role)
    return visit.go(f"{ROOT}/people", f"{colleague.name} is now an {role}.")


@pages.post("/{person}/remove", Who.ADMINISTRATORS, again=people_page)
def remove(visit: Visit) -> Response:
    remove_person(visit.database, colleague := _colleague(visit))
    return visit.go(f"{ROOT}/people", f"{colleague.name} is removed. Their verdicts stay.")


def _role(visit: Visit) -> Role:
    return Role.ADMINISTRATOR if visit.typed("role") == Role.ADMINISTRATOR else Role.EXAMINER


def _colleague(visit: Visit) -> Person:
    if (number := visit.number("person")) == visit.person.id:
        raise InputError("Ask another administrator to do that, so that there is always one.")
    for person in people_of(visit.database, visit.person.organisation):
        if person.id == number:
            return person
    raise NotFoundError("That person has been removed.")
