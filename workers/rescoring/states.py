"""The life of a run."""

from enum import StrEnum


class State(StrEnum):
    SCORING = "scoring"
    AWAITING_APPROVAL = "awaiting_approval"
    PUBLISHED = "published"
    REJECTED = "rejected"
    ROLLED_BACK = "rolled_back"
    SUPERSEDED = "superseded"


OPEN = (State.SCORING, State.AWAITING_APPROVAL)  # An exam has one such run at most.
UNDONE = (State.REJECTED, State.ROLLED_BACK)
