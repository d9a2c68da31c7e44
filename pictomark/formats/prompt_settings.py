"""A prompt's settings as people type them, in a file, an option or a form.

Settings that were *given* speak only for the fields that were passed to them, even as None.
"""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from pictomark.encoders.boxes import WHOLE, Box
from pictomark.encoders.pictures import MOST_PICTURES, Picture
from pictomark.errors import InputError, name_a_few
from pictomark.scoring.prompts import KeyPoint, PromptSettings, Task
from pictomark.scoring.results import MAX_TEXT_LENGTH

TASKS = {task.value: task for task in Task}
KEEP_WHOLE = "whole"
LEAST_PANEL_SIDE = 0.02
_GRID = re.compile(r"([0-9]{1,3})\s*[x\u00d7]\s*([0-9]{1,3})")
_KEY_POINT_RULES = {
    "name": "A key point needs a name of at most 200 characters.",
    "also": "A key point can have 30 other wordings, each of at most 200 characters.",
    "weight": "A key point's weight should be a number above 0, and at most 100.",
    "picture": f"A key point's picture should be a number from 1 to {MOST_PICTURES}, or empty.",
}


def given_settings(**fields: Any) -> PromptSettings:
    try:
        settings = PromptSettings(**fields)
    except ValidationError as error:
        first = error.errors()[0]
        where = " ".join(map(str, first["loc"])).replace("_", " ")
        raise InputError(f"A prompt's {where}: {first['msg']}.") from None
    for box in settings.panels or ():
        sides = box.right - box.left, box.bottom - box.top
        if not (all(0 <= edge <= 1 for edge in box) and min(sides) >= LEAST_PANEL_SIDE):
            raise InputError(
                "Give each panel's left, top, right and bottom edges in that order. It must lie "
                f"inside the picture, and span at least {LEAST_PANEL_SIDE:.0%} of it each way."
            )
    if any(len(each) > MAX_TEXT_LENGTH for each in settings.model_answers):
        raise InputError(f"A model answer can have {MAX_TEXT_LENGTH:,} characters at most.")
    points = [(each.name.casefold(), each.picture) for each in settings.key_points or ()]
    if twice := {name for name, picture in points if points.count((name, picture)) > 1}:
        raise InputError(f"The key point {name_a_few(twice)} is listed twice. Keep one.")
    try:
        settings.model_dump_json()
    except ValueError:
        raise InputError("A model answer holds a damaged character. Type it again.") from None
    return settings


def fields_of(given: PromptSettings) -> dict[str, Any]:
    return {name: getattr(given, name) for name in given.model_fields_set - {"format"}}


def merged(settings: PromptSettings, given: PromptSettings) -> PromptSettings:
    return settings.model_copy(update=fields_of(given))


def require_suited(name: str, given: PromptSettings, picture: Picture) -> None:
    if len(given.panels or ()) > 1 and (picture.is_clip or len(picture.parts()) > 1):
        raise InputError(
            f"The prompt {name!r} is a clip or has several picture files, so it can't be split "
            "into panels. Leave its panels empty."
        )


def task_named(typed: str) -> Task | None:
    if (name := typed.strip().casefold()) and name not in TASKS:
        raise InputError(f"There is no task {name[:60]!r}. The tasks are {', '.join(TASKS)}.")
    return TASKS.get(name)


def typed_key_point(name: str, also: str, weight: str, picture: str) -> KeyPoint:
    """Semicolons separate the other wordings."""
    wordings = list(filter(None, map(str.strip, re.split(r"[;\n]", also))))
    numbers = {"weight": weight.strip().replace(",", ".") or 1, "picture": picture.strip() or None}
    try:
        return KeyPoint.model_validate({"name": name, "also": wordings, **numbers})
    except ValidationError as error:
        raise InputError(_KEY_POINT_RULES[str(error.errors()[0]["loc"][0])]) from None


def typed_panels(typed: str) -> tuple[Box, ...] | None:
    """Nothing, "whole", rows x columns, or boxes in percent as `panels_as_text` writes them."""
    if not (typed := typed.strip().casefold()):
        return None
    if typed == KEEP_WHOLE:
        return (WHOLE,)
    if size := _GRID.fullmatch(typed):
        return grid(int(size[1]), int(size[2]))
    boxes = [each.replace(",", ".").split() for each in re.split(r"[;\n]", typed) if each.strip()]
    try:
        return tuple(Box._make(round(float(edge) / 100, 6) for edge in box) for box in boxes)
    except (TypeError, ValueError):
        raise InputError(
            f"Give the panels as {KEEP_WHOLE}, as rows x columns (2x3), or as each one's left, "
            "top, right and bottom edges in percent (0 0 50 100; 50 0 100 100)."
        ) from None


def panels_as_text(panels: Sequence[Box], separator: str = "; ") -> str:
    return separator.join(" ".join(f"{round(100 * edge, 4):g}" for edge in box) for box in panels)


def grid(rows: int, columns: int) -> tuple[Box, ...]:
    """Equal panels, row by row."""
    if not 1 <= rows * columns <= MOST_PICTURES:
        raise InputError(f"Rows times columns should make 1 to {MOST_PICTURES} panels.")
    xs, ys = ([round(at / count, 3) for at in range(count + 1)] for count in (columns, rows))
    return tuple(
        Box(xs[x], ys[y], xs[x + 1], ys[y + 1]) for y in range(rows) for x in range(columns)
    )
