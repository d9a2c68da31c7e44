"""From a labelled sample to a calibration in force."""

from starlette.responses import Response

from pictomark.calibrating import proposals
from pictomark.calibrating.fittings import begin_fitting, latest_fitting
from pictomark.calibrating.labels import TOO_FEW, sample_of
from pictomark.calibrating.samples import MOST_IN_A_DRAW, draw_sample
from pictomark.calibration.guarantee import Risk, answers_needed
from pictomark.calibration.sampling import USUAL_DOUBTFUL, USUAL_RANDOM
from pictomark.errors import InputError
from pictomark.exams.prompts import uncalibrated
from pictomark.exams.rescoring.changes import changes_proposed
from pictomark.exams.review.verdicts import last_verdict
from pictomark.exams.stats.overview import buckets_of
from pictomark.server.console.headers import policy_for_report
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.pages.runs import CHANGES_LISTED, rescore_now
from pictomark.server.console.routing import Pages, Who
from pictomark.server.console.wording import counted
from pictomark.workers.status import living_workers

pages = Pages("/exams/{exam}/calibrate")
_USUAL_RATE = Risk().false_flags


@pages.get()
def calibrate_page(request: PageRequest) -> Response:
    exam = request.exam
    with request.database.reading() as connection:
        sample, fitting = sample_of(connection, exam), latest_fitting(connection, exam)
        fitted = latest_fitting(connection, exam, ready=True)
        undoable = last_verdict(connection, exam, request.person)
    offered = proposals.proposals_of(exam, fitted.id) if fitted else []
    in_force = request.artifacts.calibration(exam.current_calibration())
    current = proposals.proposal_in_force(exam, in_force)
    choice, after = _choice(request, offered, current), request.asked_number("after") or 0
    outdated = bool(offered) and offered[choice].forecast.basis != proposals.basis_of(exam)
    if fitted and outdated and proposals.ask_to_compare(exam, fitted.id):
        request.context.wake()
    busy = outdated or (fitting and fitting.under_way)
    return request.page(
        "calibrate",
        buckets=buckets_of(exam),
        sample=sample,
        undoable=undoable,
        too_few=TOO_FEW,
        usual={"random": USUAL_RANDOM, "doubtful": USUAL_DOUBTFUL, "rate": _USUAL_RATE},
        needed=answers_needed(_USUAL_RATE),
        most=MOST_IN_A_DRAW,
        fitting=fitting,
        fitted=fitted,
        outdated=outdated,
        no_worker=busy and not living_workers(request.database),
        offered=offered,
        choice=choice,
        changes=offered and changes_proposed(exam, offered[choice].id, after, CHANGES_LISTED + 1),
        listed=CHANGES_LISTED,
        in_force=in_force,
        uncovered=uncalibrated(in_force, request.prompts.values()),
        report_in_force=current,
    )


@pages.post("/sample", again=calibrate_page)
def draw(request: PageRequest) -> Response:
    sizes = (request.typed_number(name, "Each size") or 0 for name in ("random", "doubtful"))
    drawn = draw_sample(request.artifacts, request.exam, *sizes)
    return request.go(
        request.url("calibrate"), f"Added {counted(drawn, 'response')} to the sample."
    )


@pages.post("/fit", again=calibrate_page)
def fit(request: PageRequest) -> Response:
    with request.database.reading() as connection:
        if not sample_of(connection, request.exam).rates:
            raise InputError(TOO_FEW)
    begin_fitting(request.exam, request.person.name)
    request.context.wake()
    return request.go(request.url("calibrate"))


@pages.get("/{proposal}/report")
def report(request: PageRequest) -> Response:
    page = proposals.report_of(request.exam, request.number("proposal"))
    return Response(page, headers=policy_for_report(page), media_type="text/html")


@pages.post("/{proposal}/activate", Who.ADMINISTRATORS, again=calibrate_page)
def activate(request: PageRequest) -> Response:
    number = request.number("proposal")
    proposals.activate_proposal(request.artifacts, request.exam, number, request.person.name)
    if request.typed("rescore"):
        return rescore_now(request)
    return request.go(request.url("runs"), "The calibration is now active for new responses.")


def _choice(request: PageRequest, offered: list[proposals.Proposal], in_force: int | None) -> int:
    """Its place. Until the slider is moved, the one in force or the nearest to the usual rate."""
    if (asked := request.asked_number("choice")) is not None and asked < len(offered):
        return asked
    ranks = [(each.id != in_force, abs(each.forecast.rate - _USUAL_RATE)) for each in offered]
    return ranks.index(min(ranks)) if ranks else 0
