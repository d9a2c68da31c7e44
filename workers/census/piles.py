"""The piles into which scored responses fall. Every filter of the review page is a few of them."""

from itertools import product
from typing import NamedTuple

from sqlalchemy import case, func

from calibration.decisions import Decision
from workers.store.tables import overrides, results, standings

FLAGS = (Decision.OFF_TOPIC, Decision.REVIEW)


class Pile(NamedTuple):
    decision: Decision  # The one that counts.
    suspect: bool  # Whether a word is flagged.
    reviewed: bool

    @property
    def awaits_review(self) -> bool:
        return self.decision in FLAGS and not self.reviewed


# A pile is stored as its place here.
PILES = [Pile(*each) for each in product(Decision, (False, True), (False, True))]
PILE = (
    case(
        {each.value: PILES.index(Pile(each, False, False)) for each in Decision},
        value=func.coalesce(overrides.c.decision, results.c.decision),
    )
    + case((results.c.suspects > 0, 2), else_=0)
    + case((standings.c.override_id.is_not(None), 1), else_=0)
)
