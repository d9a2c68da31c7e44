"""The one kind of unscorable response for which a course platform is sent a zero."""

from pictomark.calibration.decisions import Decision
from pictomark.entries import Outcome


def is_plainly_blank(outcome: Outcome) -> bool:
    """It has no letter or digit, so there is nothing that we could have misread."""
    entry, result = outcome
    unmarked = result.decision == Decision.UNSCORABLE and result.mark is None
    return unmarked and not any(map(str.isalnum, entry.response.text))
