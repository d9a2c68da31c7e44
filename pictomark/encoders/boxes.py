"""A rectangle in a picture."""

from typing import NamedTuple


class Box(NamedTuple):
    """Its edges, as shares of the picture's width and height from the top left corner."""

    left: float
    top: float
    right: float
    bottom: float


WHOLE = Box(0, 0, 1, 1)
