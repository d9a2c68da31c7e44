"""The buckets that scored responses fall into. Each filter of the review page is a few of them."""

from itertools import product, starmap
from typing import NamedTuple

from sqlalchemy import Text, case, func

from pictomark.calibration.decisions import Decision
from pictomark.db.tables import current_results, overrides, results

FLAGS = (Decision.OFF_TOPIC, Decision.REVIEW)
_SUSPECT, _REVIEWED, _UNMARKED = "+suspect", "+reviewed", "+unmarked"


class Bucket(NamedTuple):
    decision: Decision  # The one that counts.
    suspect: bool  # Whether a word is flagged.
    reviewed: bool
    unmarked: bool  # It isn't blank, and only a person can give its mark.

    @property
    def awaits_review(self) -> bool:
        """An examiner can leave a response in doubt, or without a mark. Then it still waits."""
        if self.decision is Decision.OFF_TOPIC:
            return not self.reviewed
        return self.decision is Decision.REVIEW or self.unmarked

    @property
    def name(self) -> str:
        """As it is stored, such as "review+suspect"."""
        signs = _SUSPECT * self.suspect, _REVIEWED * self.reviewed, _UNMARKED * self.unmarked
        return self.decision.value + "".join(signs)


BUCKETS = {
    bucket.name: bucket
    for bucket in starmap(Bucket, product(Decision, *[(False, True)] * 3))
    if bucket.decision is Decision.UNSCORABLE or not bucket.unmarked
}
MARK = case((current_results.c.override_id.is_(None), results.c.mark), else_=overrides.c.mark)
_IS_BLANK = results.c.record.contains('"code":"blank"')
# The name of a scored response's bucket, in SQL.
BUCKET = (
    func.coalesce(overrides.c.decision, results.c.decision, type_=Text)
    + case((results.c.suspects > 0, _SUSPECT), else_="")
    + case((current_results.c.override_id.is_not(None), _REVIEWED), else_="")
    + case((MARK.is_(None) & ~_IS_BLANK, _UNMARKED), else_="")
)
