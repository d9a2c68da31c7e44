"""A Moodle quiz's Responses report. Its titles are translated, so it is read by its shape.

Last name, first name, identity fields, status, started, completed, duration, Grade/10.00, and then
for each question N any of "Question N", "Response N" and "Right answer N", in that order.
"""

import re
from collections import defaultdict
from itertools import chain, islice

from pictomark.errors import InputError
from pictomark.formats.exports.export import Asked, AttemptTable
from pictomark.formats.grids.grid import Grid
from pictomark.formats.titles import key

_GRADE = re.compile(r"[^\d/]{1,60}/ ?\d+(?:[.,]\d+)?")
_GRADE_OF_QUESTION = re.compile(r"\D{1,20}\d+ ?/ ?\d+(?:[.,]\d+)?")
_NUMBERED = re.compile(r"(\D{0,60})(\d{1,4})(\D{0,60})")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")
_STARTED_BEFORE_GRADE = 3
Family = dict[int, int]  # The places of the columns that share a label, by question number.


def is_moodle(titles: list[str]) -> bool:
    if (grade := _grade_place(titles)) is not None:
        after = (title.strip() for title in titles[grade + 1 :])
        return any(_NUMBERED.fullmatch(t) or _GRADE_OF_QUESTION.fullmatch(t) for t in after)
    return {"firstname", "response1"} <= set(map(key, titles))


def read_moodle(grid: Grid) -> AttemptTable:
    keys = list(map(key, grid.titles))
    details = _grade_place(grid.titles) or next(
        at for at, each in enumerate(keys) if each in ("question1", "response1")
    )
    wordings, answers = _wordings_and_answers(grid, details)
    asked = [Asked(f"q{number}", at, "", wordings.get(number)) for number, at in answers.items()]
    started = next(
        (at for at, each in enumerate(keys) if each in ("started", "startedon")),
        max(details - _STARTED_BEFORE_GRADE, 0),
    )
    learner = _learner(grid, keys[:details])
    return AttemptTable("a Moodle Responses report", grid, asked, learner, started, _without_dash)


def _grade_place(titles: list[str]) -> int | None:
    return next((at for at, t in enumerate(titles) if at > 1 and _GRADE.fullmatch(t.strip())), None)


def _wordings_and_answers(grid: Grid, start: int) -> tuple[Family, Family]:
    families: defaultdict[str, Family] = defaultdict(dict)
    for place, title in enumerate(grid.titles[start:], start):
        if "/" not in title and (found := _NUMBERED.fullmatch(title.strip())):
            families[found[1] + found[3]][int(found[2])] = place
    by_key = {key(label): family for label, family in families.items()}
    if "response" in by_key:
        return by_key.get("question", {}), by_key["response"]
    if not families or by_key.keys() & {"question", "rightanswer"}:
        raise InputError(
            f"{grid.name} is a Moodle report without the learners' texts. Download the quiz's "
            "Results > Responses report, with 'response' ticked."
        )
    labels, columns = list(families), list(families.values())
    if len(columns) == 1:
        return {}, columns[0]
    # Of two, the second is the right answer if it takes more words to name, or varies less.
    first, second = (
        sum(len(set(grid.column(place))) for place in family.values()) for family in columns[:2]
    )
    if len(columns) == 2 and (len(labels[1].split()) > len(labels[0].split()) or second < first):
        return {}, columns[0]
    return columns[0], columns[1]


def _learner(grid: Grid, keys: list[str]) -> list[int]:
    """Every account has an address and a username, but a site chooses which to show."""
    addresses = (at for at in range(2, len(keys)) if any(map(_ADDRESS.fullmatch, grid.column(at))))
    titled = (
        at
        for title in ("emailaddress", "username", "idnumber")
        for at, each in enumerate(keys)
        if each == title and any(grid.column(at))
    )
    return list(islice(chain(addresses, titled), 1)) or list(range(len(keys)))[:2]


def _without_dash(cell: str) -> str:
    return "" if cell.strip() in ("-", "'-") else cell
