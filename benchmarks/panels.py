"""How often strips and grids are split into their panels, and how often single pictures are split.

python -m benchmarks.panels DATA [--count 40] [--seed 0] [--singles sails coco rooms]

The strips and grids are composed from `stories_train` drawings and Flickr8k's dev photos.
"""

import argparse
import csv
import io
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from pictomark.encoders.boxes import Box
from pictomark.encoders.panels import find_panels
from pictomark.encoders.pictures import Picture

STRIPS, GRIDS = ((2,), (3,), (3,), (4,), (5,)), ((2, 2), (3, 3), (2, 2, 2), (3, 2), (4, 4))


@dataclass(frozen=True)
class Style:
    rows: Sequence[Sequence[int]] = STRIPS  # The choices of how many panels each row has.
    gutter: bool = True
    paper: str = "white"
    frame: bool = False
    captions: bool = False
    unequal: bool = False


STYLES = {
    "strip, white gutters": Style(),
    "strip, coloured gutters": Style(paper="steelblue"),
    "strip, frames": Style(frame=True),
    "strip, title and captions": Style(captions=True),
    "strip, unequal": Style(unequal=True),
    "strip, edge to edge": Style(gutter=False),
    "strip, edge to edge, unequal": Style(gutter=False, unequal=True),
    "column, white gutters": Style(((1, 1), (1, 1, 1))),
    "grid, white gutters": Style(GRIDS),
    "grid, frames and captions": Style(GRIDS, frame=True, captions=True),
    "grid, shared frames": Style(GRIDS, gutter=False, frame=True),
    "grid, unequal, black gutters": Style(GRIDS, paper="black", unequal=True),
    "grid, edge to edge": Style(GRIDS, gutter=False),
}


def composed(
    images: Sequence[Image.Image], style: Style, chance: random.Random
) -> tuple[Image.Image, list[Box]]:
    """A page as a JPEG, and its panels' true boxes."""
    height, shape = chance.randint(200, 340), chance.choice((0.8, 1, 1, 1.33, 1.5))
    gutter = chance.randint(4, 24) * style.gutter
    caption = 28 * style.captions
    places, top = [], gutter + caption
    for count in chance.choice(style.rows):
        left = gutter
        for _ in range(count):
            width = round(height * (chance.uniform(0.7, 1.6) if style.unequal else shape))
            places.append((left, top, left + width, top + height))
            left += width + gutter
        top += height + caption + gutter
    page = Image.new("RGB", (max(place[2] for place in places) + gutter, top), style.paper)
    draw = ImageDraw.Draw(page)
    if style.captions:
        draw.text((gutter, 4), "Look at the pictures, and write about them.", "black", font_size=18)
    for number, (left, top, right, bottom) in enumerate(places):
        page.paste(ImageOps.fit(images[number % len(images)], (right - left, height)), (left, top))
        if style.frame:
            draw.rectangle((left, top, right - 1, bottom - 1), outline="black", width=2)
        if style.captions:
            draw.text((left + 20, bottom + 6), f"{number + 1}. Later on", "black", font_size=16)
    boxes = [
        Box(x0 / page.width, y0 / page.height, x1 / page.width, y1 / page.height)
        for x0, y0, x1, y1 in places
    ]
    page = ImageOps.scale(page, chance.choice((1, chance.uniform(0.7, 1.4))))
    page.save(stream := io.BytesIO(), "JPEG", quality=chance.randint(60, 92))
    return Picture(stream.getvalue()).still(), boxes


def split_right(found: Sequence[Box], true: Sequence[Box]) -> bool:
    """The same panels in the same order. Each box is mostly its panel, and half of it at least."""

    def area(box: Box) -> float:
        return max(box.right - box.left, 0) * max(box.bottom - box.top, 0)

    def alike(one: Box, other: Box) -> bool:
        shared = area(Box(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:])))
        return shared > 0.7 * area(one) and shared > 0.5 * area(other)

    return len(found) == len(true) and all(map(alike, found, true))


def _stills(paths: Sequence[Path]) -> list[Image.Image]:
    return [Picture.read(path).still() for path in paths]


def _report_layouts(sources: dict[str, Callable[[], list[Path]]], count: int, seed: int) -> None:
    print(f"% split right, of {count}: with no hint / 'several' / the number")
    for name, style in STYLES.items():
        print(f"{name:30}", end="")
        for source, choose in sources.items():
            chance, right = random.Random(f"{seed} {name}"), [0, 0, 0]
            for _ in range(count):
                page, true = composed(_stills(choose()), style, chance)
                for at, hint in enumerate(((None, False), (None, True), (len(true), True))):
                    right[at] += split_right(find_panels(page, *hint), true)
            print(f"  {source}", " / ".join(f"{100 * each / count:3.0f}" for each in right), end="")
        print(flush=True)


def _report_singles(name: str, images: Sequence[Image.Image]) -> None:
    plain, hinted = (
        sum(len(find_panels(each, several=several)) > 1 for each in images)
        for several in (False, True)
    )
    print(f"{name}: {plain} of {len(images)} split; {hinted} with 'several'", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--singles", nargs="+", help="only count false splits, in these sets")
    given = parser.parse_args()
    for name in given.singles or ():
        _report_singles(name, _stills(sorted((given.data / name / "pictures").iterdir())))
    if given.singles:
        return
    with (given.data / "flickr8k/captions.csv").open(encoding="utf-8") as file:
        dev = sorted({row["prompt_id"] for row in csv.DictReader(file) if row["split"] == "dev"})
    photos = [given.data / f"flickr8k/pictures/{name}.webp" for name in dev]
    drawings = sorted(given.data.glob("stories_train/pictures/*/*"))
    chance = random.Random(given.seed)

    def neighbours() -> list[Path]:
        """Pages of one book look alike, which hides their seams."""
        start = 3 * chance.randrange(len(drawings) // 3 - 2)
        return drawings[start : start + 8]

    sources = {"drawings": neighbours, "photos": lambda: chance.sample(photos, 8)}
    _report_layouts(sources, given.count, given.seed)
    _report_singles("drawings", _stills(drawings))
    _report_singles("photos, at 4:3", [each.resize((299, 224)) for each in _stills(photos)])
    bands = [ImageOps.fit(each, (450, 150)) for each in _stills(photos[:200])]
    _report_singles("photos, cropped to 3:1", bands)


if __name__ == "__main__":
    main()
