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
MOST_CUTS, MOST_PIECES = 4, 1_500  # Tried for a piece and direction, and in all.

# Evidence for a cut runs from 0 to 1.
NEUTRAL, BARE_GAP, EVEN_BONUS = 0.85, 0.7, 0.2
# A weak cut is tried only across a long piece, and only after a clear cut or a hint.
WEAKEST, CLEAR = 0.35, 0.68
FIRST_CUT_COST, MOST_GAIN = 0.2, 0.3
BLANK_COST = 1.0
HINT_ALLOWANCE = 0.3  # For each cut that the question leads us to expect.
UNSEEN_CUT_COST = 0.2
WIDE = 1.9  # From this shape, a hint alone is enough to cut a picture into equal parts.

Span = tuple[int, int]
Piece = tuple[Span, Span]  # Its columns and its rows.
Shares = NDArray[np.float64]


class _Split(NamedTuple):
    cost: float
    width: float  # Of a typical panel, with its margins.
    height: float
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
    layouts = _Search(small).layouts(((0, width), (0, height)), lenient=bool(expected or several))
    choices = [
        (each.cost, [_box(panel, width, height) for panel in each.panels])
        for each in layouts.values()
    ]
    if (expected or several) and len(equal := _equal_parts(width / height, expected)) > 1:
        choices.append((UNSEEN_CUT_COST * (len(equal) - 1), equal))

    def cost(choice: tuple[float, list[Box]]) -> float:
        cuts = len(choice[1]) - 1
        hinted = cuts * (cuts + 1 == expected) if expected else several and cuts > 0
        return choice[0] + FIRST_CUT_COST * (cuts > 0) - HINT_ALLOWANCE * hinted

    boxes = min(choices, key=cost)[1]
    return _in_reading_order(boxes) if 1 < len(boxes) <= MOST_PICTURES else [WHOLE]


def _box(piece: Piece, width: int, height: int) -> Box:
    (left, right), (top, bottom) = piece
    edges = left / width, top / height, right / width, bottom / height
    return Box(*(round(at, 4) for at in edges))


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
        beside = np.pad(step, ((0, 0), (2, 2)), "edge")
        # A seam is a step that stands out from the texture on both sides of it.
        seam = step > 3 + np.maximum(beside[:, :-4], beside[:, 4:])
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
        self._known: dict[Piece, dict[int, _Split]] = {}

    def layouts(self, piece: Piece, lenient: bool = True) -> dict[int, _Split]:
        """The cheapest for each number of panels."""
        piece = self._filled(piece)
        if piece in self._known:
            return self._known[piece]
        content = self._content(piece)
        shown = content if _area(content) > _area(piece) / 2 else piece
        width, height = (end - start for start, end in piece)
        columns, rows = map(_inner, piece)
        blank = self._lines[0].plain_runs(columns, rows) == [columns]
        cost = min(_shape_cost(piece), _shape_cost(shown)) + BLANK_COST * blank
        best = {1: _Split(cost, width, height, (shown,))}
        self._known[piece] = best
        for axis in (0, 1) if len(self._known) < MOST_PIECES else ():
            for evidence, at in self._cuts(piece, content, axis, lenient):
                start, end = piece[axis]
                halves = [
                    self.layouts((span, piece[1]) if axis == 0 else (piece[0], span)).values()
                    for span in ((start, at), (at, end))
                ]
                for first, second in product(*halves):
                    cost = first.cost + second.cost + max(NEUTRAL - evidence, -MOST_GAIN)
                    cost += _mismatch_cost(first, second)
                    count = len(first.panels) + len(second.panels)
                    if count not in best or cost < best[count].cost:
                        best[count] = _together(first, second, cost)
        return best

    def _filled(self, piece: Piece) -> Piece:
        """Without the empty space beside a row that has fewer panels than the others."""
        (start, end), rows = piece
        for left, right in self._lines[0].plain_runs(piece[0], _inner(rows)):
            if (left == start) != (right == end) and right - left > CAPTION * (rows[1] - rows[0]):
                side = right if left == start else left
                near = (max(side - 3, start), min(side + 3, end))
                if self._lines[0].edges(near, rows).max() > 0.6:
                    start, end = (right, end) if left == start else (start, left)
        return (start, end), rows

    def _content(self, piece: Piece) -> Piece:
        """Without its plain margins, and without a title or caption that stands apart."""
        columns = _trimmed(piece[0], self._lines[0].plain_runs(*piece), 0)
        caption = CAPTION * (piece[1][1] - piece[1][0])
        runs = self._lines[1].plain_runs(piece[1], columns)
        on_paper = any(self._lines[1].paper(run, columns).max() > 0.95 for run in runs)
        rows = _trimmed(piece[1], runs, caption * on_paper)
        return _trimmed(columns, self._lines[0].plain_runs(columns, rows), 0), rows

    def _cuts(
        self, piece: Piece, content: Piece, axis: int, lenient: bool
    ) -> list[tuple[float, int]]:
        """The best places to cut, each after its evidence."""
        (start, end), (first, last) = piece[axis], content[axis]
        low = max(start + self._smallest, first + self._smallest / 2)
        high = min(end - self._smallest, last - self._smallest / 2)
        if low >= high:
            return []
        across = piece[1 - axis][1] - piece[1 - axis][0]
        counts = (2, 3, 5) if end - start > 3.5 * across else (2, 3)
        even = [start + (end - start) * at // count for count in counts for at in range(1, count)]
        weakest = WEAKEST if lenient and end - start > 1.5 * across else CLEAR
        slack, found = max(0.008 * (end - start), 2), []
        for evidence, (left, right), at in self._partings(content[axis], content[1 - axis], axis):
            if near := [each for each in even if left - slack <= each <= right + slack]:
                nearest = min(near, key=lambda each: abs(each - at))
                evidence, at = evidence + EVEN_BONUS, min(max(nearest, left), right)
            if low <= at <= high and evidence > weakest:
                found.append((evidence, at))
        kept: list[tuple[float, int]] = []
        for evidence, at in sorted(found, reverse=True):
            if len(kept) == MOST_CUTS or (kept and evidence < kept[0][0] - 0.35):
                break
            if all(abs(at - each) > 8 for _, each in kept):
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
        for place in np.flatnonzero(seams > WEAKEST - EVEN_BONUS).tolist():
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


def _inner(span: Span) -> Span:
    """A cut can leave a sliver of the next panel at either end."""
    margin = (span[1] - span[0]) // 25
    return span[0] + margin, span[1] - margin


def _area(piece: Piece) -> int:
    return math.prod(end - start for start, end in piece)


def _together(first: _Split, second: _Split, cost: float) -> _Split:
    width, height = (first.width + second.width) / 2, (first.height + second.height) / 2
    return _Split(cost, width, height, first.panels + second.panels)


def _mismatch_cost(first: _Split, second: _Split) -> float:
    """The panels of one page are of about one size, and a row's are of one height."""
    widths, heights = math.log(first.width / second.width), math.log(first.height / second.height)
    return 0.5 * max(abs(widths) - 0.35, 0) + max(abs(heights) - 0.2, 0)


def _shape_cost(piece: Piece) -> float:
    (left, right), (top, bottom) = piece
    shape = (right - left) / (bottom - top)
    too_wide, too_tall = max(shape - 1.7, 0), max(1 / shape - 1.5, 0)
    return 0.05 * abs(math.log(shape)) + 0.5 * (too_wide + too_tall)
