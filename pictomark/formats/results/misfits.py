"""Noticing a question whose answers were probably scored against the wrong picture."""

from collections.abc import Mapping

from pictomark.calibration.decisions import Decision

WARNING = (
    "Most responses to {} don't fit the picture. The picture may be the wrong one, or the "
    "responses may come from the wrong column. Check this before you use these marks."
)


def mostly_misfit(decisions: Mapping[Decision, int]) -> bool:
    """An honest class is seldom off topic. Against a like picture, many are only doubted."""
    off, doubted, on = (
        decisions.get(each, 0) for each in (Decision.OFF_TOPIC, Decision.REVIEW, Decision.ON_TOPIC)
    )
    judged = off + doubted + on
    return judged > 1 and (2 * off > judged or (4 * on < judged <= 4 * off))
