import random
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks.panels import STYLES, Style, composed, split_right
from pictomark.encoders.boxes import WHOLE
from pictomark.encoders.panels import find_panels
from pictomark.encoders.pictures import MOST_PICTURES, Picture
from tests.support import CAT, COFFEE

PHOTOS = [Picture.read(path).still() for path in (CAT, COFFEE)]


def figures(size, middles):
    """Round figures on white, with nothing straight about them."""
    page = Image.new("RGB", size, "white")
    for middle in middles:
        ImageDraw.Draw(page).circle((middle, size[1] // 2), 70, "orange", "black", 3)
    return page


@pytest.mark.parametrize("style", STYLES)
def test_each_layout_is_split_in_reading_order(style):
    page, true = composed([*PHOTOS, PHOTOS[0].rotate(180)], STYLES[style], random.Random(style))
    assert split_right(find_panels(page), true)


def test_an_ordinary_picture_is_whole_even_with_a_hint():
    for image in (*PHOTOS, Image.new("RGB", (300, 200), "white"), Image.new("RGB", (2, 1))):
        assert find_panels(image) == find_panels(image, 3, several=True) == [WHOLE]


def test_two_figures_are_one_drawing_unless_the_question_says_two():
    drawing = figures((340, 220), (85, 255))
    assert find_panels(drawing) == [WHOLE]
    assert len(find_panels(drawing, 2)) == 2


def test_drawings_on_white_are_split_without_frames():
    found = find_panels(figures((660, 220), (110, 330, 550)))
    assert [round(3 * (box.left + box.right)) for box in found] == [1, 3, 5]


def test_a_hint_cuts_a_wide_picture_with_no_seams_into_equal_parts():
    wide = PHOTOS[0].resize((600, 200))
    assert find_panels(wide) == [WHOLE]
    assert [box.left for box in find_panels(wide, 4)] == [0, 0.25, 0.5, 0.75]
    assert len(find_panels(wide, several=True)) == 3


def test_a_collage_of_more_pictures_than_a_prompt_takes_is_whole():
    for rows, panels in (((4, 4, 4), 12), ((4, 4, 4, 4), 1)):
        assert len(find_panels(composed(PHOTOS, Style([rows]), random.Random(0))[0])) == panels


def test_clear_panels_outweigh_a_wrong_hint():
    page, true = composed(PHOTOS, STYLES["grid, white gutters"], random.Random(0))
    assert split_right(find_panels(page, len(true) + 1), true)


@pytest.mark.parametrize("seed", range(12))
def test_panels_are_few_inside_the_picture_and_apart(seed):
    chance = np.random.default_rng(seed)
    blocks = Image.fromarray(chance.integers(0, 256, (*chance.integers(1, 9, 2), 3), np.uint8))
    image = blocks.resize(chance.integers(20, 300, 2).tolist(), Image.Resampling.NEAREST)
    found = find_panels(image, several=bool(seed % 2))
    assert 1 <= len(found) <= MOST_PICTURES
    assert all(0 <= box.left < box.right <= 1 and 0 <= box.top < box.bottom <= 1 for box in found)
    for a, b in combinations(found, 2):
        assert a.right <= b.left or b.right <= a.left or a.bottom <= b.top or b.bottom <= a.top


def test_finding_panels_needs_no_torch():
    check = "import sys, pictomark.encoders.panels; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
