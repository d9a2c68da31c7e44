"""Results as an XLSX workbook, in which text is stored as text and so is never a formula."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import walk_tb
from typing import Any
from zipfile import ZipFile

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from pictomark.copies.pairs import MatchingPair
from pictomark.entries import Outcome
from pictomark.formats.gradebook import wording
from pictomark.formats.gradebook.book import ExamGradebook
from pictomark.formats.results.highlights import covered_pieces
from pictomark.formats.results.pairs import PAIR_TITLES, pair_rows
from pictomark.formats.results.rows import MarkedText, result_rows

ROWS_IN_A_SHEET = 1_048_575  # Under the header.
CELL_LENGTH = 32_767  # In UTF-16 code units.
WIDEST_PAGE = 250  # In characters. A wider sheet would be too small to read on one page.
# LibreOffice doesn't fit rows to their text. Each height that we set takes memory.
ROWS_SIZED, LINE_HEIGHT, TALLEST_ROW = 10_000, 15, 409
CUT = "… [cut: too long for a cell. CSV keeps it whole]"
Layout = tuple[int, dict[str, object]]  # A column's width and format.
_WRAPPED: dict[str, object] = {"text_wrap": True}
_INDENTED: dict[str, object] = {"align": "left", "indent": 1}
_USUAL: Layout = (16, {})
_FIGURE: Layout = (16, {"align": "center"})
_RESULT_LAYOUTS: dict[object, Layout] = {
    "text": (70, {**_WRAPPED, "num_format": "@"}),  # "@" keeps it text when it is edited.
    "explanation": (60, _WRAPPED),
    **dict.fromkeys(("suspect_words", "points_missed"), (30, _WRAPPED)),
    "points_covered": (60, _WRAPPED),
    "sentences_by_picture": (30, _WRAPPED),
    "candidate_id": (26, {}),
    "relevance": (12, {"num_format": "0.000"}),
    "mark": (8, {}),
}
_COLOURS = {"on_topic": "#d9f0e3", "review": "#fff0c2", "off_topic": "#fbdcd2"}


def write_workbook(
    outcomes: Iterable[Outcome],
    path: Path,
    signature: str,
    gradebook: ExamGradebook | None,
    pairs: Iterable[MatchingPair] = (),
) -> None:
    rows = result_rows(outcomes)
    titles = next(rows)
    with _new_workbook(path) as book:
        book.set_properties({"comments": signature})
        layouts = [_RESULT_LAYOUTS.get(title, _USUAL) for title in titles]
        place = titles.index("decision")
        for sheet in _add_sheets(book, "Results", titles, layouts, rows):
            for decision, colour in _COLOURS.items():
                _colour(book, sheet, (place, place), decision, colour)
        if gradebook:
            _add_gradebook(book, gradebook)
        _add_pairs(book, pairs)


@contextmanager
def _new_workbook(path: Path) -> Iterator[Any]:
    with TemporaryDirectory() as scratch:
        book = Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            yield book
            book.close()
        except (OSError, FileCreateError) as error:
            cause = error if isinstance(error, OSError) else error.args[0]
            _close_files(book, cause)
            raise cause from None


def _close_files(book: Any, error: OSError) -> None:
    """XlsxWriter leaves them open, and on a full disk its zip would print a traceback later."""
    held = [each for frame, _ in walk_tb(error.__traceback__) for each in frame.f_locals.values()]
    files = [each if isinstance(each, ZipFile) else getattr(each, "fh", None) for each in held]
    for file in filter(None, [*files, *(sheet.row_data_fh for sheet in book.worksheets())]):
        with suppress(OSError):
            file.close()


def _add_gradebook(book: Any, gradebook: ExamGradebook) -> None:
    if gradebook.questions:
        columns = gradebook.columns
        titles = ["Candidate", "Name", *columns, "Total", "Out of", "Status", "Attempt that counts"]
        layouts: list[Layout] = [(28, {}), (22, {}), *[_FIGURE] * (len(columns) + 2)]
        layouts += [(26, _INDENTED), (40, _WRAPPED)]
        for sheet in _add_sheets(book, "Gradebook", titles, layouts, _candidates(gradebook)):
            _colour(book, sheet, (2, len(columns) + 2), wording.PROVISIONAL, _COLOURS["review"])
    layouts = [(28, {}), *[_FIGURE] * 5, (70, _WRAPPED | _INDENTED)]
    _add_sheets(book, "By prompt", wording.SUMMARY_TITLES, layouts, wording.summary_rows(gradebook))
    if rules := [[each] for each in wording.rules(gradebook)]:
        _add_sheets(book, "Notes", ["How the gradebook counts"], [(100, _WRAPPED)], rules)


def _add_pairs(book: Any, pairs: Iterable[MatchingPair]) -> None:
    if first := next(rows := pair_rows(pairs), None):
        layouts = [_RESULT_LAYOUTS.get(each.removeprefix("other_"), _USUAL) for each in PAIR_TITLES]
        _add_sheets(book, "Matches", PAIR_TITLES, layouts, chain([first], rows))


def _candidates(gradebook: ExamGradebook) -> Iterator[list[object]]:
    columns = gradebook.columns
    for row in gradebook.rows():
        marks = {
            name: wording.PROVISIONAL if each.mark is None else each.mark
            for name, each in row.marks.items()
        }
        notes = wording.status(row), wording.attempts_counted(row)
        yield [row.candidate, row.name, *map(marks.get, columns), row.total, row.out_of, *notes]


def _add_sheets(
    book: Any,
    name: str,
    titles: Sequence[object],
    layouts: Sequence[Layout],
    rows: Iterable[Sequence[object]],
) -> list[Any]:
    """As many as the rows need."""
    covered = book.add_format({"bold": True, "font_color": "#00694d"})
    sheets, number = [_add_sheet(book, name, titles, layouts)], 0
    for cells in rows:
        if number == ROWS_IN_A_SHEET:
            sheets.append(_add_sheet(book, f"{name} {len(sheets) + 1}", titles, layouts))
            number = 0
        number += 1
        if number <= ROWS_SIZED:
            sheets[-1].set_row(number, _height(cells, layouts))
        _write_row(sheets[-1], number, cells, covered)
    return sheets


def _add_sheet(book: Any, name: str, titles: Sequence[object], layouts: Sequence[Layout]) -> Any:
    sheet = book.add_worksheet(name)
    for place, (title, (width, style)) in enumerate(zip(titles, layouts, strict=True)):
        sheet.set_column(place, place, width, book.add_format({"valign": "top", **style}))
        heading = book.add_format({**style, **_WRAPPED, "valign": "top", "bold": True})
        sheet.write_string(0, place, _fitted(str(title)), heading)
    sheet.set_row(0, _height(titles, [(width, _WRAPPED) for width, _ in layouts]))
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, ROWS_IN_A_SHEET, len(titles) - 1)
    sheet.set_landscape()
    if sum(width for width, _ in layouts) <= WIDEST_PAGE:
        sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
    return sheet


def _height(cells: Sequence[object], layouts: Sequence[Layout]) -> int:
    lines = (
        sum(len(line) // width + 1 for line in cell.splitlines())
        for cell, (width, style) in zip(cells, layouts, strict=True)
        if isinstance(cell, str) and "text_wrap" in style
    )
    return min(LINE_HEIGHT * max([1, *lines]), TALLEST_ROW)


def _colour(book: Any, sheet: Any, columns: tuple[int, int], value: str, colour: str) -> None:
    rule = {"type": "cell", "criteria": "==", "value": f'"{value}"'}
    style = book.add_format({"bg_color": colour})
    sheet.conditional_format(1, columns[0], ROWS_IN_A_SHEET, columns[1], rule | {"format": style})


def _write_row(sheet: Any, row: int, cells: Sequence[object], covered: Any) -> None:
    for place, cell in enumerate(cells):
        if isinstance(cell, MarkedText) and len(parts := _rich_parts(cell, covered)) > 2:
            sheet.write_rich_string(row, place, *parts)
        elif not isinstance(cell, str | None):
            sheet.write_number(row, place, cell)
        elif cell:
            sheet.write_string(row, place, _fitted(cell))


def _rich_parts(text: MarkedText, covered: Any) -> list[object]:
    """Each covered piece comes after its format."""
    pieces = covered_pieces(_fitted(text), text.covered)
    return [part for piece, marked in pieces for part in [covered] * marked + [piece]]


def _fitted(text: str) -> str:
    if 2 * len(text) <= CELL_LENGTH or len(units := text.encode("utf-16-le")) <= 2 * CELL_LENGTH:
        return text
    return units[: 2 * (CELL_LENGTH - len(CUT))].decode("utf-16-le", "ignore") + CUT
