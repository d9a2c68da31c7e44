"""From a labelled sample to a calibration in force."""

from starlette.responses import Response

from calibration.choosing import USUAL_DOUBTFUL, USUAL_RANDOM
from calibration.guarantee import Risk, answers_needed
from encoders.errors import InputError
from pictomark.console.headers import policy_for_report
from pictomark.console.pages.runs import CHANGES_LISTED, rescore_now
from pictomark.console.routing import Pages, Who
from pictomark.console.visit import Visit
from pictomark.console.wording import counted
from workers.calibrating import proposals
from workers.calibrating.fittings import latest_fitting
from workers.calibrating.labels import TOO_FEW, sample_of
from workers.calibrating.samples import MOST_IN_A_DRAW, draw_sample
from workers.census.overview import piles_of
from workers.rescoring.changes import changes_proposed
from workers.reviewing.verdicts import last_verdict

pages = Pages("/exams/{exam}/calibrate")
_USUAL_RATE = Risk().false_flags


@pages.get()
def calibrate_page(visit: Visit) -> Response:
    exam = visit.exam
    with visit.database.reading() as connection:
        sample, fitting = sample_of(connection, exam), latest_fitting(connection, exam)
        undoable = last_verdict(connection, exam, visit.person)
    offered = proposals.proposals_of(exam, fitting.id) if fitting else []
    version = exam.current_calibration()
    choice, after = _choice(visit, offered, version), visit.asked_number("after") or 0
    return visit.page(
        "calibrate",
        piles=piles_of(exam),
        sample=sample,
        undoable=undoable,
        too_few=TOO_FEW,
        usual={"random": USUAL_RANDOM, "doubtful": USUAL_DOUBTFUL, "rate": _USUAL_RATE},
        needed=answers_needed(_USUAL_RATE),
        most=MOST_IN_A_DRAW,
        fitting=fitting,
        offered=offered,
        choice=choice,
        changes=offered and changes_proposed(exam, offered[choice].id, after, CHANGES_LISTED + 1),
        listed=CHANGES_LISTED,
        in_force=visit.library.calibration(version),
        report_in_force=proposals.proposal_in_force(exam),
    )


@pages.post("/sample", again=calibrate_page)
def draw(visit: Visit) -> Response:
    sizes = (visit.typed_number(name, "Each size") or 0 for name in ("random", "doubtful"))
    drawn = draw_sample(visit.library, visit.exam, *sizes)
    return visit.go(visit.url("calibrate"), f"Added {counted(drawn, 'response')} to the sample.")


@pages.post("/fit", again=calibrate_page)
def fit(visit: Visit) -> Response:
    with visit.database.reading() as connection:
        if not sample_of(connection, visit.exam).rates:
            raise InputError(TOO_FEW)
    visit.backstage.fit(visit.exam, visit.person.name)
    return visit.go(visit.url("calibrate"))


@pages.get("/{proposal}/report")
def report(visit: Visit) -> Response:
    page = proposals.report_of(visit.exam, visit.number("proposal"))
    return Response(page, headers=policy_for_report(page), media_type="text/html")


@pages.post("/{proposal}/activate", Who.ADMINISTRATORS, again=calibrate_page)
def activate(visit: Visit) -> Response:
    number = visit.number("proposal")
    proposals.activate_proposal(visit.library, visit.exam, number, visit.person.name)
    if visit.typed("rescore"):
        return rescore_now(visit)
    return visit.go(visit.url("runs"), "The calibration is in force for new responses.")


def _choice(visit: Visit, offered: list[proposals.Proposal], in_force: str) -> int:
    """Its place. Until the slider is moved, the one in force or the nearest to the usual rate."""
    if (asked := visit.asked_number("choice")) is not None and asked < len(offered):
        return asked
    ranks = [(each.version != in_force, abs(each.forecast.rate - _USUAL_RATE)) for each in offered]
    return ranks.index(min(ranks)) if ranks else 0
