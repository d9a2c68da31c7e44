"""Finding the responses that a filter picks out, a few at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, func, literal, select, text

from pictomark.calibration.decisions import Decision
from pictomark.db.dialects import TypedText
from pictomark.db.review_tables import samples
from pictomark.db.stats_tables import listings
from pictomark.db.tables import responses
from pictomark.exams.exam import Exam
from pictomark.exams.stats.buckets import BUCKETS, Bucket
from pictomark.exams.stats.overview import BucketCounts


class View(NamedTuple):
    title: str
    holds: Callable[[Bucket], bool]

    def size(self, buckets: BucketCounts) -> int:
        return sum(count for bucket, count in buckets.items() if self.holds(bucket))


FLAGGED, ALL, SAMPLE = "flagged", "all", "sample"
VIEWS = {
    FLAGGED: View("To review", lambda bucket: bucket.awaits_review),
    "words": View("Suspect words", lambda bucket: bucket.suspect and not bucket.reviewed),
    "review": View("In doubt", lambda bucket: bucket.decision is Decision.REVIEW),
    "off_topic": View("Off topic", lambda bucket: bucket.decision is Decision.OFF_TOPIC),
    "on_topic": View("On topic", lambda bucket: bucket.decision is Decision.ON_TOPIC),
    "unscorable": View("Unscorable", lambda bucket: bucket.decision is Decision.UNSCORABLE),
    "reviewed": View("Reviewed", lambda bucket: bucket.reviewed),
    ALL: View("All", lambda _: True),
}
UNLABELLED = View("Sample to label", lambda bucket: not bucket.reviewed)


@dataclass(frozen=True)
class Selection:
    exam: Exam
    view: str = FLAGGED  # One of the VIEWS, or the SAMPLE.
    prompt_id: int | None = None
    search: str = ""

    @property
    def shown_as(self) -> View:
        return UNLABELLED if self.view == SAMPLE else VIEWS[self.view]

    def after(self, connection: Connection, response: int, size: int) -> list[int]:
        """The ids of the next few. After 0 come the first."""
        if self.view == SAMPLE:
            return self._in_sample(connection, response, size)
        if self.search:
            return self._searched(connection, response, size)
        # Each bucket is a range of an index, so the cost depends on `size` alone.
        owner = "exam_id = :exam" if self.prompt_id is None else "prompt_id = :prompt"
        ranges = " UNION ALL ".join(
            f"SELECT * FROM (SELECT response_id, exam_id FROM listings WHERE {owner} AND bucket = "
            f"'{name}' AND response_id > :after ORDER BY response_id LIMIT :size) AS range_{at}"
            for at, name in enumerate(self._buckets())
        )
        values = {"exam": self.exam.id, "prompt": self.prompt_id, "after": response, "size": size}
        rows = connection.execute(text(ranges), values)
        return sorted(id_ for id_, exam_id in rows if exam_id == self.exam.id)[:size]

    def _buckets(self) -> list[str]:
        return [name for name, bucket in BUCKETS.items() if self.shown_as.holds(bucket)]

    def _is_listed(self, id_: ColumnElement[int]) -> ColumnElement[bool]:
        its = select(listings.c.bucket).where(listings.c.response_id == id_)
        if self.prompt_id is not None:
            its = its.where(listings.c.prompt_id == self.prompt_id)
        return its.scalar_subquery().in_(self._buckets())

    def _in_sample(self, connection: Connection, response: int, size: int) -> list[int]:
        ours = samples.c.exam_id == self.exam.id
        place = connection.scalar(
            select(samples.c.place).where(ours, samples.c.response_id == response)
        )
        later = select(samples.c.response_id).where(
            ours, samples.c.place > (place or 0), self._is_listed(samples.c.response_id)
        )
        return list(connection.scalars(later.order_by(samples.c.place).limit(size)))

    def _searched(self, connection: Connection, response: int, size: int) -> list[int]:
        """An id or a candidate is found by its index. Anything else is sought in the texts."""
        ours, listed = responses.c.exam_id == self.exam.id, self._is_listed(responses.c.id)
        known = set(connection.scalars(select(responses.c.id).where(ours, self._is("name"))))
        by_candidate = select(responses.c.id, responses.c.exam_id).where(self._is("candidate"))
        known |= {id_ for id_, its in connection.execute(by_candidate) if its == self.exam.id}
        if known:
            found = select(responses.c.id).where(responses.c.id.in_(known), listed)
            return sorted(id_ for id_ in connection.scalars(found) if id_ > response)[:size]
        escaped = self.search.replace("/", "//").replace("%", "/%").replace("_", "/_")
        pattern = func.lower(literal(f"%{escaped}%", TypedText))
        holding = func.lower(responses.c.text).like(pattern, escape="/")
        later = select(responses.c.id).where(ours, responses.c.id > response, holding, listed)
        return list(connection.scalars(later.order_by(responses.c.id).limit(size)))

    def _is(self, column: str) -> ColumnElement[bool]:
        return responses.c[column] == bindparam(None, self.search, TypedText)
