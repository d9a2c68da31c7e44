"""The results that haven't reached a gradebook or a webhook, and why."""

from starlette.responses import Response

from pictomark.exams.delivery.destinations import destination_numbered, destinations_of
from pictomark.exams.delivery.outbox import retry_deliveries
from pictomark.exams.delivery.problems import dismiss_problems, problems_of
from pictomark.exams.delivery.troubles import causes_at
from pictomark.server.console import ROOT
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages, Who

pages = Pages("/deliveries")


@pages.get(who=Who.ADMINISTRATORS)
def deliveries_page(request: PageRequest) -> Response:
    destinations = [
        (each, causes_at(request.database, each.id), problems_of(each))
        for each in destinations_of(request.database, request.person.organisation)
    ]
    return request.page("deliveries", destinations=destinations)


@pages.post("/{destination}/retry", Who.ADMINISTRATORS)
def retry(request: PageRequest) -> Response:
    organisation, number = request.person.organisation, request.number("destination")
    destination = destination_numbered(request.database, organisation, number)
    count = retry_deliveries(request.database, destination.id)
    return request.go(
        f"{ROOT}/deliveries",
        f"{count:,} will be sent again. Any that fail again will be listed here.",
    )


@pages.post("/{destination}/dismiss", Who.ADMINISTRATORS)
def dismiss(request: PageRequest) -> Response:
    organisation, number = request.person.organisation, request.number("destination")
    dismiss_problems(request.database, destination_numbered(request.database, organisation, number))
    return request.go(
        f"{ROOT}/deliveries",
        "The problems are cleared. If one happens again, it will be listed here.",
    )
