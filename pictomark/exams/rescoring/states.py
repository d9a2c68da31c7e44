"""The life of a run."""

from enum import StrEnum


class RunState(StrEnum):
    SCORING = "scoring"
    AWAITING_APPROVAL = "awaiting_approval"
    PUBLISHED = "published"
    REJECTED = "rejected"
    ROLLED_BACK = "rolled_back"
    SUPERSEDED = "superseded"


OPEN = (RunState.SCORING, RunState.AWAITING_APPROVAL)  # An exam has one such run at most.
UNDONE = (RunState.REJECTED, RunState.ROLLED_BACK)
