"""Reading JSON Lines, or a JSON array of objects. A key stands for a column."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from pictomark.errors import InputError, name_a_few
from pictomark.formats.grids.grid import Grid, Line, Wanted, is_data, require_modest_size
from pictomark.formats.sources import Source
from pictomark.formats.spool import Spool
from pictomark.formats.titles import key

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # Left where an emoji was cut in two.
_PLAIN = json.JSONDecoder()
_NUMBERS_AS_TYPED = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: "")


def read_json_records(source: Source, wanted: Wanted) -> Grid:
    name, key_of = source.name, cache(key)
    read = {key(title) for title in wanted.titles.values()}
    places: dict[str, int] = {}
    text, notes = source.decoded()
    records, rows = Spool(_objects(name, text)), Spool[Line]()
    for _, record in records:
        for title in record:
            places.setdefault(title, len(places))
    require_modest_size(name, len(places), len(records))
    grid = Grid(name, list(map(_text, places)), rows, notes=notes)
    if not (wanted.fits(grid.titles) or (wanted.any_header and places)):
        raise wanted.not_found(name, [grid.titles])
    text_title = next((t for t in places if key(t) == key(wanted.titles.get("text", ""))), None)
    for line, record in records:
        cells = [_text(record.get(title)) for title in places]
        if not is_data(cells, []):
            continue
        if nested := [
            t for t, v in record.items() if type(v) in (list, dict) and key_of(t) in read
        ]:
            raise InputError(f"{name}, line {line}: {name_a_few(nested)} should be a string.")
        if text_title and text_title not in record:
            raise InputError(
                f'{name}, line {line}: there is no {text_title!r}. Give a blank as "".'
            )
        rows.append((line, cells))
    return grid


def _objects(name: str, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with its line. Arrays may nest, as in Moodle's download."""
    start, end, line, depth = 0, 0, 1, 0
    while gap := _BETWEEN_OBJECTS.match(text, end):
        depth += gap[0].count("[") - gap[0].count("]")
        line += text.count("\n", start, gap.end())
        if (start := gap.end()) == len(text):
            break
        try:
            record, end = _NUMBERS_AS_TYPED.raw_decode(text, start)
            if not isinstance(record, dict):
                raise InputError(f"{name}, line {line}: each response should be a JSON object.")
            if nested := [title for title, its in record.items() if type(its) in (list, dict)]:
                with_numbers, _ = _PLAIN.raw_decode(text, start)
                record |= {title: with_numbers[title] for title in nested}
        except (ValueError, RecursionError) as error:
            line, cause = getattr(error, "lineno", line), getattr(error, "msg", "too deep or long")
            raise InputError(f"{name}, line {line}: this isn't valid JSON ({cause}).") from error
        yield line, record
    if depth:
        raise InputError(f"{name} is cut short: its array isn't closed.")


def _text(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)
