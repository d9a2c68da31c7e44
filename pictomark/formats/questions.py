"""Deciding which of a file's questions are about which pictures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from pictomark.errors import InputError
from pictomark.formats.picture_folder import only_picture, picture_files, prompt_name
from pictomark.formats.titles import key

THE_ONLY_ONE = ""  # In place of a question's name.
QUESTIONS_NAMED, TITLE_SHOWN = 8, 50
WORDS_IN_A_SENTENCE = 4


class Question(NamedTuple):
    prompt_id: str
    titles: Sequence[str] = ()  # Its column's title and its wording, as far as the file has them.
    answers: Sequence[str] = ()

    def __str__(self) -> str:
        title = " ".join(next(filter(None, reversed(self.titles)), "").split())
        short = title[:TITLE_SHOWN] + "…" * (len(title) > TITLE_SHOWN)
        name = repr(self.prompt_id[:60])[1:-1]
        return f"{name} {short!r}" if short else name

    def is_called(self, name: str) -> bool:
        wanted = key(name)
        return key(self.prompt_id) in (wanted, f"q{wanted}") or wanted in map(key, self.titles)

    def is_answered_in_sentences(self) -> bool:
        lengths = [len(answer.split()) for answer in self.answers if answer.strip()]
        return bool(lengths) and median(lengths) >= WORDS_IN_A_SENTENCE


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
    chosen, paths = named_pictures(file, questions, named), picture_files(folder) if folder else []
    for question in questions:
        matches = [path for path in paths if question.is_called(prompt_name(path))]
        if matches and question.prompt_id not in chosen:
            chosen[question.prompt_id] = only_picture(question.prompt_id, matches)
    if not chosen:
        ranked = _written_first(questions)
        raise InputError(
            f"No picture in {folder} is named after a question of {file}: "
            f"{name_questions(ranked)}. Name one {ranked[0].prompt_id + '.jpg'!r}, or "
            f"{_how_to_choose(ranked[0], paths[0] if paths else Path('FILE'))}"
        )
    return chosen


def _called(file: str, questions: Sequence[Question], name: str) -> Question:
    # A bare number is never sought in the wording, where "2" would find "2 sentences".
    part = "" if key(name).removeprefix("q").isdigit() else key(name)
    found = (
        [each for each in questions if each.prompt_id == name]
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
    if len(questions) == 1 or len(written) == 1:
        return (written or questions)[0]
    ranked = _written_first(questions)
    raise InputError(
        f"{file} has several questions: {name_questions(ranked)}. To say which is about the "
        f"picture, {_how_to_choose(ranked[0], path)}"
    )


def _written_first(questions: Sequence[Question]) -> list[Question]:
    return sorted(questions, key=lambda each: not each.is_answered_in_sentences())


def _how_to_choose(question: Question, path: Path) -> str:
    return f"give one option for each, as in --picture {f'{question.prompt_id}={path}'!r}."
