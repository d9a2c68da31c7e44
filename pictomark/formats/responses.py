"""Reading a file of responses."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from encoders.errors import InputError, name_a_few
from pictomark.formats.table import read_table
from scoring.results import Response

IDS = ("response_id", "prompt_id")
# A new line that opens with an id (it has a digit) and a second cell, which is captured.
_ROW_START = re.compile(r"[\r\n](?=[^\s,;|]*\d)[^\s,;|]+[,;\t|] ?([^\r\n,;\t|]+)[,;\t|]")


def read_responses(path: Path, where: Mapping[str, str] | None = None) -> list[Response]:
    """`where` keeps the rows with these values, in those of its columns that the file has."""
    wanted = {column: value.strip().casefold() for column, value in (where or {}).items()}
    responses = []
    for line, cells in read_table(path, [*IDS, "text"], ["question", *wanted]):
        if any(
            cells.get(name, value).strip().casefold() != value for name, value in wanted.items()
        ):
            continue
        response_id, prompt_id = ids = [cells[column].strip() for column in IDS]
        if not all(ids):
            raise InputError(f"{path}, line {line}: the {IDS[ids.index('')]} is empty.")
        responses.append(Response(response_id, prompt_id, cells["text"], cells.get("question", "")))
    if not responses:
        condition = "".join(f" with {column} = {value}" for column, value in wanted.items())
        raise InputError(f"{path} has no responses{condition} under its header.")
    counts = Counter(response.response_id for response in responses)
    if repeated := [response_id for response_id, count in counts.items() if count > 1]:
        raise InputError(
            f"{path} uses the response_id {name_a_few(repeated)} more than once. "
            "Give each row its own."
        )
    _require_no_swallowed_rows(path, responses)
    return responses


def _require_no_swallowed_rows(path: Path, responses: list[Response]) -> None:
    """Two stray quotation marks make valid CSV, with the rows between them inside one cell."""
    prompts = {response.prompt_id for response in responses}
    for response in responses:
        if prompts.intersection(_ROW_START.findall(response.text)):
            raise InputError(
                f"{path}: the text of {response.response_id!r} seems to hold other rows. Close its "
                "quotation mark or, if the learner wrote those lines, start each with a space."
            )
