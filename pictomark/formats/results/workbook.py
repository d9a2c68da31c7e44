"""Results as an XLSX workbook, in which text is stored as text and so is never a formula."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from pictomark.entries import Outcome
from pictomark.formats.results.rows import result_rows

ROWS_IN_A_SHEET = 1_048_575  # Under the header.
CELL_LENGTH = 32_767  # In UTF-16 code units.
CUT = "… [cut: too long for a cell. CSV keeps it whole]"
_WIDTHS = {"text": 70, "suspect_words": 30, "candidate_id": 26, "relevance": 12, "mark": 8}
_COLOURS = {"on_topic": "#d9f0e3", "review": "#fff0c2", "off_topic": "#fbdcd2"}


def write_workbook(outcomes: Iterable[Outcome], path: Path, signature: str) -> None:
    rows = result_rows(outcomes)
    titles = next(rows)
    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with Workbook(path, options) as book:
                book.set_properties({"comments": signature})
                sheet, number = _add_sheet(book, titles), 0
                for cells in rows:
                    if number == ROWS_IN_A_SHEET:
                        sheet, number = _add_sheet(book, titles), 0
                    number += 1
                    _write_row(sheet, number, cells)
        except FileCreateError as error:
            raise error.args[0] from None  # The OSError behind it.


def _add_sheet(book: Any, titles: Sequence[object]) -> Any:
    earlier = len(book.worksheets())
    sheet = book.add_worksheet(f"Results {earlier + 1}" if earlier else "Results")
    # Cells take their column's format. "@" keeps text from becoming a formula when it is edited.
    styles: dict[object, dict[str, object]] = {
        "text": {"text_wrap": True, "num_format": "@"},
        "suspect_words": {"text_wrap": True},
        "relevance": {"num_format": "0.000"},
    }
    for place, title in enumerate(titles):
        style = book.add_format({"valign": "top", **styles.get(title, {})})
        sheet.set_column(place, place, _WIDTHS.get(str(title), 16), style)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    _write_row(sheet, 0, titles)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, ROWS_IN_A_SHEET, len(titles) - 1)
    place = titles.index("decision")
    for decision, colour in _COLOURS.items():
        rule = {"type": "cell", "criteria": "==", "value": f'"{decision}"'}
        style = book.add_format({"bg_color": colour})
        sheet.conditional_format(1, place, ROWS_IN_A_SHEET, place, rule | {"format": style})
    return sheet


def _write_row(sheet: Any, row: int, cells: Sequence[object]) -> None:
    for place, cell in enumerate(cells):
        if not isinstance(cell, str | None):
            sheet.write_number(row, place, cell)
        elif cell:
            sheet.write_string(row, place, _fitted(cell))


def _fitted(text: str) -> str:
    if 2 * len(text) <= CELL_LENGTH or len(units := text.encode("utf-16-le")) <= 2 * CELL_LENGTH:
        return text
    return units[: 2 * (CELL_LENGTH - len(CUT))].decode("utf-16-le", "ignore") + CUT
