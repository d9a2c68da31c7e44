"""Reading any table that has a row for each attempt and a column for each question.

A header may mark its questions by numbered labels, by ids, or in a second row. If it doesn't, they
are the columns that follow the details of the attempt, which are known by what they hold.
"""

import re
from dataclasses import replace
from itertools import pairwise

from pictomark.formats.exports.contents import (
    filled,
    holds_addresses,
    holds_numbers,
    holds_scores,
    holds_sentences,
)
from pictomark.formats.exports.details import TableSample
from pictomark.formats.exports.export import Asked, AttemptTable
from pictomark.formats.exports.numbered_columns import grade_place, numbered_questions
from pictomark.formats.grids.grid import Grid, Wanted
from pictomark.formats.titles import distinct

OWN_SHEET = "a table with a column for each question"
_MICROSOFT_DETAILS = 5  # ID, Start time, Completion time, Email, Name.
_WITH_ID = re.compile(r"(\d{1,20}):(?:\s(.*))?", re.DOTALL)
_POINTS = re.compile(r"\d+(?:[.,]\d+)?")
_PARTICIPANT = re.compile(r"\D{2,30}\d+")
# These are known by title too, since they can be empty.
_EMAIL = re.compile("username|.{0,12}(?:mail|correo).{0,12}")
_NOT_QUESTIONS = {
    "totalpoints", "quizfeedback", "lastmodifiedtime", "gradepostedtime", "totalscore", "score", ""
}  # fmt: skip
_JOINED = (
    "Moodle's worksheet joins paragraphs and list items without a space, so some words run "
    "together. The zip from 'Download all submissions' keeps them apart."
)


def read_wide_table(grid: Grid, only: tuple[str, ...] = ()) -> AttemptTable:
    """`only` has the titles of the answers' columns, if the user gave them."""
    sample = TableSample(grid)
    shapes = _by_second_row, _form, _by_id, _by_label, _worksheet
    table = next(filter(None, (read(sample) for read in shapes)), None) or _own_sheet(sample)
    if not only:
        return table
    known = {each.place: each._replace(personal=False) for each in table.asked}
    named = Wanted({title: title for title in only}, advice="Check each --column text=TITLE.")
    if not named.fits(grid.titles):
        raise named.not_found(grid.name, [grid.titles])
    places = grid.locate(named.titles).values()
    return replace(table, asked=[known.get(at) or _by_title(sample, at) for at in places])


def _table(kind: str, sample: TableSample, asked: list[Asked]) -> AttemptTable:
    answers = {each.place for each in asked if not each.personal}
    details = [at for at in range(len(sample.titles)) if at not in answers]
    return AttemptTable(kind, sample.grid, asked, sample.learner(details), sample.attempt(details))


def _by_id(sample: TableSample) -> AttemptTable | None:
    """Canvas's questions go by id: where they are drawn at random, their order changes."""
    asked, titles = [], list(sample.grid.titles)
    for at, (title, following) in enumerate(pairwise(sample.titles)):
        if at and (found := _WITH_ID.fullmatch(title)) and _POINTS.fullmatch(following):
            asked.append(Asked(f"q{found[1]}", at, found[2] or ""))
            titles[at + 1] = f"q{found[1]} points (of {following})"
    for number, at in enumerate(sample.titled("itemid"), start=1):
        if sample.keys[at + 1 : at + 2] == ["itemtype"] and at + 2 < len(titles):
            name = "q" + next(iter(filled(sample.columns[at])), str(number))
            name += f"-{number}" * any(each.prompt_id == name for each in asked)
            asked.append(Asked(name, at + 2, sample.titles[at + 2]))
    if not asked:
        return None
    table = _table("a Canvas Student analysis", sample, asked)
    learner = sample.titled("id")[:1]  # A survey may be anonymous.
    return replace(table, grid=replace(sample.grid, titles=titles), learner=learner)


def _by_label(sample: TableSample) -> AttemptTable | None:
    if not (asked := numbered_questions(sample)):
        return None
    graded = grade_place(sample) is not None
    if not (graded or (sample.titled("firstname") and sample.titled("status", "state"))):
        return _table("a report with numbered questions", sample, asked)
    table = _table("a Moodle Responses report", sample, asked)
    return replace(table, learner=table.learner or [0, 1], clean=_from_moodle)


def _from_moodle(cell: str) -> str:
    """It writes a dash for nothing, and an apostrophe before what could be a formula."""
    cell = cell[1:] if re.match(r"'\s*[-+=@]", cell) else cell
    return "" if cell.strip() == "-" else cell


def _by_second_row(sample: TableSample) -> AttemptTable | None:
    """Qualtrics puts the wording there, and SurveyMonkey the kind of answer."""
    if not (subtitles := sample.grid.subtitles):
        return None
    second, last, asked = subtitles[0], subtitles[-1], list[Asked]()
    names = distinct(sample.titles)
    for at, title in enumerate(sample.titles):
        if second[0].strip():
            coded = re.fullmatch(r"Q\d\S*", title, re.IGNORECASE)
            if coded or "QID" in last[at]:
                name = names[at].lower() if coded else names[at]
                asked.append(Asked(name, at, "" if "ImportId" in second[at] else second[at]))
        elif second[at].strip() and (title or holds_sentences(sample.columns[at])):
            asked.append(Asked(f"q{len(asked) + 1}", at, title or second[at]))
    asked = [each._replace(personal=sample.is_personal(each.place)) for each in asked]
    return _table("a survey's export", sample, asked) if asked else None


def _worksheet(sample: TableSample) -> AttemptTable | None:
    """A Moodle assignment's. Its text stands between the times of submission and of grading."""
    places, first = sample.titled("onlinetext"), filled(sample.columns[0])
    if not places and len(sample.titles) > 8 and all(map(_PARTICIPANT.fullmatch, first)):
        places = [at + 1 for at in sample.times[-2:] if sample.titles[at].endswith(")")][:1]
    if not places or places[0] == len(sample.titles):
        return None
    table = _table("a Moodle grading worksheet", sample, [Asked("q1", places[0])])
    grid = replace(sample.grid, notes=[*sample.grid.notes, _JOINED])
    # It shows only each learner's latest text.
    return replace(table, grid=grid, learner=table.learner or [0], attempt=None, clean=_from_moodle)


def _form(sample: TableSample) -> AttemptTable | None:
    """Its questions are counted as on the form, with those that ask for a name or a class."""
    numbered = sample.keys[0] == "id" and len(sample.titles) > _MICROSOFT_DETAILS
    if numbered and sample.times[:2] == [1, 2]:
        kind, start = "a Microsoft Forms export", _MICROSOFT_DETAILS
    elif 0 in sample.times or sample.keys[0] == "timestamp":
        kind, start = "a Google Forms export", 1
    else:
        return None
    about = {at: _asked_before(sample, at) for at in range(start, len(sample.titles))}
    scored = {place for place in about.values() if place is not None}

    def is_detail(at: int) -> bool:
        cells = sample.columns[at]
        if at in scored:
            return False
        if holds_addresses(cells) or holds_scores(cells) or (numbered and at in sample.times):
            return True
        if not filled(cells):  # Such as Microsoft's "Last modified time", in another language.
            translated = numbered and sample.keys[1] != "starttime"
            return bool(scored or translated or _EMAIL.fullmatch(sample.keys[at]))
        return holds_numbers(cells) if scored else at == 1 and sample.keys[at] == "username"

    asked: list[Asked] = []
    for at, question in about.items():
        if question is not None or sample.keys[at] in _NOT_QUESTIONS:
            continue
        if asked or not is_detail(at):
            name = f"q{len(asked) + 1}"
            asked.append(Asked(name, at, sample.titles[at], personal=sample.is_personal(at)))
    return replace(_table(kind, sample, asked), attempt=0)


def _asked_before(sample: TableSample, place: int) -> int | None:
    """In any language, the columns of a question's points and feedback repeat its title."""
    title = sample.titles[place]
    for at in range(max(place - 2, 0), place):
        if (its := sample.titles[at]) and (
            title.endswith(f" - {its}") or (title.startswith(f"{its} [") and title.endswith("]"))
        ):
            return at
    return None


def _own_sheet(sample: TableSample) -> AttemptTable:
    asked = [
        _by_title(sample, at)
        for at, cells in enumerate(sample.columns)
        if sample.titles[at] and not (sample.is_personal(at) or at in sample.times)
        if not (holds_numbers(cells) or holds_scores(cells))
    ]
    return _table(OWN_SHEET, sample, asked)


def _by_title(sample: TableSample, place: int) -> Asked:
    """A short title names the picture. A long one is the question."""
    title = " ".join(sample.titles[place].split())
    name = " ".join(distinct(title[:60] for title in sample.titles)[place].split())
    return Asked(name, place, title if len(title.split()) > 2 else "")
