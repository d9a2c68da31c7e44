"""Which attempt counts, each candidate's total, and the figures for each prompt."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from pictomark.calibration.scale import DECIMALS, Mark, Scale
from pictomark.entries import Outcome
from pictomark.formats.gradebook.attempts import QuestionAttempt, SortedAttempts

MOST_COLUMNS, MOST_MISSED = 200, 5
Waiting = Callable[[], Iterable[tuple[str, str]]]  # Each unscored response's candidate and prompt.


class QuestionMark(NamedTuple):
    mark: Mark | None  # None while it is provisional.
    attempt: QuestionAttempt  # The one that counts, or else one that holds the mark up.
    attempts: int


class CandidateRow(NamedTuple):
    candidate: str
    name: str
    has_platform_id: bool
    marks: dict[str, QuestionMark]  # By prompt.
    total: Mark | None  # Of the final marks, if there are any.
    out_of: Mark
    share: float | None  # From 0 to 1. None while the row is incomplete.
    missing: int  # Responses. An absent one may be an import's fault, so it gets no mark.

    @property
    def provisional(self) -> int:
        return sum(each.mark is None for each in self.marks.values())


@dataclass
class PromptFigures:
    """Of the attempts that count."""

    final: int = 0
    provisional: int = 0
    blank: int = 0
    off_topic: int = 0
    total: float = 0
    missed: Counter[str] = field(default_factory=Counter)

    def add(self, counted: QuestionMark) -> None:
        mark, attempt, _ = counted
        if mark is None:
            self.provisional += 1
            return
        self.final += 1
        self.total += mark
        self.blank += attempt.blank
        self.off_topic += attempt.off_topic
        if not attempt.off_topic:
            self.missed.update(attempt.missed)

    @property
    def mean(self) -> float | None:
        return round(self.total / self.final, 2) if self.final else None

    @property
    def on_topic(self) -> int:
        return self.final - self.blank - self.off_topic

    @property
    def most_missed(self) -> list[tuple[str, int]]:
        return sorted(self.missed.items(), key=lambda each: (-each[1], each[0]))[:MOST_MISSED]


class ExamGradebook:
    """Give it every outcome first, and then read it. Its memory doesn't grow with their number."""

    def __init__(
        self, title: str, scale_of: Callable[[str], Scale], waiting: Waiting = tuple
    ) -> None:
        """`scale_of` takes a calibration's version."""
        self.title, self._scale_of, self._waiting = title, cache(scale_of), waiting
        self.scale = Scale()  # That of the last response. Any other's marks are converted.
        self.anonymous = 0
        self._prompts: dict[str, bool] = {}  # Whether a candidate has answered each.
        self._attempts = SortedAttempts()

    def recording(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        """Passes on the outcomes, and adds each."""
        # On both sides, so that a batch or a revision meanwhile can't hide a gap.
        self._add_waiting()
        for place, outcome in enumerate(outcomes, start=1):
            self.add(QuestionAttempt.of(outcome, place))
            yield outcome
        self._add_waiting()

    def _add_waiting(self) -> None:
        for candidate, prompt_id in self._waiting():
            self.add(QuestionAttempt(candidate, prompt_id))

    def add(self, attempt: QuestionAttempt) -> None:
        self._attempts.add(attempt)
        self.anonymous += not attempt.candidate
        self._prompts[attempt.prompt_id] = self._prompts.get(attempt.prompt_id) or bool(
            attempt.candidate
        )
        if attempt.response_id:
            self.scale = self._scale_of(attempt.calibration)

    @property
    def questions(self) -> list[str]:
        """The prompts that candidates have answered, in the order of their first responses."""
        return [name for name, answered in self._prompts.items() if answered]

    @property
    def columns(self) -> list[str]:
        return questions if len(questions := self.questions) <= MOST_COLUMNS else []

    @property
    def by_prompt(self) -> dict[str, PromptFigures]:
        return self._figures[0]

    @property
    def usual_questions(self) -> int:
        return usual_number(self._figures[1])

    def rows(self, usual_questions: int | None = None) -> Iterator[CandidateRow]:
        """In the order of the candidates' ids."""
        usual, scale = usual_questions or self.usual_questions, self.scale
        for candidate, attempts in groupby(self._attempts, attrgetter("candidate")):
            if not candidate:
                continue
            marks = self._marks(its := list(attempts))
            final = [each.mark for each in marks.values() if each.mark is not None]
            questions = max(usual, len(marks))
            total = sum(final)
            share = min(max(0, scale.share(total / questions)), 1)
            yield CandidateRow(
                candidate,
                next((each.name for each in its if each.name), ""),
                any(each.has_platform_id for each in its),
                marks,
                _tidy(total) if final else None,
                _tidy(questions * scale.highest),
                share if len(final) == questions else None,
                questions - len(marks),
            )

    @cached_property
    def _figures(self) -> tuple[dict[str, PromptFigures], Counter[int]]:
        by_prompt = {name: PromptFigures() for name in self._prompts}
        answered: Counter[int] = Counter()
        for candidate, attempts in groupby(self._attempts, attrgetter("candidate")):
            marks: Iterable[QuestionMark]
            if candidate:
                marks = self._marks(attempts).values()
                answered[len(marks)] += 1
            else:
                marks = (self._counted([each]) for each in attempts)
            for each in marks:
                by_prompt[each.attempt.prompt_id].add(each)
        return by_prompt, answered

    def _marks(self, attempts: Iterable[QuestionAttempt]) -> dict[str, QuestionMark]:
        by_prompt = groupby(attempts, attrgetter("prompt_id"))
        return {name: self._counted(list(its)) for name, its in by_prompt}

    def _counted(self, attempts: Sequence[QuestionAttempt]) -> QuestionMark:
        """The best, since a download's order and its dates can't be relied on to give the last."""
        attempts = [each for each in attempts if not each.unfinished] or attempts
        marks = [(self._final_mark(each), each) for each in attempts]
        scored = sum(bool(each.response_id) for each in attempts)
        final = [(mark, each) for mark, each in marks if mark is not None]
        # A provisional attempt may yet turn out the best, unless another has full marks.
        if len(final) == len(marks) or any(mark == self.scale.best for mark, _ in final):
            best = max(final, key=lambda each: (self.scale.share(each[0]), each[1].place))
            return QuestionMark(*best, scored)
        return QuestionMark(None, [each for mark, each in marks if mark is None][-1], scored)

    def _final_mark(self, attempt: QuestionAttempt) -> Mark | None:
        if attempt.blank:
            return self.scale.worst
        if attempt.mark is None:
            return None
        return self.scale.converted(attempt.mark, self._scale_of(attempt.calibration))


def usual_number(candidates: Mapping[int, int]) -> int:
    """From how many candidates answered each number of prompts. An exam may draw a few of many."""
    return max(candidates, key=lambda number: (candidates[number], number), default=0)


def _tidy(total: float) -> Mark:
    return int(total) if (total := round(total, DECIMALS)) % 1 == 0 else total
