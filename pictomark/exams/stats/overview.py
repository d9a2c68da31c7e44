"""How an exam or one of its prompts stands, read from the counts alone."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from pictomark.calibration.decisions import Decision
from pictomark.db.dialects import AnyRow
from pictomark.db.stats_tables import counts
from pictomark.db.tables import LIVE, jobs, prompts, responses
from pictomark.exams.exam import Exam
from pictomark.exams.stats.buckets import BUCKETS, Bucket
from pictomark.exams.stats.counting import BANDS, SHOWN, Facet, versions
from pictomark.formats.results.misfits import mostly_misfit

DAYS_SHOWN = 14
FAILURES_SHOWN = 5


class Flagged(NamedTuple):
    """How many of some responses the model flagged."""

    flagged: int = 0
    responses: int = 0

    @property
    def share(self) -> float:
        return self.flagged / max(self.responses, 1)

    def plus(self, flagged: int, responses: int) -> "Flagged":
        return Flagged(self.flagged + flagged, self.responses + responses)


class BucketCounts(Counter[Bucket]):
    def decided(self, decision: Decision) -> int:
        return sum(count for bucket, count in self.items() if bucket.decision == decision)

    @property
    def mostly_misfit(self) -> bool:
        return mostly_misfit({each: self.decided(each) for each in Decision})

    @property
    def reviewed(self) -> int:
        return sum(count for bucket, count in self.items() if bucket.reviewed)

    @property
    def to_review(self) -> int:
        return sum(n for bucket, n in self.items() if bucket.awaits_review)


class Summary:
    def __init__(self) -> None:
        self.buckets, self.unscored = BucketCounts(), 0
        self.always = self.latest_day = Flagged()

    @property
    def earlier(self) -> Flagged:
        """Before the latest day on which responses came."""
        return self.always.plus(-self.latest_day.flagged, -self.latest_day.responses)


@dataclass(frozen=True)
class Overview:
    whole: Summary
    by_prompt: dict[int, Summary]
    bands: list[int]
    marks: dict[float, int]
    days: dict[str, Flagged]  # The latest few, oldest first.


def buckets_of(exam: Exam, prompt_id: int | None = None) -> BucketCounts:
    with exam.database.reading() as connection:
        rows = _sums(connection, _within(exam, prompt_id), Facet.BUCKET)
    return BucketCounts({BUCKETS[row.value]: row.responses for row in rows})


def unscored_in(exam: Exam) -> int:
    """Those that wait, and any that were set aside."""
    with exam.database.reading() as connection:
        return sum(row.responses for row in _sums(connection, _within(exam), Facet.UNSCORED))


def stale_in(exam: Exam) -> int:
    held = select(*prompts.c["id", "picture", "settings"]).where(prompts.c.exam_id == exam.id)
    with exam.database.reading() as connection:
        calibration = exam.calibration(connection)
        in_force = {id_: versions(calibration, *its) for id_, *its in connection.execute(held)}
        rows = _sums(connection, _within(exam), Facet.VERSIONS, by_prompt=True)
    return sum(row.responses for row in rows if _is_stale(row.value, in_force.get(row.prompt_id)))


def _is_stale(made_with: str, in_force: str | None) -> bool:
    """Each is a calibration, a picture and any settings."""
    had, has = made_with.removeprefix(SHOWN).split(), (in_force or "").split()
    keeps_its_picture = made_with.startswith(SHOWN) and had[1:2] != has[1:2]
    return had[:1] != has[:1] if keeps_its_picture else had != has


def calibrations_counting(connection: Connection, exam_id: int) -> set[str]:
    """The versions that the exam's current results were made with."""
    rows = _sums(connection, counts.c.exam_id == exam_id, Facet.VERSIONS)
    return {row.value.removeprefix(SHOWN).split()[0] for row in rows}


def overview_of(exam: Exam, prompt_id: int | None = None) -> Overview:
    within, whole = _within(exam, prompt_id), Summary()
    by_prompt: defaultdict[int, Summary] = defaultdict(Summary)
    with exam.database.reading() as connection:
        for value, count, flagged, its in _sums(connection, within, Facet.BUCKET, by_prompt=True):
            for each in whole, by_prompt[its]:
                each.buckets[BUCKETS[value]] += count
                each.always = each.always.plus(flagged, count)
        for _, count, _, its in _sums(connection, within, Facet.UNSCORED, by_prompt=True):
            for each in whole, by_prompt[its]:
                each.unscored += count
        days = _sums(connection, within, Facet.DAY)[-DAYS_SHOWN:]
        latest = within & (counts.c.value == (days[-1].value if days else ""))
        for _, count, flagged, its in _sums(connection, latest, Facet.DAY, by_prompt=True):
            for each in whole, by_prompt[its]:
                each.latest_day = each.latest_day.plus(flagged, count)
        bands = {int(row.value): row.responses for row in _sums(connection, within, Facet.BAND)}
        marks = {float(row.value): row.responses for row in _sums(connection, within, Facet.MARK)}
    return Overview(
        whole,
        by_prompt,
        [bands.get(band, 0) for band in range(BANDS)],
        dict(sorted(marks.items())),
        {row.value: Flagged(row.flagged, row.responses) for row in days},
    )


def set_aside_in(exam: Exam) -> tuple[int, list[AnyRow]]:
    """How many responses have no result because scoring them failed, and a few of them."""
    failed = (jobs.c.exam_id == exam.id) & (jobs.c.lane == LIVE) & jobs.c.failure.is_not(None)
    named = select(responses.c.id, responses.c.name).select_from(jobs.join(responses))
    with exam.database.reading() as connection:
        if not (count := connection.scalar(select(func.count()).where(failed))):
            return 0, []
        return count, list(connection.execute(named.where(failed).limit(FAILURES_SHOWN)))


def _within(exam: Exam, prompt_id: int | None = None) -> ColumnElement[bool]:
    ours = counts.c.exam_id == exam.id
    return ours if prompt_id is None else ours & (counts.c.prompt_id == prompt_id)


def _sums(
    connection: Connection, within: ColumnElement[bool], facet: Facet, *, by_prompt: bool = False
) -> list[AnyRow]:
    prompt = [counts.c.prompt_id] * by_prompt
    total, flagged = (func.sum(counts.c[name]).label(name) for name in ("responses", "flagged"))
    query = select(counts.c.value, total, flagged, *prompt).where(within, counts.c.facet == facet)
    query = query.group_by(counts.c.value, *prompt).having(total != 0).order_by(counts.c.value)
    return list(connection.execute(query))
