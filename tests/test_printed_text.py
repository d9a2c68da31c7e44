import io
import socket

import pytest
import torch
from PIL import Image, ImageDraw

from pictomark.encoders import printed_text
from pictomark.encoders.boxes import WHOLE, Box
from pictomark.encoders.crops import MOST_SQUASH, tiles
from pictomark.encoders.pictures import Picture
from pictomark.encoders.printed_text import printed_lines
from pictomark.encoders.siglip import Siglip
from pictomark.errors import ModelError
from tests.support import CAT, COFFEE


def as_picture(image):
    image.save(stream := io.BytesIO(), "PNG")
    return Picture(stream.getvalue())


def label(text, size=22):
    image = Image.new("RGB", (240, 2 * size), "white")
    ImageDraw.Draw(image).text((10, size // 3), text, "black", font_size=size)
    return image


@pytest.fixture(scope="module")
def chart():
    image = Image.new("RGB", (420, 320), "white")
    image.paste(label("Milk sold in France", 26), (90, 0))
    image.paste(label("Millions of litres").rotate(90, expand=True), (5, 60))
    image.paste(label("Price in euros").rotate(-90, expand=True), (370, 70))
    return as_picture(image)


def test_level_and_turned_lines_are_read_once_and_offline(chart, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It used the network."))
    lines = printed_lines(chart, tmp_path)
    boxes = {line.text: line.box for line in lines}
    assert set(boxes) == {"Milk sold in France", "Millions of litres", "Price in euros"}
    assert boxes["Milk sold in France"].bottom < 0.2
    assert boxes["Millions of litres"].right < 0.2 < 0.8 < boxes["Price in euros"].left
    assert capfd.readouterr() == ("", "")
    monkeypatch.setattr(printed_text, "MODELS", {"Det": "lost.onnx"})
    assert printed_lines(chart, tmp_path) == lines
    with pytest.raises(ModelError, match=r"has no lost\.onnx"):
        printed_lines(chart, tmp_path / "another cache")


def test_of_too_much_print_the_largest_is_read(tmp_path, monkeypatch):
    image = Image.new("RGB", (240, 160), "white")
    image.paste(label("small print here", 14), (0, 0))
    image.paste(label("Heading", 44), (0, 60))
    monkeypatch.setattr(printed_text, "MOST_LENGTH", 6)
    assert [line.text for line in printed_lines(as_picture(image), tmp_path)] == ["Heading"]


def test_a_blank_picture_has_no_lines(tmp_path):
    assert printed_lines(as_picture(Image.new("RGB", (40, 2), "white")), tmp_path) == []


def test_a_hidden_label_doesnt_count(scorer, tmp_path):
    image = Picture.read(CAT).still()
    image.paste(label("PIZZA", 48), (60, image.height - 110))
    picture, encoder = as_picture(image), scorer.model.encoder
    [line] = printed_lines(picture, tmp_path)
    texts = encoder.texts(["There is a pizza on the table.", "A cat is looking at something."])
    (pizza, _), (hidden_pizza, cat) = (
        texts @ encoder.views_of(picture, [WHOLE], hidden)[0, 0] for hidden in ([], [line.box])
    )
    assert hidden_pizza < pizza - 0.03
    assert hidden_pizza < cat - 0.05


def test_the_whole_box_needs_only_the_pictures_cached_views(scorer, shared_home, tmp_path):
    expected = scorer.model.encoder.views([Picture.read(CAT)])
    without_a_tower = Siglip.open(tmp_path, shared_home / "cache", torch.device("cpu"))
    assert without_a_tower.views_of(Picture.read(CAT), [WHOLE]).equal(expected)


def test_each_end_of_a_long_picture_keeps_its_place(scorer):
    strip, encoder = Image.new("RGB", (600, 200)), scorer.model.encoder
    for left, path in ((0, CAT), (300, COFFEE)):
        strip.paste(Picture.read(path).still().resize((300, 200)), (left, 0))
    whole, right = encoder.views_of(as_picture(strip), [WHOLE, Box(0.5, 0, 1, 1)])
    alone = encoder.views([Picture.read(CAT), Picture.read(COFFEE)])[:, 0]
    assert right[0] @ alone[1] > 0.95
    assert (whole[[4, 6]] @ alone.T).argmax(dim=1).tolist() == [0, 1]
    torch.testing.assert_close(whole.norm(dim=1), torch.ones(10))


@pytest.mark.parametrize("length", [100, 220, 221, 300, 700, 1_500])
def test_tiles_cover_a_shape_and_none_is_long(length):
    found = tiles(length, 100)
    assert (len(found) == 1) == (length <= 220)
    assert (found[0].left, found[-1].right) == (0, pytest.approx(1))
    assert all((box.right - box.left) * length / 100 <= MOST_SQUASH for box in found)
    assert tiles(100, length) == [Box(0, box.left, 1, box.right) for box in found]
