"""Reading a spreadsheet program's own file. Numbers and dates become the text one would type."""

import io
import re
from datetime import datetime, timedelta
from itertools import chain, islice
from zipfile import BadZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pictomark.errors import InputError, name_a_few
from pictomark.formats.grids.grid import (
    MAX_LINES_ABOVE_HEADER,
    Grid,
    Wanted,
    WhichSheetError,
    is_data,
    likeliest_header,
    require_modest_size,
)
from pictomark.formats.sources import MAX_FILE_BYTES, Source, unzipping
from pictomark.formats.spool import Spool
from pictomark.formats.titles import key

_SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_SHARED_TEXT_USE = re.compile(rb"""t=["']s["'][^<]{0,200}<(?:\w+:)?v>(\d{1,9})""")


def read_workbook(source: Source, wanted: Wanted, sheet_name: str | None) -> Grid:
    if source.is_zip:
        _require_modest_contents(source)
    tried: list[list[str]] = []
    grids: dict[str, Grid] = {}
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(source.content)) as book:
            for name in _sheets_to_try(source.name, book, sheet_name):
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                if grid := _read_sheet(source.name, sheet, wanted, tried):
                    grids[name] = grid
    except CalamineError as error:
        raise InputError(
            f"{source.name} is damaged, has a password, or has cells far from its table "
            f"({str(error)[:100]!r}). Save its table as XLSX or CSV."
        ) from error
    # Where one sheet has our titles, or sentences, the others are notes or lists of names.
    for is_likely in (lambda grid: wanted.fits(grid.titles)), _has_sentences:
        if likely := {name: grid for name, grid in grids.items() if is_likely(grid)}:
            grids = likely
            break
    if len(filled := [name for name, grid in grids.items() if grid.rows]) > 1:
        raise WhichSheetError(source.name, filled)
    if not grids:
        raise wanted.not_found(source.name, tried)
    return max(grids.values(), key=lambda grid: len(grid.rows))


def _has_sentences(grid: Grid) -> bool:
    rows = islice(grid.rows, MAX_LINES_ABOVE_HEADER)
    return len(grid.titles) > 1 and any(len(c.split()) > 3 for _, cells in rows for c in cells)


def _require_modest_contents(source: Source) -> None:
    """A workbook stores a text once, however many cells hold it, and calamine copies it to each."""
    with unzipping(source) as archive:
        if archive.testzip():  # Calamine would unpack a member past the size that it declares.
            raise BadZipFile
        sizes, total = [], 0
        for name in archive.namelist():
            if name.lower().endswith("sharedstrings.xml"):
                sizes = list(map(len, _SHARED_TEXT_END.split(archive.read(name))))
        for name in archive.namelist() if sizes else []:
            uses = (int(use[1]) for use in _SHARED_TEXT_USE.finditer(archive.read(name)))
            total += sum(sizes[number] for number in uses if number < len(sizes))
    if total > MAX_FILE_BYTES:
        raise InputError(f"{source.name} holds over 1 GB of text. Split it into parts.")


def _sheets_to_try(name: str, book: CalamineWorkbook, chosen: str | None) -> list[str]:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if chosen is None:
        return [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    names = [each.name for each in sheets]
    if not (alike := [each for each in names if key(each) == key(chosen)]):
        raise InputError(f"{name} has no sheet named {chosen!r}. It has {name_a_few(names)}.")
    return [chosen] if chosen in alike else alike


def _read_sheet(
    name: str, sheet: CalamineSheet, wanted: Wanted, tried: list[list[str]]
) -> Grid | None:
    if not sheet.height:
        return None
    require_modest_size(name, sheet.width, sheet.height)
    texts = (list(map(_as_typed, row)) for row in sheet.iter_rows(preserve_errors=True))
    rows = enumerate(texts, start=1)
    opening = list(islice(rows, MAX_LINES_ABOVE_HEADER + 1))
    tried += (first := [cells for _, cells in opening])
    at = next((at for at, titles in enumerate(first) if wanted.fits(titles)), None)
    if at is None and wanted.any_header:
        at = likeliest_header(first)
    if at is None:
        return None
    below = chain(opening[at + 1 :], rows)
    return Grid(name, first[at], Spool(row for row in below if is_data(row[1], first[at])))


def _as_typed(cell: object) -> str:
    match cell:
        case str():
            return cell
        case bool():
            return str(cell).upper()
        case float():
            return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
        case datetime():  # It is stored as a fraction of a day, and can fall just short.
            return (cell + timedelta(seconds=0.5)).isoformat(" ", "seconds")
        case CellError():
            return cell.value
    return str(cell)
