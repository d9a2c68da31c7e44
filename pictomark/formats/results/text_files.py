"""Results as JSON Lines, JSON or CSV."""

import csv
import json
import re
from collections.abc import Callable, Iterable
from typing import TextIO

from pictomark.entries import Outcome
from pictomark.formats.results.rows import result_rows

WriteRow = Callable[[Iterable[object]], object]

# A negative number and a lone dash compute nothing. Some Excels also obey full-width signs.
_FORMULA = re.compile(r"(?!-(?:\d+(?:[.,]\d+)?)?\Z)\s*[-=+@\uff1d\uff0b\uff0d\uff20]")


def write_json_lines(outcomes: Iterable[Outcome], stream: TextIO) -> None:
    stream.writelines(_as_json(each) + "\n" for each in outcomes)


def write_json(outcomes: Iterable[Outcome], stream: TextIO) -> None:
    stream.write("[")
    for number, each in enumerate(outcomes):
        stream.write((",\n" if number else "\n") + _as_json(each))
    stream.write("\n]\n")


def _as_json(outcome: Outcome) -> str:
    entry, result = outcome
    given = {"candidate_id": entry.candidate, "columns": dict(entry.columns)}
    return json.dumps(result.to_dict() | {name: value for name, value in given.items() if value})


def write_csv(outcomes: Iterable[Outcome], stream: TextIO) -> None:
    write = csv_writer(stream)
    for cells in result_rows(outcomes):
        write(cells)


def csv_writer(stream: TextIO) -> WriteRow:
    stream.write("\ufeff")  # Without it, Excel reads UTF-8 as Windows-1252.
    # Quoting all text keeps it in one cell where a spreadsheet splits on semicolons.
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
    return lambda cells: writer.writerow(map(never_a_formula, cells))


def never_a_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
