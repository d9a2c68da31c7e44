"""Writing results as JSON Lines, JSON or CSV."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from encoders.errors import InputError
from encoders.files import replacing
from scoring.results import Record
from workers.entries import Outcome

Scored = Iterable[Outcome]
WriteRow = Callable[[Iterable[object]], object]

_PLAIN_COLUMNS = ("response_id", "prompt_id", "decision", "relevance", "mark")
_VERSIONS = ("model", "calibration", "picture", "second_reader")


def write_json_lines(scored: Scored, stream: TextIO) -> None:
    stream.writelines(json.dumps(each.record) + "\n" for each in scored)


def _write_json(scored: Scored, stream: TextIO) -> None:
    stream.write("[")
    for number, each in enumerate(scored):
        stream.write((",\n" if number else "\n") + json.dumps(each.record))
    stream.write("\n]\n")


def _write_csv(scored: Scored, stream: TextIO) -> None:
    write = _csv_writer(stream)
    versions = [f"{name}_version" for name in _VERSIONS]
    write([*_PLAIN_COLUMNS, "suspect_words", "advisories", "text", *versions])
    for entry, record in scored:
        cells = [
            *(record[column] for column in _PLAIN_COLUMNS),
            "; ".join(map(describe_suspect, record["suspect_words"])),
            "; ".join(advisory["code"] for advisory in record["advisories"]),
            entry.response.text,
            *(record["versions"].get(name, "") for name in _VERSIONS),
        ]
        write(cells)


def _csv_writer(stream: TextIO) -> WriteRow:
    stream.write("\ufeff")  # Without it, Excel reads UTF-8 as Windows-1252.
    # Quoting all text keeps it in one cell where a spreadsheet splits on semicolons.
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
    return lambda cells: writer.writerow(map(never_a_formula, cells))


@contextmanager
def _writing(path: Path) -> Iterator[TextIO]:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        yield stream


@contextmanager
def writing_csv(path: Path) -> Iterator[WriteRow]:
    """The file appears only once it is whole."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path} will be a CSV file. End its name in .csv.")
    with _writing(path) as stream:
        yield _csv_writer(stream)


def never_a_formula(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell


def describe_suspect(word: Record) -> str:
    better = f" → {', '.join(word['suggestions'])}" if word["suggestions"] else ""
    return f"{word['word']}{better} ({word['probability']:.0%})"


_WRITERS: dict[str, Callable[[Scored, TextIO], None]] = {
    ".jsonl": write_json_lines,
    ".ndjson": write_json_lines,
    ".json": _write_json,
    ".csv": _write_csv,
}


def write_results(scored: Scored, path: Path) -> None:
    """The suffix chooses the format. The file appears only once it is whole."""
    if (writer := _WRITERS.get(path.suffix.lower())) is None:
        raise InputError(f"Can't tell the format of {path}. End it in .jsonl, .json or .csv.")
    with _writing(path) as stream:
        if writer is _write_csv:
            require_replaceable(path, "suspect_words", "results")
        writer(scored, stream)


def require_replaceable(path: Path, column: str, content: str) -> None:
    """Responses are CSV too, and a slip of the name must not cost the user theirs."""
    if not path.exists():
        return
    with path.open("rb") as existing:
        header = existing.readline()
    if header and column.encode() not in header:
        raise InputError(f"{path} holds something other than {content}. Name another file.")
