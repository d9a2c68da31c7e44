"""One response's history."""

from starlette.responses import Response

from pictomark.exams.history import history
from pictomark.exams.review.items import review_item
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages
from pictomark.server.console.wording import reasons_for

pages = Pages("/exams/{exam}")


@pages.get("/history/{response}")
def history_page(request: PageRequest) -> Response:
    with request.database.reading() as connection:
        item = review_item(connection, request.exam, request.number("response"))
    why = reasons_for(item, request.artifacts)
    events = history(request.exam, item.name)
    return request.page("history", item=item, events=events, reasons=why)
