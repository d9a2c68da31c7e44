"""The buckets that scored responses fall into. Each filter of the review page is a few of them."""

from itertools import product
from typing import NamedTuple

from sqlalchemy import case, func

from pictomark.calibration.decisions import Decision
from pictomark.db.tables import current_results, overrides, results

FLAGS = (Decision.OFF_TOPIC, Decision.REVIEW)


class Bucket(NamedTuple):
    decision: Decision  # The one that counts.
    suspect: bool  # Whether a word is flagged.
    reviewed: bool

    @property
    def awaits_review(self) -> bool:
        return self.decision in FLAGS and not self.reviewed


# A pile is stored as its place here.
BUCKETS = [Bucket(*each) for each in product(Decision, (False, True), (False, True))]
BUCKET = (
    case(
        {each.value: BUCKETS.index(Bucket(each, False, False)) for each in Decision},
        value=func.coalesce(overrides.c.decision, results.c.decision),
    )
    + case((results.c.suspects > 0, 2), else_=0)
    + case((current_results.c.override_id.is_not(None), 1), else_=0)
)
