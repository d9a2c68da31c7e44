"""Microsoft Forms' and Google Forms' responses: a few details, then each question's title."""

import re

from pictomark.formats.exports.export import Asked, AttemptTable
from pictomark.formats.grids.grid import Grid
from pictomark.formats.titles import key

_MICROSOFT_DETAILS = 5  # ID, Start time, Completion time, Email, Name.
_MICROSOFT_EMAIL = 3
_START = re.compile("start|début|in[ií][cz]io|begin|начал|開始|开始")
_TIMESTAMPS = {
    "timestamp", "zeitstempel", "horodateur", "marcatemporal", "carimbodedatahora", "tijdstempel",
    "informazionicronologiche", "sygnaturaczasowa", "отметкавремени", "タイムスタンプ", "时间戳记",
}  # fmt: skip
_EMAIL = re.compile("username|.{0,12}(?:mail|correo).{0,12}")
_NOT_QUESTIONS = {
    "totalpoints", "quizfeedback", "lastmodifiedtime", "gradepostedtime", "totalscore", "score", ""
}  # fmt: skip
_ABOUT_A_QUESTION = re.compile(r"(?:Points|Feedback) - .*|.* \[(?:Score|Feedback)\]", re.I | re.S)


def is_microsoft_form(titles: list[str]) -> bool:
    return (
        len(titles) > _MICROSOFT_DETAILS
        and key(titles[0]) == "id"
        and bool(_START.search(key(titles[1])))
    )


def read_microsoft_form(grid: Grid) -> AttemptTable:
    # An open form writes "anonymous" there, in its own language.
    signed_in = any("@" in cell for cell in grid.column(_MICROSOFT_EMAIL))
    asked, learner = _asked(grid.titles, _MICROSOFT_DETAILS), [_MICROSOFT_EMAIL] * signed_in
    return AttemptTable("a Microsoft Forms export", grid, asked, learner, attempt=0)


def is_google_form(titles: list[str]) -> bool:
    return len(titles) > 1 and key(titles[0]) in _TIMESTAMPS


def read_google_form(grid: Grid) -> AttemptTable:
    learner = [1] if _EMAIL.fullmatch(key(grid.titles[1])) else []
    asked = _asked(grid.titles, 1 + len(learner))
    return AttemptTable("a Google Forms export", grid, asked, learner, attempt=0)


def _asked(titles: list[str], start: int) -> list[Asked]:
    asked: list[Asked] = []
    for place, title in enumerate(map(str.strip, titles[start:]), start):
        # In any language, a question's points and feedback repeat its title.
        repeats = asked and title.endswith(f" - {asked[-1].wording}")
        if not (repeats or key(title) in _NOT_QUESTIONS or _ABOUT_A_QUESTION.fullmatch(title)):
            asked.append(Asked(f"q{len(asked) + 1}", place, title))
    return asked
