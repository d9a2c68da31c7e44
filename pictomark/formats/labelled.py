"""Reading the examiners' spreadsheet of labelled responses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from pictomark.encoders.text import word_spans, words_of
from pictomark.errors import InputError
from pictomark.formats.exam_file import ExamFile, read_exam_file
from pictomark.formats.file_options import FileOptions
from pictomark.formats.labels import labels_of, parse_column, ratings_of
from pictomark.formats.table import Row, name_rows
from pictomark.scoring.results import Response

MOST_GROUPS = 500
PICKED_AS, RANDOM, DOUBTFUL = "picked_as", "random", "doubtful"
_SPAN = re.compile(r"(\d{1,9})\s*[-\u2013:]\s*(\d{1,9})")


@dataclass(frozen=True)
class Columns:
    label: str
    mark: str | None = None
    second_mark: str | None = None
    group: str | None = None
    wrong_words: str | None = None
    where: Mapping[str, str] = field(default_factory=dict)
    other_marks: Sequence[str] = ()

    def titles(self) -> list[str]:
        if self.second_mark and not self.mark:
            raise InputError(
                "A second examiner's marks need the first examiner's too. Add --mark-column."
            )
        named = self.label, self.mark, self.second_mark, self.group, self.wrong_words
        return [*filter(None, named), *self.other_marks]


@dataclass(frozen=True)
class Labelled:
    response: Response
    line: int
    on_topic: bool | None
    random: bool
    group: str
    mark: float | None
    second_mark: float | None
    wrong_words: frozenset[int]  # Where each starts.
    other_marks: Mapping[str, float | None] = field(default_factory=dict)
    disputed: bool = False


class Spreadsheet(NamedTuple):
    rows: list[Labelled]
    notes: list[str]  # What the examiners should know about it.


def read_labelled_exam(
    path: Path, columns: Columns, options: FileOptions
) -> tuple[Spreadsheet, ExamFile]:
    exam = read_exam_file(
        path, options, required=columns.titles(), optional=[PICKED_AS], where=columns.where
    )
    if len({row.line for row in exam.rows}) < len(exam.rows):
        raise InputError(
            f"{path} has several picture questions in a row, and one {columns.label} can't label "
            "them all. Run pictomark sample on it, and label the file that it writes."
        )
    read = [(entry.response, row) for entry, row in zip(exam.entries, exam.rows, strict=True)]
    return _spreadsheet(path, columns, read), exam


def _spreadsheet(path: Path, columns: Columns, read: list[tuple[Response, Row]]) -> Spreadsheet:
    table, nothing = [row for _, row in read], [None] * len(read)
    spellings: dict[str, str] = {}
    groups = [row.cells[columns.group].strip() if columns.group else "" for row in table]
    others = {name: ratings_of(path, table, name) for name in columns.other_marks}
    cells = zip(
        labels_of(path, table, columns.label),
        parse_column(path, table, PICKED_AS, _is_random, f"{RANDOM} or {DOUBTFUL}"),
        [spellings.setdefault(group.casefold(), group) for group in groups],
        ratings_of(path, table, columns.mark) if columns.mark else nothing,
        ratings_of(path, table, columns.second_mark) if columns.second_mark else nothing,
        parse_column(
            path,
            table,
            name := columns.wrong_words or "",
            lambda row: frozenset(_wrong_words(row.cells.get(name, ""), row.cells["text"])),
            "words of the text, or spans such as 4-7",
        ),
        [{name: its[at] for name, its in others.items()} for at in range(len(table))],
        strict=True,
    )
    rows = [Labelled(each, row.line, *its) for (each, row), its in zip(read, cells, strict=True)]
    if len(spellings) > MOST_GROUPS:
        raise InputError(f"{path} has over {MOST_GROUPS} different values under {columns.group}.")
    if columns.mark and all(each.mark is None for each in rows):
        raise InputError(f"{path} has no mark under {columns.mark}.")
    notes = _class_notes(path, columns.label, rows)
    if added := [row.line for row in table if not row.cells.get(PICKED_AS, RANDOM).strip()]:
        notes.append(
            f"{path.name}, {name_rows(added)}: no {PICKED_AS}, so they aren't used for any error "
            "rate."
        )
    return _with_disputes(path, rows, notes)


def _is_random(row: Row) -> bool:
    """A row that was added to a sample by hand isn't."""
    return not (RANDOM, DOUBTFUL, "").index(row.cells.get(PICKED_AS, RANDOM).strip().casefold())


def _wrong_words(typed: str, text: str) -> Iterator[int]:
    """A word that is typed out is wrong wherever the text has it."""
    if typed.strip().casefold() in ("", "-", "none", "n/a"):
        return
    written = list(zip(words_of(text), word_spans(text), strict=True))
    marked = [
        [start for _, (start, end) in written if start < int(b) and int(a) < end]
        for a, b in _SPAN.findall(typed)
    ]
    for word in words_of(_SPAN.sub(" ", typed)):
        marked.append([start for its, (start, _) in written if its == word])
    if not all(marked):
        raise ValueError
    for starts in marked:
        yield from starts


def _class_notes(path: Path, column: str, rows: list[Labelled]) -> list[str]:
    on, off, empty = (
        [r.line for r in rows if r.on_topic is label] for label in (True, False, None)
    )
    if not on:
        what = (
            f"{name_rows(off)}: every label is off topic"
            if off
            else f"{name_rows(empty)}: no label"
        )
        raise InputError(
            f"{path}, {what} under {column}. A calibration needs on-topic responses, labelled 1, "
            "yes or on topic."
        )
    notes = []
    if not off:
        notes.append(
            f"{path.name}, {name_rows(on)}: every label is on topic, so misses can be measured "
            "only on the off-topic responses that Pictomark makes."
        )
    elif len(off) > len(on):
        notes.append(
            f"Most labels are off topic. Check that 1 or yes under {column} means on topic."
        )
    if empty:
        notes.append(
            f"{path.name}, {name_rows(empty)}: no label, so they aren't used for any error rate. "
            "If examiners skipped the hard ones, the reported error rates are too low."
        )
    return notes


def mark_disputes(rows: list[Labelled]) -> list[Labelled]:
    """Labels stand as given, but one slip mustn't make an answer an example of being on topic.

    Return the rows whose duplicates are labelled both ways.
    """
    twins: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for at, each in enumerate(rows):
        asked = each.response.prompt_id.casefold(), each.response.question.strip().casefold()
        if each.on_topic is not None:
            twins[*asked, *words_of(each.response.text)].append(at)
    torn = []
    for its in twins.values():
        if 0 < (on := sum(bool(rows[at].on_topic) for at in its)) < len(its):
            torn += [rows[at] for at in its]
            for at in its:
                rows[at] = replace(rows[at], disputed=2 * on <= len(its))
    return torn


def _with_disputes(path: Path, rows: list[Labelled], notes: list[str]) -> Spreadsheet:
    if torn := [each.line for each in mark_disputes(rows)]:
        notes.append(
            f"{path.name}, {name_rows(torn)}: contradictory duplicates. The same response to the "
            "same prompt is labelled both ways. Both labels are used until you correct one."
        )
    return Spreadsheet(rows, notes)
