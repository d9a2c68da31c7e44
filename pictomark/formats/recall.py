"""What is known from an exam's earlier files, so that the next is read in the same way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pictomark.formats.answer_text import gist
from pictomark.formats.questions import Question
from pictomark.formats.titles import key


@dataclass
class Recall:
    about: dict[str, str] = field(default_factory=dict)  # Prompts, by `titles_of` a question.
    columns: dict[str, str] = field(default_factory=dict)
    encoding: str = ""
    answers: dict[str, set[str]] = field(default_factory=dict)  # Some of each prompt's, as gists.
    learners: set[str] = field(default_factory=set)

    def prompt_answered(self, answers: Iterable[str], prompts: Sequence[str]) -> str:
        """The one of these prompts that already holds most of these answers, or nothing."""
        return _most_shared(
            set(map(gist, answers)) - {""}, {p: self.answers.get(p, set()) for p in prompts}
        )

    def prompt_for(self, question: Question, prompts: Sequence[str]) -> str | None:
        """Empty for a question that was left out, and None for one that is new."""
        if answered := self.prompt_answered(question.answers, prompts):
            return answered
        chosen = (self.about[title] for title in titles_of(question) if title in self.about)
        return next((each for each in chosen if not each or each in prompts), None)

    def learner_title(self, columns: Mapping[str, set[str]]) -> str:
        """Of the column that names the learners whom the exam already has, or nothing."""
        return _most_shared(self.learners, columns)


def titles_of(question: Question) -> list[str]:
    """Its wording first. Its number counts only if it has nothing else, since numbers move."""
    return [key(title)[:200] for title in reversed(question.titles) if title] or [
        question.prompt_id
    ]


def _most_shared(values: set[str], others: Mapping[str, set[str]]) -> str:
    shared = {name: len(values & its) for name, its in others.items()}
    likely = [name for name, n in shared.items() if 2 * n > min(len(values), len(others[name]))]
    return max(likely, key=shared.__getitem__, default="")
