"""The buckets that scored responses fall into. Each filter of the review page is a few of them."""

from itertools import product, starmap
from typing import NamedTuple

from sqlalchemy import Text, case, func

from pictomark.calibration.decisions import Decision
from pictomark.db.tables import current_results, overrides, results

FLAGS = (Decision.OFF_TOPIC, Decision.REVIEW)
_SUSPECT, _REVIEWED = "+suspect", "+reviewed"


class Bucket(NamedTuple):
    decision: Decision  # The one that counts.
    suspect: bool  # Whether a word is flagged.
    reviewed: bool

    @property
    def awaits_review(self) -> bool:
        return self.decision in FLAGS and not self.reviewed

    @property
    def name(self) -> str:
        """As it is stored, such as "review+suspect"."""
        return self.decision.value + _SUSPECT * self.suspect + _REVIEWED * self.reviewed


BUCKETS = {
    bucket.name: bucket
    for bucket in starmap(Bucket, product(Decision, (False, True), (False, True)))
}
# The name of a scored response's bucket, in SQL.
BUCKET = (
    func.coalesce(overrides.c.decision, results.c.decision, type_=Text)
    + case((results.c.suspects > 0, _SUSPECT), else_="")
    + case((current_results.c.override_id.is_not(None), _REVIEWED), else_="")
)
