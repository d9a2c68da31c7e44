"""Deciding which of a file's questions are about which pictures."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pictomark.errors import InputError
from pictomark.formats.exports.contents import filled, holds_sentences, typical_words
from pictomark.formats.picture_folder import only_picture, picture_files, prompt_name
from pictomark.formats.titles import key

THE_ONLY_ONE = ""  # In place of a question's name.
QUESTIONS_NAMED, TITLE_SHOWN = 8, 50
VARIES = (
    "The wording of {} isn't the same for all candidates. If their pictures differed too, split "
    "the file by wording."
)
_NUMBER = re.compile(r"q?(\d{1,3})")


class Question(NamedTuple):
    prompt_id: str
    titles: Sequence[str] = ()  # Its column's title and its wording, as far as the file has them.
    answers: Sequence[str] = ()
    personal: bool = False  # It asks who the learner is.
    varies: bool = False  # Its wording isn't the same for all learners.
    number: int | None = None  # By which the user calls it, if that isn't its own.

    def __str__(self) -> str:
        title = " ".join(next(filter(None, reversed(self.titles)), "").split())
        short = title[:TITLE_SHOWN] + "…" * (len(title) > TITLE_SHOWN)
        name = repr(self.prompt_id[:60])[1:-1]
        return f"{name} {short!r}" if short and short != self.prompt_id else name

    def is_called(self, name: str) -> bool:
        """Dots count in a number, where 1.1 isn't 11."""
        if self.number is not None and (counted := _NUMBER.fullmatch(name.lower())):
            return int(counted[1]) == self.number
        if re.fullmatch(r"q?\d[\d.]*", number := name.strip().lower()):
            return self.prompt_id.lower() in (number, f"q{number}") or number in map(
                str.lower, self.titles
            )
        wanted = key(name)
        return key(self.prompt_id) in (wanted, f"q{wanted}") or wanted in map(key, self.titles)

    def is_answered_in_sentences(self) -> bool:
        return not self.personal and holds_sentences(self.answers)

    def may_be_written(self) -> bool:
        """Short answers count, if they are phrases or end as sentences do."""
        answers = filled(self.answers)
        ended = 2 * sum(each.endswith((".", "!")) for each in answers) > len(answers)
        return not self.personal and (ended or typical_words(answers) >= 3)

    def written_answers(self) -> int:
        return len(filled(self.answers)) if self.may_be_written() else 0

    def looks_like_a_choice(self) -> bool:
        answers = filled(self.answers)
        return len(answers) >= 6 and len(set(answers)) <= min(len(answers) / 3, 6)


def name_questions(questions: Sequence[Question]) -> str:
    rest = len(questions) - QUESTIONS_NAMED
    return ", ".join(map(str, questions[:QUESTIONS_NAMED])) + f" and {rest:,} more" * (rest > 0)


def named_pictures(
    file: str, questions: Sequence[Question], named: Mapping[str, Path]
) -> dict[str, Path]:
    """The files that the user gave one by one, by prompt_id."""
    chosen: dict[str, Path] = {}
    for name, path in named.items():
        question = _called(file, questions, name) if name else _only(file, questions, path)
        if chosen.setdefault(question.prompt_id, path) != path:
            raise InputError(f"--picture gives {question} two pictures. Keep one.")
    return chosen


def export_pictures(
    file: str, questions: Sequence[Question], named: Mapping[str, Path], folder: Path | None
) -> dict[str, Path]:
    """Most quizzes ask other things too, so only a question that is given a picture counts."""
    paths = picture_files(folder) if folder else []
    questions = _renumbered(questions, [*named, *map(prompt_name, paths)])
    chosen = named_pictures(file, questions, named)
    for question in questions:
        matches = [path for path in paths if question.is_called(prompt_name(path))]
        if matches and question.prompt_id not in chosen:
            chosen[question.prompt_id] = only_picture(question.prompt_id, matches)
    if personal := [each for each in questions if each.personal and each.prompt_id in chosen]:
        raise InputError(
            f"In {file}, {personal[0]} holds names, addresses or numbers, so it can't be about a "
            f"picture. The questions are {name_questions(_written_first(questions))}."
        )
    if not chosen:
        ranked = _written_first(questions)
        raise InputError(
            f"No picture in {folder} is named after a question of {file}: "
            f"{name_questions(ranked)}. Name one {ranked[0].prompt_id + '.jpg'!r}, or "
            f"{_how_to_choose(ranked[0], paths[0] if paths else Path('FILE'))}"
        )
    return chosen


def _renumbered(questions: Sequence[Question], names: Sequence[str]) -> Sequence[Question]:
    """One who gives a picture to every real question, from 1 on, isn't counting "Name"."""
    numbers = {int(found[1]) for name in names if (found := _NUMBER.fullmatch(name.lower()))}
    real = [each for each in questions if each.may_be_written()]
    meant = [each for each in questions if any(each.is_called(str(n)) for n in numbers)]
    has_numbers = any(each.prompt_id.startswith("q") for each in questions)
    miscounted = any(each.personal for each in meant) if has_numbers else not meant
    if not miscounted or numbers != set(range(1, len(real) + 1)):
        return questions
    counted = {each.prompt_id: number for number, each in enumerate(real, start=1)}
    return [each._replace(number=counted.get(each.prompt_id, 0)) for each in questions]


def _called(file: str, questions: Sequence[Question], name: str) -> Question:
    # A bare number is never sought in the wording, where "2" would find "2 sentences".
    part = "" if key(name).removeprefix("q").isdigit() else key(name)
    found = (
        [each for each in questions if each.prompt_id == name and each.number is None]
        or [each for each in questions if each.is_called(name)]
        or [each for each in questions if part and any(part in key(t) for t in each.titles)]
    )
    if len(found) == 1:
        return found[0]
    listed = name_questions(found or _written_first(questions))
    raise InputError(
        f"--picture names {name!r}, which fits {'several' if found else 'none'} of the questions "
        f"in {file}: {listed}. Use the name that comes before a question's title here."
    )


def _only(file: str, questions: Sequence[Question], path: Path) -> Question:
    """A form may also ask for a name or a class, but those aren't answered in sentences."""
    written = [each for each in questions if each.is_answered_in_sentences()]
    if len(questions) == 1:
        return questions[0]
    rivals = sum(each.may_be_written() for each in questions)
    if len(written) == rivals == 1 and not written[0].looks_like_a_choice():
        return written[0]
    ranked = _written_first(questions)
    raise InputError(
        f"{file} has several questions: {name_questions(ranked)}. To say which is about the "
        f"picture, {_how_to_choose(ranked[0], path)}"
    )


def _written_first(questions: Sequence[Question]) -> list[Question]:
    return sorted(questions, key=lambda each: not each.is_answered_in_sentences())


def _how_to_choose(question: Question, path: Path) -> str:
    return f"give one option for each, as in --picture {f'{question.prompt_id}={path}'!r}."
