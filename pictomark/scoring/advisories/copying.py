"""The advisories that come from comparing responses. The comparing is done first, and elsewhere.

Its finding about a response is a short label, which names no other response. A result records it
among its versions, and so still depends only on its response, its prompt and those.
"""

from collections.abc import Collection
from dataclasses import replace
from enum import StrEnum

from pictomark.calibration.decisions import Decision
from pictomark.scoring.results import Advisory, Result

METHOD = "1"


class Overlap(StrEnum):
    COPY = "copy"
    TEMPLATE = "template"


ADVISORIES = {
    Overlap.COPY: Advisory("copied_response", "The response is very like another response."),
    Overlap.TEMPLATE: Advisory(
        "shared_template", "The response shares long passages with several other responses."
    ),
}


def finding_label(overlaps: Collection[Overlap]) -> str:
    """Such as `1-copy`. Empty if nothing was found."""
    return "-".join([METHOD, *(each for each in Overlap if each in overlaps)]) if overlaps else ""


def with_finding(result: Result, label: str) -> Result:
    """Nobody knows who copied whom, so the mark stays and an examiner decides."""
    if not label:
        return result
    return replace(
        result,
        decision=Decision.REVIEW if result.decision is Decision.ON_TOPIC else result.decision,
        advisories=[*result.advisories, *(ADVISORIES[Overlap(n)] for n in label.split("-")[1:])],
        versions=replace(result.versions, copies=label),
    )


def without_finding(result: Result) -> Result:
    """For deciding again from its raw scores: the decision is left as it was."""
    if not result.versions.copies:
        return result
    own = [each for each in result.advisories if each not in ADVISORIES.values()]
    return replace(result, advisories=own, versions=replace(result.versions, copies=""))
