"""The CSV files that Moodle's and Canvas's grade imports take.

Each has one grade for each learner: a second column would count twice in the course's total. An
incomplete learner has no row, because an empty cell would erase the grade that they have.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from pictomark.errors import InputError
from pictomark.formats.gradebook.book import CandidateRow, ExamGradebook
from pictomark.formats.results.text_files import never_a_formula

SIGNATURE = (
    "(Pictomark)"  # It also keeps Canvas from reading a title's "(2)" as an assignment's id.
)
NEW_MOODLE_ITEM = 100  # Moodle's import can't set the maximum of an item that it makes.
_CANVAS_TITLES = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
# Canvas passes over a column, or takes a row for its own, if it finds these with their capitals.
_CANVAS_OWN = re.compile("(?:Current|Final|Override) (?:Score|Points|Grade)|Points Possible")
Graded = Iterable[tuple[CandidateRow, float]]


def write_grades(platform: str, book: ExamGradebook, stream: TextIO) -> str:
    """Returns a note on whoever was left out."""
    if book.anonymous and not book.questions:
        raise InputError(
            "A grade import needs to know whose each response is, and none has a candidate_id. "
            "Give the responses that column, with each candidate's id."
        )
    pending = missing = 0

    def graded() -> Graded:
        nonlocal pending, missing
        for row in book.rows():
            if row.share is not None:
                yield row, row.share
            elif row.provisional:
                pending += 1
            else:
                missing += 1

    csv.writer(stream).writerows(map(_cells, PLATFORMS[platform](book, graded())))
    left_out = {
        "candidate(s) with a pending mark": pending,
        "candidate(s) with a missing response": missing,
        "response(s) with no candidate_id": book.anonymous,
    }
    named = " and ".join(f"{count:,} {what}" for what, count in left_out.items() if count)
    return named and f"It leaves out {named}."


def _cells(line: list[object]) -> list[object]:
    return [
        f"{cell:.2f}" if isinstance(cell, float) else never_a_formula(" ".join(str(cell).split()))
        for cell in line
    ]


def _for_moodle(book: ExamGradebook, graded: Graded) -> Iterator[list[object]]:
    yield ["Candidate", f"{book.title} {SIGNATURE}"]
    yield from ([row.candidate, float(NEW_MOODLE_ITEM * share)] for row, share in graded)


def _for_canvas(book: ExamGradebook, graded: Graded) -> Iterator[list[object]]:
    scale = book.scale
    points = float(book.usual_questions * scale.best if scale.lowest == scale.worst == 0 else 100)
    yield [*_CANVAS_TITLES, _not_canvas_own(f"{book.title} {SIGNATURE}")]
    yield ["Points Possible", "", "", "", "", points]
    for row, share in graded:
        # Canvas reads the digits that any ID starts with, and would find someone else by them.
        ids = [row.candidate, "", ""] if row.has_platform_id else ["", row.candidate, row.candidate]
        yield [_not_canvas_own(row.name or row.candidate), *ids, "", points * share]


def _not_canvas_own(text: str) -> str:
    return _CANVAS_OWN.sub(lambda found: found[0].capitalize(), " ".join(text.split()))


PLATFORMS = {"moodle": _for_moodle, "canvas": _for_canvas}
