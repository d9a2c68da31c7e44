import io
import random
import shutil

import pytest
from PIL import Image

from pictomark.encoders import picture_pack, pictures
from pictomark.encoders.pictures import MOST_PICTURES, Picture
from pictomark.errors import InputError
from pictomark.server.renditions import rendition
from tests.support import CAT, COFFEE


def plain(colour, size=(40, 30), kind="PNG", **options):
    Image.new("RGB", size, colour).save(stream := io.BytesIO(), kind, **options)
    return Picture(stream.getvalue(), f"{colour}.{kind.lower()}")


RED, BLUE, LIME = plain("red"), plain("blue"), plain("lime")


def test_pictures_come_back_in_order_whatever_their_names():
    whole = Picture.of([RED, BLUE, RED], "story")
    assert Picture(whole.content).parts() == [RED, BLUE, RED]
    assert whole.digest == Picture.of([Picture(e.content) for e in whole.parts()], "other").digest
    assert whole.digest != Picture.of([BLUE, RED, RED]).digest
    assert Picture.of([Picture.of([RED, BLUE]), RED]) == whole
    assert not whole.is_clip


def test_the_stored_format_stays_as_it_is():
    stored = b"\x89Pictomark pictures\n\x01\x02\0\0\0\x02\0\0\0\x01abc"
    assert picture_pack.packed([b"ab", b"c"]) == stored
    assert picture_pack.unpacked(stored, "story") == [b"ab", b"c"]


def test_one_picture_stays_itself():
    assert Picture.of([RED], "story") is RED
    assert RED.parts() == [RED]


def test_a_folder_is_read_in_natural_order(tmp_path):
    folder = tmp_path / "story"
    folder.mkdir()
    files = {"p10.png": LIME, "P2.PNG": BLUE, "p1.png": RED, "._p1.png": RED, "Thumbs.db": RED}
    for name, picture in files.items():
        (folder / name).write_bytes(picture.content)
    assert Picture.read(folder).parts() == [RED, BLUE, LIME]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": b""}, r"has no pictures\. It holds 'notes\.txt'"),
        ({"1.png": RED.content, "2.png": b"words"}, r"2\.png is damaged"),
        ({"1.png": RED.content, "2.pdf": b"%PDF-1.7"}, r"2\.pdf is in PDF format"),
        ({f"{at}.png": RED.content for at in range(13)}, "has 13 pictures"),
    ],
)
def test_a_folder_that_cant_be_used_says_why(tmp_path, files, message):
    (folder := tmp_path / "story").mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        Picture.read(folder)


def test_a_folders_pictures_share_one_limit_of_size(tmp_path, monkeypatch):
    for path in (CAT, COFFEE):
        shutil.copy(path, tmp_path)
    monkeypatch.setattr(pictures, "MAX_BYTES", max(CAT.stat().st_size, COFFEE.stat().st_size))
    with pytest.raises(InputError, match="Save a smaller copy"):
        Picture.read(tmp_path)


def test_an_uploaded_set_is_held_to_the_same_limits():
    moving = plain("red", kind="GIF", save_all=True, append_images=[Image.new("RGB", (40, 30))])
    assert moving.is_clip
    for parts, message in [
        ([RED] * (MOST_PICTURES + 1), "has 13 pictures"),
        ([RED, moving], r"\(picture 2\) is a clip"),
        ([RED, plain("red", (900, 2))], r"\(picture 2\) is 900 by 2"),
        ([RED, Picture.of([RED, BLUE])], "damaged set"),
        ([RED], "damaged set"),
    ]:
        with pytest.raises(InputError, match=message):
            Picture(picture_pack.packed([each.content for each in parts])).require_readable()


def test_a_set_with_a_damaged_header_or_cut_short_is_refused():
    content, chance = Picture.of([RED, BLUE]).content, random.Random(0)
    for _ in range(100):
        damaged = bytearray(content)
        damaged[chance.randrange(len(picture_pack.SIGNATURE) + 10)] ^= chance.randint(1, 255)
        for each in (bytes(damaged), content[: chance.randrange(len(content))]):
            with pytest.raises(InputError):
                Picture(each).require_readable()


@pytest.mark.parametrize("small", [False, True])
def test_a_page_shows_the_pictures_side_by_side(small):
    shown = Image.open(io.BytesIO(rendition(Picture.of([RED, LIME, BLUE]), small).content))
    seen = [shown.getpixel((shown.width * at // 6, shown.height // 2)) for at in (1, 3, 5)]
    assert [colour.index(max(colour)) for colour in seen] == [0, 1, 2]
