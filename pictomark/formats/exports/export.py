"""What all exports have in common, and the two ways in which they are laid out."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from pictomark.formats.answer_text import answer_in
from pictomark.formats.grids.grid import Grid, Line, require_modest_size
from pictomark.formats.made_ids import IdMaker
from pictomark.formats.questions import Question
from pictomark.formats.rich_text import plain_text
from pictomark.formats.spool import Spool
from pictomark.formats.titles import distinct

LEADING_TITLES = ("response_id", "prompt_id", "text", "question", "candidate_id")


class Export(Protocol):
    @property
    def kind(self) -> str: ...

    @property
    def learner_title(self) -> str:
        """What identifies the learners, or nothing."""

    @property
    def attempt_title(self) -> str:
        """What tells a learner's attempts apart, or nothing."""

    @property
    def notes(self) -> Sequence[str]: ...

    def questions(self) -> list[Question]: ...

    def responses(self, prompt_ids: Collection[str]) -> Grid:
        """The answers to these questions, under the `LEADING_TITLES` and then the export's own."""


class Asked(NamedTuple):
    prompt_id: str
    place: int  # Of the answers' column.
    wording: str = ""
    wording_place: int | None = None  # Where each learner may have been asked something else.
    personal: bool = False  # It asks who the learner is.


@dataclass(frozen=True)
class AttemptTable:
    """An export with a row for each attempt, and a column for each question."""

    kind: str
    grid: Grid
    asked: Sequence[Asked]
    learner: Sequence[int]  # The columns that together identify the learner,
    attempt: int | None  # and the one that tells a learner's attempts apart.
    clean: Callable[[str], str] = str  # Undoes what only this platform does to a cell.

    @property
    def learner_title(self) -> str:
        return ", ".join(self.grid.titles[place] for place in self.learner)

    @property
    def attempt_title(self) -> str:
        return "" if self.attempt is None else self.grid.titles[self.attempt].strip()

    @property
    def notes(self) -> Sequence[str]:
        return self.grid.notes

    def questions(self) -> list[Question]:
        found = []
        for each in self.asked:
            wordings = dict.fromkeys(self._wording(each, cells) for _, cells in self.grid.rows)
            worded = list(filter(None, wordings))
            titles = self.grid.titles[each.place], next(iter(worded), "")
            answers = [answer_in(self.clean(cell)) for cell in self.grid.column(each.place)]
            found.append(Question(each.prompt_id, titles, answers, each.personal, len(worded) > 1))
        return found

    def responses(self, prompt_ids: Collection[str]) -> Grid:
        chosen = [each for each in self.asked if each.prompt_id in prompt_ids]
        used = {place for each in chosen for place in (each.place, each.wording_place)}
        kept = [place for place in range(len(self.grid.titles)) if place not in used]
        ids = IdMaker()
        rows = Spool[Line]()
        for line, cells in self.grid.rows:
            attempt = "" if self.attempt is None else cells[self.attempt]
            if self._is_summary(cells, attempt):
                continue
            learner = ", ".join(filter(None, (cells[place].strip() for place in self.learner)))
            others = [cells[place] for place in kept]
            for each in chosen:
                text = self.clean(cells[each.place])
                made = ids.make(learner, attempt, each.prompt_id, text)
                leading = [made, each.prompt_id, text, self._wording(each, cells), learner]
                rows.append((line, leading + others))
        titles = [self.grid.titles[place].strip() for place in kept]
        named = distinct([*LEADING_TITLES, *titles])
        untitled = {len(LEADING_TITLES) + at for at, title in enumerate(titles) if not title}
        return Grid(
            self.grid.name, ["" if at in untitled else t for at, t in enumerate(named)], rows
        )

    def _is_summary(self, cells: list[str], attempt: str) -> bool:
        """As Moodle's "Overall average": a label and numbers, with no time, learner or answer."""
        if self.attempt is None or any(map(str.isdigit, attempt)):
            return False
        # The label stands in the first column, which may be the learners' names.
        worded = [*filter(None, self.learner), *(each.place for each in self.asked)]
        return not any(letter.isalpha() for place in worded for letter in cells[place])

    def _wording(self, asked: Asked, cells: list[str]) -> str:
        place = asked.wording_place
        return plain_text(asked.wording if place is None else self.clean(cells[place]))


class ListedAnswer(NamedTuple):
    line: int
    candidate: str
    prompt_id: str
    text: str
    details: Mapping[str, str]
    wording: str = ""


@dataclass(frozen=True)
class AnswerList:
    """An export that gives its answers one by one."""

    kind: str
    name: str
    answers: Sequence[ListedAnswer]
    learner_title: str
    attempt_title: str = ""
    notes: Sequence[str] = ()

    def questions(self) -> list[Question]:
        texts: defaultdict[str, list[str]] = defaultdict(list)
        wordings: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for each in self.answers:
            texts[each.prompt_id].append(answer_in(each.text))
            wordings[each.prompt_id][each.wording] = None
        return [
            Question(name, list(wordings[name])[:1], its, varies=len(wordings[name]) > 1)
            for name, its in texts.items()
        ]

    def responses(self, prompt_ids: Collection[str]) -> Grid:
        chosen = [each for each in self.answers if each.prompt_id in prompt_ids]
        titles = list(dict.fromkeys(title for each in chosen for title in each.details))
        require_modest_size(self.name, len(titles), len(chosen))
        ids = IdMaker()
        rows: list[Line] = []
        for line, candidate, prompt_id, text, details, wording in chosen:
            attempt = details.get(self.attempt_title, "")
            made = ids.make(candidate, attempt, prompt_id, plain_text(text))
            others = (details.get(title, "") for title in titles)
            rows.append((line, [made, prompt_id, text, wording, candidate, *others]))
        return Grid(self.name, distinct([*LEADING_TITLES, *titles]), rows)
