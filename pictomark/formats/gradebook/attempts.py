"""What a gradebook needs to know of each response."""

from collections.abc import Iterator
from functools import lru_cache
from heapq import merge
from typing import Any, NamedTuple

from pictomark.calibration.decisions import Decision
from pictomark.entries import Outcome
from pictomark.formats.spool import Spool
from pictomark.formats.titles import key
from pictomark.scoring.explanation import points_not_found
from pictomark.writers import name_in

SORTED_AT_ONCE = 50_000
_key = lru_cache(4_096)(key)


class QuestionAttempt(NamedTuple):
    """One response. Without a response_id, it stands for one that is not scored yet."""

    candidate: str
    prompt_id: str
    place: int = 0  # Among the exam's responses.
    response_id: str = ""
    mark: float | None = None  # None unless it is final.
    calibration: str = ""  # Whose scale the mark is on.
    blank: bool = False
    unfinished: bool = False
    off_topic: bool = False
    missed: tuple[str, ...] = ()
    name: str = ""
    has_platform_id: bool = False  # The candidate_id is the export's column "id", as in Canvas.

    @classmethod
    def of(cls, outcome: Outcome, place: int) -> "QuestionAttempt":
        entry, result = outcome
        columns = {_key(title): cell.strip() for title, cell in entry.columns.items()}
        blank = result.is_blank and result.decision == Decision.UNSCORABLE
        # Moodle's report leaves out the texts of an attempt that is still open.
        unfinished = blank and columns.get("status", columns.get("state")) == "In progress"
        marked_by_computer = result.mark == result.model_mark
        return cls(
            entry.candidate,
            result.prompt_id,
            place,
            result.response_id,
            None if result.decision == Decision.REVIEW else result.mark,
            result.override.calibration if result.override else result.versions.calibration,
            blank and not unfinished,
            unfinished,
            result.decision == Decision.OFF_TOPIC,
            tuple(points_not_found(result)) if marked_by_computer else (),
            name_in(columns),
            columns.get("id") == entry.candidate and "section" in columns,
        )


class SortedAttempts:
    """By candidate, then prompt, then place. All but the last few wait in private files."""

    def __init__(self) -> None:
        self._held: list[tuple[Any, ...]] = []
        self._parts: list[Spool[tuple[Any, ...]]] = []

    def add(self, attempt: QuestionAttempt) -> None:
        self._held.append(tuple(attempt))
        if len(self._held) == SORTED_AT_ONCE:
            self._parts.append(Spool(sorted(self._held, key=_order)))
            self._held = []

    def __iter__(self) -> Iterator[QuestionAttempt]:
        self._held.sort(key=_order)
        return map(QuestionAttempt._make, merge(*self._parts, self._held, key=_order))


def _order(attempt: tuple[Any, ...]) -> tuple[Any, ...]:
    return attempt[:3]
