"""Marks by candidate, and a summary by prompt."""

from functools import partial

from markupsafe import Markup
from starlette.responses import Response

from pictomark.exams.gradebook import candidate_of, gradebook_page
from pictomark.formats.gradebook import wording
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.pages.overview import backlog_of
from pictomark.server.console.routing import Pages
from pictomark.templating import templates_in

pages = Pages("/exams/{exam}")
_tables = templates_in("pictomark.formats.results", ".")  # The result page's own.


@pages.get("/gradebook")
def gradebook(request: PageRequest) -> Response:
    typed = "".join(filter(str.isprintable, request.asked("start"))).strip()
    response = request.asked_number("from")
    start = candidate_of(request.exam, response) if response else typed
    page = gradebook_page(request.exam, request.artifacts, start)
    values = page._asdict() | {"wording": wording, "link": partial(request.url, "history")}
    values["candidate_link"] = partial(request.url, "candidate")
    tables = {
        name: Markup(_tables.get_template(f"{name}.html").render(values))
        for name in ("candidates", "by_prompt")
    }
    return request.page("gradebook", start=start, **values, **tables, **backlog_of(request))
