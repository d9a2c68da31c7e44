"""Whose turn it is at one worker, and how large a batch fits in a turn.

Each worker keeps its own accounts. If each is fair, so are all together, and they share no row.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from pictomark.db.tables import LIVE
from pictomark.exams.queueing import Priority

TURN_SECONDS = 0.9  # What a batch should take. Someone who arrives just then waits as long.
HALF_LIFE_SECONDS = 5  # Of the work done for someone, as it counts against them.
MOST_SECONDS_AHEAD = 3  # Those who wait can hold up all other work for this long at a stretch.
# So that a batch of essays takes no more memory than a batch of sentences.
MAX_BATCH_CHARACTERS = 400_000
FIRST_BATCH_CHARACTERS, LEAST_BATCH_CHARACTERS = 30_000, 6_000
_FORGOTTEN = 1e-200  # Until then, the smallest figure still shows who was served longest ago.


class Demand(NamedTuple):
    """One exam's unclaimed work of one sort."""

    priority: Priority
    exam_id: int
    organisation: str
    lane: int | None = LIVE  # None for errands.

    @property
    def account(self) -> tuple[str, bool]:
        """An organisation's own bulk work doesn't count against its people who wait."""
        return self.organisation, self.priority is Priority.AWAITED


class FairShare:
    def __init__(self) -> None:
        self._used: dict[Demand, float] = defaultdict(float)
        self._clock = self._seconds_ahead = 0.0  # Only work moves this clock.
        self._resting_until: dict[Demand, float] = {}
        self._characters: dict[Demand, int] = {}

    def choose(self, demands: Collection[Demand]) -> Demand:
        """Those who wait, or else the organisation that has had least of late, then its exam."""
        awake = [each for each in demands if self._resting_until.get(each, 0) <= self._clock]
        if not any(each.priority <= Priority.BULK for each in awake):
            awake = list(demands)
        waiting = [each for each in awake if each.priority is Priority.AWAITED]
        others = [each for each in awake if each.priority is not Priority.AWAITED]
        if not (waiting and others):
            self._seconds_ahead = 0
        first = [each for each in waiting if self._seconds_ahead < self._most_ahead(each)]
        accounts: dict[tuple[str, bool], float] = defaultdict(float)
        for demand, seconds in self._used.items():
            accounts[demand.account] += seconds

        def place(demand: Demand) -> tuple[float, ...]:
            # A quick errand may have a new picture to read, which takes longer than a few answers.
            handicap = MOST_SECONDS_AHEAD if first and demand.lane is None else 0
            used = accounts[demand.account] + handicap, demand.priority, self._used.get(demand, 0)
            return *used, demand.exam_id

        return min(first or others, key=place)

    def _most_ahead(self, demand: Demand) -> float:
        """A trickle, which catches up each time, shouldn't pay for another's flood or errands."""
        is_trickle = bool(self._resting_until.get(demand))
        return MOST_SECONDS_AHEAD * (3 if is_trickle else 1)

    def charge(self, demand: Demand, seconds: float, *, caught_up: bool = False) -> None:
        """One that has caught up rests for a turn, so that a trickle gathers into batches."""
        fading = 0.5 ** (seconds / HALF_LIFE_SECONDS)
        for each in list(self._used):
            self._used[each] *= fading
            if self._used[each] < _FORGOTTEN:
                del self._used[each], self._resting_until[each]
                self._characters.pop(each, None)
        self._used[demand] += seconds
        self._clock += seconds
        awaited = demand.priority is Priority.AWAITED
        self._seconds_ahead = self._seconds_ahead + seconds if awaited else 0
        self._resting_until[demand] = self._clock + TURN_SECONDS / 2 if caught_up else 0

    def characters(self, demand: Demand) -> int:
        """How many its next batch may hold."""
        return self._characters.get(demand, FIRST_BATCH_CHARACTERS)

    def note_pace(self, demand: Demand, characters: int, seconds: float) -> None:
        """From a full batch. One quick batch may be luck, so the size at most doubles."""
        fitting = min(characters * TURN_SECONDS / seconds, 2 * characters, MAX_BATCH_CHARACTERS)
        self._characters[demand] = max(int(fitting), LEAST_BATCH_CHARACTERS)
