"""Keeping the counts, listings and text index in step with the current results.

Those who hold an exam's ADDING or ALONE lock write one at a time. Workers share their lock, so they
have rows of their own, and take them in a fixed order.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import cache

from sqlalchemy import ColumnElement, Connection, case, delete, func, select, text

from pictomark.db.dialects import AnyRow, AnySelect, among, upsert
from pictomark.db.stats_tables import counts, listings
from pictomark.db.tables import responses, results
from pictomark.exams.outcomes import WITH_OUTCOMES, iso_time
from pictomark.exams.stats.buckets import BUCKET, FLAGS, MARK
from pictomark.exams.stats.search_index import add_to_index, purge_index

BANDS = 10
SHOWN = "shown "
# By facet, value, prompt, and whether the model flagged them.
Counts = Counter[tuple[str, str, int, bool]]


class Facet(StrEnum):
    UNSCORED = "unscored"
    BUCKET = "bucket"
    BAND = "band"  # Of relevance.
    MARK = "mark"
    DAY = "day"  # Of submission, in UTC.
    VERSIONS = "versions"


def versions(calibration: str, picture: str, settings: str, shown: bool = False) -> str:
    """`shown` is for a response that keeps its picture when the prompt gets another."""
    return SHOWN * shown + f"{calibration} {picture} {settings}".rstrip()


def count_submitted(connection: Connection, exam_id: int, prompt_ids: Iterable[int]) -> None:
    _add(connection, exam_id, Counter(map(_unscored, prompt_ids)), by_workers=False)


def count_scored(connection: Connection, exam_id: int, ids: Collection[int]) -> None:
    """For a worker, once it has given these responses their first result."""
    which = among(connection, responses.c.id, ids)
    change = current_counts(connection, which)
    for (facet, _, prompt_id, _), count in list(change.items()):
        if facet == Facet.BUCKET:
            change[_unscored(prompt_id)] -= count
    _list(connection, which)
    add_to_index(connection, ids)
    _add(connection, exam_id, change, by_workers=True)


@contextmanager
def recounting(connection: Connection, exam_id: int, which: ColumnElement[bool]) -> Iterator[None]:
    """Around any other change to the responses that `which` picks out, before it and after."""
    before = current_counts(connection, which)
    yield
    change = current_counts(connection, which)
    change.subtract(before)
    _list(connection, which)
    _add(connection, exam_id, change, by_workers=False)


def merge_counts(connection: Connection, exam_id: int) -> None:
    """After an erasure, since rows that cancel out would still tell of what was there."""
    gone = connection.execute(delete(counts).where(counts.c.exam_id == exam_id).returning(counts))
    _add(connection, exam_id, as_counts(gone), by_workers=False)
    purge_index(connection)


def as_counts(rows: Iterable[AnyRow]) -> Counts:
    """From rows of `counts`."""
    counted: Counts = Counter()
    for row in rows:
        counted[row.facet, row.value, row.prompt_id, True] += row.flagged
        counted[row.facet, row.value, row.prompt_id, False] += row.responses - row.flagged
    return counted


def current_counts(connection: Connection, which: ColumnElement[bool]) -> Counts:
    counted: Counts = Counter()
    for row in connection.execute(_kinds().where(which)):
        prompt_id, bucket, band, mark, submitted_at, decision, *made_with, count = row
        if decision is None:
            counted[_unscored(prompt_id)] += count
            continue
        values = {
            Facet.BUCKET: bucket,
            Facet.BAND: band,
            Facet.MARK: mark,
            Facet.DAY: iso_time(submitted_at)[:10],
            Facet.VERSIONS: versions(*made_with),
        }
        for facet, value in values.items():
            if value is not None:
                counted[facet.value, str(value), prompt_id, decision in FLAGS] += count
    return counted


def _unscored(prompt_id: int) -> tuple[str, str, int, bool]:
    return Facet.UNSCORED.value, "", prompt_id, False


@cache
def _kinds() -> AnySelect:
    band = case(*((results.c.relevance >= at / BANDS, at) for at in reversed(range(BANDS))))
    by_model = results.c["decision", "calibration", "picture", "settings"]
    kinds = responses.c.prompt_id, BUCKET, band, MARK, responses.c.submitted_at, *by_model
    kinds += (responses.c.shown_picture.is_not(None),)
    # By number, because PostgreSQL can't tell that two expressions with parameters are the same.
    places = text(", ".join(str(place) for place in range(1, len(kinds) + 1)))
    return select(*kinds, func.count()).select_from(WITH_OUTCOMES).group_by(places)


@cache
def _listed() -> AnySelect:
    listed = select(*responses.c["id", "exam_id", "prompt_id"], BUCKET).select_from(WITH_OUTCOMES)
    return listed.where(results.c.id.is_not(None))


def _list(connection: Connection, which: ColumnElement[bool]) -> None:
    new = upsert(connection, listings).from_select(listings.c.keys(), _listed().where(which))
    bucket = new.excluded.bucket
    connection.execute(
        new.on_conflict_do_update(
            index_elements=["response_id"],
            set_={"bucket": bucket},
            where=listings.c.bucket != bucket,
        )
    )


def _add(connection: Connection, exam_id: int, change: Counts, *, by_workers: bool) -> None:
    rows = []
    for key in sorted({key[:3] for key, count in change.items() if count}):
        flagged = change[*key, True]
        row = dict(zip(("facet", "value", "prompt_id"), key, strict=True))
        row |= {"responses": flagged + change[*key, False], "flagged": flagged}
        rows.append(row | {"exam_id": exam_id, "by_workers": by_workers})
    if rows:
        add = upsert(connection, counts)
        sums = {name: counts.c[name] + add.excluded[name] for name in ("responses", "flagged")}
        keys = counts.primary_key.columns.keys()
        connection.execute(add.on_conflict_do_update(index_elements=keys, set_=sums), rows)
