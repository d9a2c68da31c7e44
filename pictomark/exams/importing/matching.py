"""Finding the stored response that a row stands for, when the file gives no ids.

A response is one learner's attempt at one question. Between two downloads its text may arrive,
its times may be rewritten, and the columns around it may change. So no one digest can name it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from pictomark.formats.answer_text import gist
from pictomark.formats.exports.contents import CLOCK, holds_times
from pictomark.formats.titles import key

TIME_ZONE_STEP = 15  # Minutes.


class Traits:
    """What can identify a response, whether it is stored or in the file."""

    def __init__(
        self,
        prompt: str,
        text: str,
        candidate: str,
        columns: Mapping[str, str],
        attempt_title: str,
        arrival: float = 0,
    ) -> None:
        self.prompt, self.text, self.columns = prompt, gist(text), columns
        self.candidate, self.arrival = as_label(candidate), arrival
        attempt = columns.get(attempt_title)
        if attempt is None and attempt_title:  # The download's language may have changed.
            attempt = next((cell for cell in columns.values() if holds_times([cell])), "")
        self.attempt = key(attempt or "") if any(map(str.isdigit, attempt or "")) else ""
        clock = CLOCK.search(attempt or "")
        # No time zone, date format or spreadsheet program changes this.
        self.minute = int(clock[1]) % TIME_ZONE_STEP if clock else None

    @cached_property
    def labels(self) -> set[str]:
        return {self.candidate, *map(as_label, self.columns.values())} - {""}

    def is_from_another_learner(self, other: "Traits") -> bool:
        """One download may know a learner by name, and the next by address."""
        if not (self.candidate and other.candidate) or self.candidate == other.candidate:
            return False
        shown = (a.candidate in b.labels for a, b in ((self, other), (other, self)))
        return (self.candidate + other.candidate).isdigit() or not any(shown)

    def is_same_attempt(self, other: "Traits") -> bool:
        return self.attempt == other.attempt

    def may_be_same_attempt(self, other: "Traits") -> bool:
        if self.minute is not None and other.minute is not None:
            return self.minute == other.minute
        has_time = self.minute is not None or other.minute is not None
        return has_time or not (self.attempt and other.attempt) or self.is_same_attempt(other)


def as_label(cell: str) -> str:
    """A spreadsheet program drops the zeros from 007."""
    return " ".join(cell.casefold().split()).lstrip("0'-")


class Matcher:
    """Pairs rows with stored responses, one to one, on the best evidence first."""

    def __init__(
        self,
        rows: Sequence[Traits],
        stored: Sequence[Traits],
        telling: set[str],
        arrivals: set[float],
    ) -> None:
        """`telling` has the titles that tell rows apart, and `arrivals` the times of import of
        the responses that the file is already known to repeat."""
        self._rows, self._stored, self._telling = rows, stored, telling
        self._arrivals, self._rewritten = set(arrivals), False
        self._taken: set[int] = set()
        self._pairs: dict[int, int] = {}

    def pairs(self) -> dict[int, int]:
        """Places in `stored`, by place in `rows`."""
        self._pair(Traits.is_same_attempt, same_text=True)
        self._pair(Traits.may_be_same_attempt, same_text=True)
        self._pair_by_text_alone()
        self._pair(lambda row, old: row.is_same_attempt(old) and self._is_changed(row, old))
        self._pair(lambda row, old: self._is_retimed(row, old) and self._is_changed(row, old))
        return self._pairs

    def maybe_edits(self) -> int:
        """Once they are paired: the rows left that could be a learner's edit or a new attempt."""
        absent = {
            (old.prompt, old.candidate)
            for place, old in enumerate(self._stored)
            if old.candidate and place not in self._taken
        }
        left = (row for at, row in enumerate(self._rows) if at not in self._pairs)
        return sum(not row.attempt and (row.prompt, row.candidate) in absent for row in left)

    def _names(self, row: Traits) -> list[str]:
        telling = (as_label(cell) for title, cell in row.columns.items() if title in self._telling)
        return list(filter(None, [row.candidate, *telling]))

    def _pair(self, fits: Callable[[Traits, Traits], bool], same_text: bool = False) -> None:
        rows = [(at, row) for at, row in enumerate(self._rows) if at not in self._pairs]
        sought = {name for _, row in rows for name in self._names(row)}
        index: defaultdict[tuple[str, str, str], list[int]] = defaultdict(list)
        for place, old in enumerate(self._stored):
            for label in () if place in self._taken else old.labels & sought:
                index[old.prompt, old.text * same_text, label].append(place)
        for at, row in rows:
            keys = ((row.prompt, row.text * same_text, name) for name in self._names(row))
            for place in (each for its in keys for each in index.get(its, ())):
                old = self._stored[place]
                if place in self._taken or row.is_from_another_learner(old):
                    continue
                if fits(row, old):
                    self._join(at, place)
                    break

    def _pair_by_text_alone(self) -> None:
        """For anonymous rows with nothing else to know them by, in a file that mostly repeats."""
        index: defaultdict[tuple[str, str, int | None], list[int]] = defaultdict(list)
        for place, old in reversed(list(enumerate(self._stored))):
            if place not in self._taken and not old.candidate:
                index[old.prompt, old.text, old.minute].append(place)
        found = {}
        for at, row in enumerate(self._rows):
            named = any(not holds_times([name]) for name in self._names(row))
            alike = index[row.prompt, row.text, row.minute]
            if at not in self._pairs and alike and not (named and self._is_named(alike[-1], row)):
                found[at] = alike.pop()
        sizes = Counter(old.arrival for old in self._stored)
        repeated = Counter(self._stored[at].arrival for at in (*found.values(), *self._taken))
        for at, place in found.items():
            arrival = self._stored[place].arrival
            most = 0.8 * min(sizes[arrival], len(self._rows))
            if self._rows[at].minute is not None or repeated[arrival] >= most:
                self._join(at, place)

    def _is_named(self, place: int, row: Traits) -> bool:
        """Whether both have a column that tells learners apart, so that they would have agreed."""
        old = self._stored[place].columns
        shared = [cell for title in self._telling & row.columns.keys() if (cell := old.get(title))]
        return bool(row.candidate) or any(not holds_times([cell]) for cell in shared)

    def _is_retimed(self, row: Traits, old: Traits) -> bool:
        """A time is doubted only in a file that has been seen to write its times anew."""
        doubted = self._rewritten or not (row.attempt and old.attempt)
        return doubted and row.may_be_same_attempt(old)

    def _is_changed(self, row: Traits, old: Traits) -> bool:
        """A namesake in another class's file, or another week's answer, is a new response."""
        repeats = old.arrival in self._arrivals
        if row.candidate and old.candidate:
            return repeats or not old.text or bool(row.attempt and old.attempt)
        names = self._names(row)
        return repeats and 2 * sum(name in old.labels for name in names) > len(names)

    def _join(self, at: int, place: int) -> None:
        if at not in self._pairs and place not in self._taken:
            row, old = self._rows[at], self._stored[place]
            self._pairs[at] = place
            self._taken.add(place)
            if row.text:
                self._arrivals.add(old.arrival)
            self._rewritten |= bool(row.attempt and old.attempt and row.attempt != old.attempt)


def telling_titles(rows: Iterable[Mapping[str, str]]) -> set[str]:
    """Of the columns that are filled, and whose values mostly differ from row to row."""
    distinct = {tuple(columns.items()) for columns in rows}
    values: defaultdict[str, set[str]] = defaultdict(set)
    for columns in distinct:
        for title, cell in columns:
            values[title].add(as_label(cell))
    return {title for title, its in values.items() if 2 * len(its - {""}) > len(distinct)}
