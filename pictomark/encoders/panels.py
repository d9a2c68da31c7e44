"""Finding the panels of a strip or grid that is printed as one picture.

A picture is cut in two along a gutter or a seam, and so are its pieces. Of all the ways to do that,
the cheapest wins: a doubtful cut has a cost, a clear one has a gain, and an oddly shaped panel has
a cost. The numbers were chosen with `benchmarks/panels.py`.
"""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pictomark.encoders.boxes import WHOLE, Box
from pictomark.encoders.pictures import MOST_PICTURES

WORKING_PIXELS = 700_000
PLAIN_SPREAD = 6  # A line of pixels is plain if its grey levels vary by less.
SMALLEST_PANEL = 0.2  # Its short side, as a share of the side of a square as large as the picture.
CAPTION = 0.14  # A band of print is at most this share of a piece's height.
MOST_CUTS, MOST_PIECES = 6, 600  # Tried for a piece and direction, and in all.

# Evidence for a cut runs from 0 to 1.
NEUTRAL, WEAKEST, BARE_GAP, EVEN_BONUS = 0.8, 0.45, 0.62, 0.15
FIRST_CUT_COST, MOST_GAIN = 0.2, 0.3
MISMATCH_COST, BLANK_COST = 1.0, 1.0
HINT_ALLOWANCE = 0.3  # For each cut, when the question speaks of several pictures.
WIDE = 1.9  # From this shape, a hint alone is enough to cut a picture into equal parts.

Span = tuple[int, int]
Piece = tuple[Span, Span]  # Its columns and its rows.
Shares = NDArray[np.float64]


class _Layout(NamedTuple):
    cost: float
    height: float  # The mean of its panels', with their margins.
    panels: tuple[Piece, ...]


def find_panels(
    image: Image.Image, expected: int | None = None, several: bool = False
) -> list[Box]:
    """In reading order. The hints are from the question: how many pictures, or just several."""
    if expected == 1 or min(image.size) < 32:
        return [WHOLE]
    scale = min(math.sqrt(WORKING_PIXELS / (image.width * image.height)), 1)
    width, height = round(image.width * scale), round(image.height * scale)
    small = image.convert("RGB").resize((width, height), Image.Resampling.BOX)
    layouts = _Search(small).layouts(((0, width), (0, height)))
    costs = {count: each.cost + FIRST_CUT_COST * (count > 1) for count, each in layouts.items()}
    count = _count(costs, expected, several)
    if count == 1:
        return _equal_parts(width / height, expected) if expected or several else [WHOLE]
    return _in_reading_order(
        [
            Box(*(round(at, 4) for at in (x0 / width, y0 / height, x1 / width, y1 / height)))
            for (x0, x1), (y0, y1) in layouts[count].panels
        ]
    )


def _count(costs: dict[int, float], expected: int | None, several: bool) -> int:
    best = min(costs, key=costs.__getitem__)
    if expected and costs.get(expected, math.inf) < costs[best] + HINT_ALLOWANCE * (expected - 1):
        return expected
    if best == 1 and several and not expected:
        return min(costs, key=lambda count: costs[count] - HINT_ALLOWANCE * (count > 1))
    return best


def _equal_parts(shape: float, expected: int | None) -> list[Box]:
    length = max(shape, 1 / shape)
    count = expected or min(round(length), MOST_PICTURES)
    if length < WIDE or length / count < 0.5 or count > MOST_PICTURES:
        return [WHOLE]
    spans = [(round(at / count, 4), round((at + 1) / count, 4)) for at in range(count)]
    return [Box(start, 0, end, 1) if shape > 1 else Box(0, start, 1, end) for start, end in spans]


def _in_reading_order(boxes: list[Box]) -> list[Box]:
    if not boxes:
        return []
    highest = min(boxes, key=lambda box: box.bottom)
    level = highest.bottom - (highest.bottom - highest.top) / 4
    row = sorted(box for box in boxes if box.top <= level)
    return row + _in_reading_order([box for box in boxes if box not in row])


class _Lines:
    """Facts about an image's columns over any span of rows, from running sums down each column."""

    def __init__(self, image: Image.Image) -> None:
        colours = [np.asarray(band, np.int16) for band in image.split()]
        grey = np.asarray(image.convert("L"), np.int32)
        step = np.zeros(grey.shape, np.int16)
        step[:, 1:-1] = np.maximum.reduce([abs(each[:, 2:] - each[:, :-2]) for each in colours])
        beside = np.pad(step, ((0, 0), (3, 3)), "edge")
        # A seam is a step that stands out from the texture on both sides of it.
        seam = step > 8 + beside[:, :-6] + beside[:, 6:]
        paper = (grey > 240) & (step <= 8)
        self._sums = [
            np.pad(each.cumsum(axis=0, dtype=np.int32), ((1, 0), (0, 0)))
            for each in (grey, grey * grey // 4, step > 20, seam, paper)
        ]

    def _mean(self, which: int, span: Span, rows: Span) -> Shares:
        sums, columns = self._sums[which], slice(*span)
        mean: Shares = (sums[rows[1], columns] - sums[rows[0], columns]) / (rows[1] - rows[0])
        return mean

    def plain_runs(self, span: Span, rows: Span) -> list[Span]:
        variance = 4 * self._mean(1, span, rows) - self._mean(0, span, rows) ** 2
        changes = np.flatnonzero(np.diff(variance < PLAIN_SPREAD**2, prepend=False, append=False))
        return [(start, end) for start, end in (changes + span[0]).reshape(-1, 2).tolist()]

    def edges(self, span: Span, rows: Span) -> Shares:
        return self._mean(2, span, rows)

    def paper(self, span: Span, rows: Span) -> Shares:
        return self._mean(4, span, rows)

    def seams(self, span: Span, rows: Span) -> Shares:
        """Where two drawings on white meet, the white rows say nothing either way."""
        inked = np.maximum(1 - self.paper(span, rows), 0.5)
        return self._mean(3, span, rows) / (0.25 + 0.75 * inked)


class _Search:
    def __init__(self, image: Image.Image) -> None:
        self._lines = _Lines(image), _Lines(image.transpose(Image.Transpose.TRANSPOSE))
        self._smallest = SMALLEST_PANEL * math.sqrt(image.width * image.height)
        self._known: dict[Piece, dict[int, _Layout]] = {}

    def layouts(self, piece: Piece) -> dict[int, _Layout]:
        """The cheapest for each number of panels."""
        if piece in self._known:
            return self._known[piece]
        content = self._content(piece)
        shown = content if _area(content) > _area(piece) / 2 else piece
        height = piece[1][1] - piece[1][0]
        blank = self._lines[0].plain_runs(*content) == [content[0]]
        cost = min(_shape_cost(piece), _shape_cost(shown)) + BLANK_COST * blank
        best = {1: _Layout(cost, height, (shown,))}
        self._known[piece] = best
        for axis in (0, 1) if len(self._known) < MOST_PIECES else ():
            for evidence, at in self._cuts(piece, content, axis):
                start, end = piece[axis]
                halves = [
                    self.layouts((span, piece[1]) if axis == 0 else (piece[0], span)).values()
                    for span in ((start, at), (at, end))
                ]
                for first, second in product(*halves):
                    cost = first.cost + second.cost + max(NEUTRAL - evidence, -MOST_GAIN)
                    cost += _mismatch_cost(first, second)
                    count = len(first.panels) + len(second.panels)
                    if count <= MOST_PICTURES and (count not in best or cost < best[count].cost):
                        mean = (first.height + second.height) / 2
                        best[count] = _Layout(cost, mean, first.panels + second.panels)
        return best

    def _content(self, piece: Piece) -> Piece:
        """Without its plain margins, and without a title or caption that stands apart."""
        columns = _trimmed(piece[0], self._lines[0].plain_runs(*piece), 0)
        caption = CAPTION * (piece[1][1] - piece[1][0])
        rows = _trimmed(piece[1], self._lines[1].plain_runs(piece[1], columns), caption)
        return _trimmed(columns, self._lines[0].plain_runs(columns, rows), 0), rows

    def _cuts(self, piece: Piece, content: Piece, axis: int) -> list[tuple[float, int]]:
        """The best places to cut, each after its evidence."""
        (start, end), (first, last) = piece[axis], content[axis]
        low = max(start + self._smallest, first + self._smallest / 2)
        high = min(end - self._smallest, last - self._smallest / 2)
        if low >= high:
            return []
        across = piece[1 - axis][1] - piece[1 - axis][0]
        counts = (2, 3, 5) if end - start > 3.5 * across else (2, 3)
        even = [start + (end - start) * at // count for count in counts for at in range(1, count)]
        slack, found = max(0.008 * (end - start), 2), []
        for evidence, (left, right), at in self._partings(content[axis], content[1 - axis], axis):
            if near := [each for each in even if left - slack <= each <= right + slack]:
                nearest = min(near, key=lambda each: abs(each - at))
                evidence, at = evidence + EVEN_BONUS, min(max(nearest, left), right)
            if low <= at <= high and evidence > WEAKEST:
                found.append((evidence, at))
        kept: list[tuple[float, int]] = []
        for evidence, at in sorted(found, reverse=True):
            if len(kept) < MOST_CUTS and all(abs(at - each) > 8 for _, each in kept):
                kept.append((evidence, at))
        return kept

    def _partings(self, span: Span, rows: Span, axis: int) -> Iterator[tuple[float, Span, int]]:
        """Each gutter and seam: its evidence, where it may be cut, and the likeliest place."""
        lines = self._lines[axis]
        for left, right in lines.plain_runs(span, rows):
            start = max(left - 3, span[0])
            edges = lines.edges((start, min(right + 3, span[1])), rows)
            one = int(edges.argmax())
            others = np.where(abs(np.arange(len(edges)) - one) > 1, edges, 0)
            other = int(others.argmax())
            # A gutter has straight sides. A gap between two figures in a drawing has none.
            straight = float(0.25 * edges[one] ** 2 + 0.75 * others[other] ** 2)
            at = (left + right) // 2
            if edges[one] > 0.5:
                at = start + ((one + other + 1) // 2 if others[other] > 0.5 else one)
            bare = BARE_GAP * float(lines.paper((left, right), rows).max())
            yield bare + (1.1 - bare) * straight, (left, right), at
        seams = lines.seams(span, rows)
        for place in np.flatnonzero(seams > WEAKEST).tolist():
            at = span[0] + place
            yield float(seams[place]), (at, at), at


def _trimmed(span: Span, plain_runs: list[Span], caption: float) -> Span:
    """Less the plain runs at its ends, and the bands up to `caption` long that they set apart."""
    start, end = span
    reach = 2 * caption
    for left, right in plain_runs:
        if left == span[0] or (left - start <= caption and left - span[0] <= reach):
            start = right
    for left, right in reversed(plain_runs):
        if right == span[1] or (end - right <= caption and span[1] - right <= reach):
            end = left
    return (start, end) if start < end else span


def _area(piece: Piece) -> int:
    return math.prod(end - start for start, end in piece)


def _mismatch_cost(first: _Layout, second: _Layout) -> float:
    """The panels of one page are of about one size, and a row's are of one height."""
    ratio = abs(math.log(first.height / second.height))
    return MISMATCH_COST * max(ratio - 0.2, 0)


def _shape_cost(piece: Piece) -> float:
    (left, right), (top, bottom) = piece
    shape = (right - left) / (bottom - top)
    too_wide, too_tall = max(shape - 1.8, 0), max(1 / shape - 1.5, 0)
    return 0.05 * abs(math.log(shape)) + 0.5 * (too_wide + too_tall)
