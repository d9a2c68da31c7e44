"""Parts of an image, made ready for an encoder that takes in a square."""

import math
from collections.abc import Sequence

from PIL import Image, ImageStat

from pictomark.encoders.boxes import Box

MOST_SQUASH = 2.2  # A longer shape is cut into tiles.
TILE_SHAPE, TILE_OVERLAP, MOST_TILES = 1.5, 0.25, 9
HIDING_MARGIN = 0.15  # Of a hidden box's short side: letters reach a little past their line's box.


def cropped(image: Image.Image, box: Box) -> Image.Image:
    return image.crop(_edges(image, box))


def painted_out(image: Image.Image, boxes: Sequence[Box]) -> Image.Image:
    """Each box takes its own median colour, which for a line of print is that of its paper."""
    painted = image.copy() if boxes else image
    for box in boxes:
        left, top, right, bottom = _edges(image, box)
        margin = math.ceil(HIDING_MARGIN * min(right - left, bottom - top))
        colour = tuple(ImageStat.Stat(cropped(image, box)).median)
        painted.paste(colour, (left - margin, top - margin, right + margin, bottom + margin))
    return painted


def tiles(width: int, height: int) -> list[Box]:
    """Overlapping boxes along a long shape, or one that covers any other."""
    shape = max(width, height) / min(width, height)
    count = math.ceil((shape / TILE_SHAPE - TILE_OVERLAP) / (1 - TILE_OVERLAP))
    count = min(count, MOST_TILES) if shape > MOST_SQUASH else 1
    length = 1 / (count - (count - 1) * TILE_OVERLAP)
    starts = [place * length * (1 - TILE_OVERLAP) for place in range(count)]
    if width > height:
        return [Box(start, 0, start + length, 1) for start in starts]
    return [Box(0, start, 1, start + length) for start in starts]


def _edges(image: Image.Image, box: Box) -> tuple[int, int, int, int]:
    """In pixels: inside the image, and never empty."""

    def span(start: float, end: float, size: int) -> tuple[int, int]:
        first = min(max(round(start * size), 0), size - 1)
        return first, min(max(round(end * size), first + 1), size)

    left, right = span(box.left, box.right, image.width)
    top, bottom = span(box.top, box.bottom, image.height)
    return left, top, right, bottom
