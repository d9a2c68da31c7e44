"""Knowing a platform's export by its header."""

from collections.abc import Callable

from pictomark.formats.exports import canvas, forms, moodle
from pictomark.formats.exports.export import AttemptTable
from pictomark.formats.grids.grid import Grid
from pictomark.formats.titles import key

_PLATFORMS = (
    (forms.is_microsoft_form, forms.read_microsoft_form),
    (forms.is_google_form, forms.read_google_form),
    (canvas.is_canvas, canvas.read_canvas),
    (moodle.is_moodle, moodle.read_moodle),
)


def reader_for(titles: list[str]) -> Callable[[Grid], AttemptTable] | None:
    """A table with our own ids is no export, though our results keep an export's columns."""
    if {"responseid", "promptid"}.isdisjoint(map(key, titles)):
        return next((read for fits, read in _PLATFORMS if fits(titles)), None)
    return None
