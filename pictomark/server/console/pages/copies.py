"""The responses that match each other, side by side."""

from starlette.responses import Response

from pictomark.copies.pairs import CAUTION
from pictomark.exams.cohort.findings import count_findings, page_of_pairs, pairs_of
from pictomark.exams.cohort.state import ask_to_learn, is_learning, state_of
from pictomark.exams.rescoring.runs import Run
from pictomark.exams.rescoring.states import OPEN
from pictomark.formats.results.pairs import pair_sections
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages, Who
from pictomark.workers.status import living_workers

RESPONSES_LISTED = 20
pages = Pages("/exams/{exam}/copies")


@pages.get()
def copies_page(request: PageRequest) -> Response:
    exam, only, onward = request.exam, request.asked("response"), None
    if only:
        pairs = pairs_of(exam, only)
    else:
        pairs = page_of_pairs(exam, request.asked_number("after") or 0, RESPONSES_LISTED + 1)
        if len(keys := sorted({each.left.key for each in pairs})) > RESPONSES_LISTED:
            pairs, onward = [each for each in pairs if each.left.key != keys[-1]], keys[-2]
    searching = is_learning(exam)
    return request.page(
        "copies",
        pairs=list(pair_sections(pairs, lambda side: request.url("review", side.key, view="all"))),
        only=only,
        onward=onward,
        caution=CAUTION,
        found=count_findings(exam),
        searched=state_of(exam).totals.stored,
        searching=searching,
        unattended=searching and not living_workers(request.database),
        open_run=next((run for run in Run.of(exam) if run.row.state in OPEN), None),
        outdated=request.artifacts.calibration(exam.current_calibration()).format == 1,
    )


@pages.post(who=Who.ADMINISTRATORS, again=copies_page)
def search_now(request: PageRequest) -> Response:
    ask_to_learn(request.exam, request.settings.max_changed)
    request.context.wake()
    return request.go(request.url("copies"))
