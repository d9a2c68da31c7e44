"""Finding the responses that a filter picks out, a few at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, select, text

from pictomark.calibration.decisions import Decision
from pictomark.db.review_tables import samples
from pictomark.db.search_terms import OF_TEXT, terms_in
from pictomark.db.stats_tables import listings
from pictomark.exams.exam import Exam
from pictomark.exams.stats.buckets import BUCKETS, Bucket
from pictomark.exams.stats.overview import BucketCounts
from pictomark.exams.stats.search_index import holding

SHORTEST_START = 3


class View(NamedTuple):
    title: str
    holds: Callable[[Bucket], bool]

    def size(self, buckets: BucketCounts) -> int:
        return sum(count for bucket, count in buckets.items() if self.holds(bucket))


FLAGGED, ALL, SAMPLE = "flagged", "all", "sample"
VIEWS = {
    FLAGGED: View("Review queue", lambda bucket: bucket.awaits_review),
    "words": View("Suspect words", lambda bucket: bucket.suspect and not bucket.reviewed),
    "review": View("Needs review", lambda bucket: bucket.decision is Decision.REVIEW),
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
    search: str = ""  # Words of the text.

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
        """Short words begin too many others, so a search that has only those takes them whole."""
        terms = terms_in(self.search, self.exam.id, OF_TEXT)
        whole = all(len(word) < SHORTEST_START for word in self.search.split())
        return holding(connection, terms, self._is_listed, response, size, whole=whole)
