"""Reading a file of responses."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from encoders.errors import InputError, name_a_few
from pictomark.formats.table import Row, name_rows, read_table
from scoring.results import Response
from workers.entries import Entry

IDS = ("response_id", "prompt_id")
_WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,]00?)?")
# A new line that opens with an id (it has a digit) and a second cell, which is captured.
_ROW_START = re.compile(r"[\r\n](?=[^\s,;|]*\d)[^\s,;|]+[,;\t|] ?([^\r\n,;\t|]+)[,;\t|]")


def read_responses(path: Path, where: Mapping[str, str] | None = None) -> list[Response]:
    """`where` keeps the rows with these values, in those of its columns that the file has."""
    return [response for response, _ in read_rows(path, where)]


def read_entries(path: Path) -> list[Entry]:
    return [
        Entry(response, row.cells.get("candidate_id", "").strip())
        for response, row in read_rows(path, optional=["candidate_id"])
    ]


def read_rows(
    path: Path,
    where: Mapping[str, str] | None = None,
    columns: Sequence[str] = (),
    optional: Sequence[str] = (),
) -> list[tuple[Response, Row]]:
    """Each response with its row, which holds the further `columns`."""
    wanted = {column: value.strip().casefold() for column, value in (where or {}).items()}
    responses, rows = [], []
    for row in read_table(
        path, [*IDS, "text", *columns], ["question", "min_words", *optional, *wanted]
    ):
        line, cells = row
        if any(
            cells.get(name, value).strip().casefold() != value for name, value in wanted.items()
        ):
            continue
        response_id, prompt_id = ids = [cells[column].strip() for column in IDS]
        if not all(ids):
            raise InputError(f"{path}, line {line}: the {IDS[ids.index('')]} is empty.")
        question, minimum = cells.get("question", ""), _min_words(path, row)
        responses.append(Response(response_id, prompt_id, cells["text"], question, minimum))
        rows.append(row)
    if not responses:
        condition = "".join(f" with {column} = {value}" for column, value in wanted.items())
        raise InputError(f"{path} has no responses{condition} under its header.")
    counts = Counter(response.response_id for response in responses)
    if repeated := [response_id for response_id, count in counts.items() if count > 1]:
        lines = [r.line for e, r in zip(responses, rows, strict=True) if counts[e.response_id] > 1]
        raise InputError(
            f"{path} uses the response_id {name_a_few(repeated)} more than once "
            f"({name_rows(lines)}). Give each row its own."
        )
    _require_no_swallowed_rows(path, responses)
    return list(zip(responses, rows, strict=True))


def _min_words(path: Path, row: Row) -> int | None:
    if not (typed := row.cells.get("min_words", "").strip()):
        return None
    if number := _WHOLE_NUMBER.fullmatch(typed):
        return int(number[1])
    raise InputError(f"{path}, line {row.line}: min_words should be a whole number, or empty.")


def _require_no_swallowed_rows(path: Path, responses: list[Response]) -> None:
    """Two stray quotation marks make valid CSV, with the rows between them inside one cell."""
    prompts = {response.prompt_id for response in responses}
    for response in responses:
        if prompts.intersection(_ROW_START.findall(response.text)):
            raise InputError(
                f"{path}: the text of {response.response_id!r} seems to hold other rows. Close its "
                "quotation mark or, if the learner wrote those lines, start each with a space."
            )
