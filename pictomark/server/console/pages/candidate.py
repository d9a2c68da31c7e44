"""Everything that one candidate wrote, as an appeal needs it."""

from starlette.responses import Response

from pictomark.errors import NotFoundError
from pictomark.exams.review.candidates import items_by
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages

pages = Pages("/exams/{exam}/candidate")


@pages.get()
def candidate_page(request: PageRequest) -> Response:
    with request.database.reading() as connection:
        items = items_by(connection, request.exam, request.asked("id"))
    if not items:
        raise NotFoundError("This exam has no response by that candidate.")
    return request.page("candidate", items=items)
