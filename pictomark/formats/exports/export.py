"""What all exports have in common, and how one with a column for each question is read."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from pictomark.formats.grids.grid import Grid, Line
from pictomark.formats.made_ids import IdMaker
from pictomark.formats.questions import Question
from pictomark.formats.spool import Spool
from pictomark.formats.titles import distinct

LEADING_TITLES = ("response_id", "prompt_id", "text", "question", "candidate_id")


class Export(Protocol):
    @property
    def kind(self) -> str: ...

    @property
    def learner_title(self) -> str:
        """What identifies the learners, or nothing."""

    def questions(self) -> list[Question]: ...

    def responses(self, prompt_ids: Collection[str]) -> Grid:
        """The answers to these questions, under the `LEADING_TITLES` and then the export's own."""


class Asked(NamedTuple):
    prompt_id: str
    place: int  # Of the answers' column.
    wording: str = ""
    wording_place: int | None = None  # Where each learner may have been asked something else.


@dataclass(frozen=True)
class AttemptTable:
    """An export with a row for each attempt."""

    kind: str
    grid: Grid
    asked: Sequence[Asked]
    learner: Sequence[int]  # The columns that together identify the learner,
    attempt: int  # and the one that tells a learner's attempts apart.
    clean: Callable[[str], str] = str  # Empties a cell that holds the platform's word for nothing.

    @property
    def learner_title(self) -> str:
        return ", ".join(self.grid.titles[place] for place in self.learner)

    def questions(self) -> list[Question]:
        found = []
        for each in self.asked:
            wordings = (self._wording(each, cells) for _, cells in self.grid.rows)
            titles = self.grid.titles[each.place], next(filter(None, wordings), "")
            answers = list(map(self.clean, self.grid.column(each.place)))
            found.append(Question(each.prompt_id, titles, answers))
        return found

    def responses(self, prompt_ids: Collection[str]) -> Grid:
        chosen = [each for each in self.asked if each.prompt_id in prompt_ids]
        used = {place for each in chosen for place in (each.place, each.wording_place)}
        kept = [place for place in range(len(self.grid.titles)) if place not in used]
        ids = IdMaker()
        rows = Spool[Line]()
        for line, cells in self.grid.rows:
            if self._is_summary(cells):
                continue
            learner = ", ".join(filter(None, (cells[place].strip() for place in self.learner)))
            others = [cells[place] for place in kept]
            for each in chosen:
                text = self.clean(cells[each.place])
                # Times may be to the minute, and an unfinished attempt gains its text later.
                made = ids.make(learner, cells[self.attempt], each.prompt_id, text)
                leading = [made, each.prompt_id, text, self._wording(each, cells), learner]
                rows.append((line, leading + others))
        titles = [self.grid.titles[place].strip() for place in kept]
        named = distinct([*LEADING_TITLES, *titles])
        untitled = {len(LEADING_TITLES) + at for at, title in enumerate(titles) if not title}
        return Grid(
            self.grid.name, ["" if at in untitled else t for at, t in enumerate(named)], rows
        )

    def _is_summary(self, cells: list[str]) -> bool:
        """As Moodle's "Overall average": a label and numbers, with no time, learner or answer."""
        if any(map(str.isdigit, cells[self.attempt])):
            return False
        # The label stands in the first column, which may be the learners' names.
        worded = [*filter(None, self.learner), *(each.place for each in self.asked)]
        return not any(letter.isalpha() for place in worded for letter in cells[place])

    def _wording(self, asked: Asked, cells: list[str]) -> str:
        place = asked.wording_place
        return asked.wording if place is None else self.clean(cells[place])
