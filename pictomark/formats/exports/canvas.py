"""A Canvas classic quiz's Student analysis.

Each question has a column titled "<id>: <wording>", and then one titled with its points.
"""

import re
from itertools import pairwise

from pictomark.formats.exports.export import Asked, AttemptTable
from pictomark.formats.grids.grid import Grid
from pictomark.formats.titles import key

_QUESTION = re.compile(r"(\d{1,20}):(?:\s(.*))?", re.DOTALL)
_POINTS = re.compile(r"\d+(?:[.,]\d+)?")


def is_canvas(titles: list[str]) -> bool:
    return bool(_asked(titles))


def read_canvas(grid: Grid) -> AttemptTable:
    asked, titles = _asked(grid.titles), list(grid.titles)
    for each in asked:
        titles[each.place + 1] = f"{each.prompt_id} points (of {titles[each.place + 1].strip()})"
    details = list(map(key, titles[: asked[0].place]))
    # Only some downloads have an attempt number, but all have the time, which is in UTC.
    submitted = details.index("submitted") if "submitted" in details else len(details) - 1
    learner = [details.index("id")] if "id" in details else []  # A survey may be anonymous.
    named = Grid(grid.name, titles, grid.rows)
    return AttemptTable("a Canvas Student analysis", named, asked, learner, submitted)


def _asked(titles: list[str]) -> list[Asked]:
    """A question goes by its id: where questions are drawn at random, their order changes."""
    return [
        Asked(f"q{found[1]}", place, found[2] or "")
        for place, (title, following) in enumerate(pairwise(map(str.strip, titles)))
        if place and (found := _QUESTION.fullmatch(title)) and _POINTS.fullmatch(following)
    ]
