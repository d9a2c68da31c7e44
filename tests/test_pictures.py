import hashlib
import io
import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw
from safetensors.torch import save_file

from pictomark.demo import PICTURES, RESPONSES
from pictomark.encoders import stills
from pictomark.encoders.pictures import Picture
from pictomark.encoders.siglip import Siglip
from pictomark.encoders.siglip_files import SHA256, TOKENIZER, WEIGHTS, SiglipFiles
from pictomark.encoders.vector_cache import VectorCache
from pictomark.errors import InputError, ModelError
from tests.support import CAT, COFFEE, pictomark

CPU = torch.device("cpu")


def saved(image, kind="PNG", **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    [still] = Picture(stream.getvalue()).frames()
    return still


def test_transparency_is_seen_on_white():
    drawing = Image.new("RGBA", (2, 1), (0, 0, 0, 0))
    drawing.putpixel((0, 0), (0, 0, 0, 255))
    assert np.array(saved(drawing)).tolist() == [[[0, 0, 0], [255, 255, 255]]]


def test_sixteen_bit_grey_keeps_its_shades():
    grey = Image.fromarray(np.array([[0, 32896, 65535]], dtype=np.uint16))
    assert np.array(saved(grey))[0, :, 0].tolist() == [0, 128, 255]


@pytest.mark.parametrize(
    ("levels", "kind", "options", "seen"),
    [
        (np.array([[0, 32896, 65535]], ">u2"), "TIFF", {}, [0, 128, 255]),
        (np.array([[0, 0.5, 1]], np.float32), "TIFF", {}, [0, 128, 255]),
        (np.array([[0, 32896, 1000]], np.uint16), "PNG", {"transparency": 1000}, [0, 128, 255]),
    ],
)
def test_other_deep_greys_keep_their_shades(levels, kind, options, seen):
    assert np.array(saved(Image.fromarray(levels), kind, **options))[0, :, 0].tolist() == seen


@pytest.mark.parametrize("kind", ["PNG", "GIF"])
def test_a_palette_keeps_its_colours_and_its_clear_background(kind):
    drawing = Image.new("P", (2, 1))
    drawing.putpalette([0, 0, 0, 200, 30, 30])
    drawing.putpixel((0, 0), 1)
    assert np.array(saved(drawing, kind, transparency=0)).tolist() == [[[200, 30, 30], [255] * 3]]


@pytest.mark.parametrize(("mode", "kind"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("RGBA", "WEBP")])
def test_a_photo_looks_the_same_in_another_colour_mode(mode, kind):
    with Image.open(CAT) as photo:
        difference = np.array(saved(photo.convert(mode), kind), int) - np.array(photo)
    assert np.abs(difference).mean() < 4


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_a_mirrored_and_turned_photo_is_put_right(kind):
    exif = Image.Exif()
    exif[0x0112] = 5
    with Image.open(CAT) as photo:
        seen = saved(photo.transpose(Image.Transpose.TRANSPOSE), kind, exif=exif.tobytes())
        assert np.abs(np.array(seen, int) - np.array(photo)).mean() < 4


def test_a_photo_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert saved(Image.new("RGB", (40, 20)), "JPEG", exif=exif).size == (20, 40)


@pytest.mark.parametrize("content", [b"", b"words", CAT.read_bytes()[:3000]], ids=len)
def test_a_damaged_picture_is_named(content):
    with pytest.raises(InputError, match=r"park\.jpg is damaged"):
        Picture(content, "park.jpg").require_readable()


@pytest.mark.parametrize("side", [9_000, 10_000, 14_000])
def test_a_huge_picture_is_refused(side):
    with pytest.raises(InputError, match="megapixels"):
        saved(Image.new("1", (side, side)))


@pytest.mark.parametrize("size", [(80_000_000, 1), (1, 60_000), (510, 10)])
def test_a_thread_of_a_picture_is_refused(size):
    with pytest.raises(InputError, match="at most 50 times as long"):
        saved(Image.new("1", size), "TIFF")


@pytest.mark.parametrize(
    ("mode", "kind"), [("RGB", "JPEG"), ("CMYK", "JPEG"), ("RGBA", "PNG"), ("P", "GIF")]
)
def test_a_large_picture_is_reduced_and_looks_the_same(mode, kind, monkeypatch):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = Picture.read(CAT).still().crop((0, 0, 450, 300)).convert(mode)
    full = saved(photo, kind, exif=exif)
    monkeypatch.setattr(stills, "LARGE_PIXELS", 100_000)
    monkeypatch.setattr(stills, "REDUCED_PIXELS", 20_000)
    reduced = saved(photo, kind, exif=exif)
    assert 5_000 < reduced.width * reduced.height <= 20_000
    assert (reduced.width > reduced.height) == (full.width > full.height)
    assert np.abs(np.array(reduced, int) - np.array(full.resize(reduced.size))).mean() < 4


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.7", "PDF"),
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "SVG"),
        (b'\xef\xbb\xbf<?xml version="1.0"?>\n<!-- A house -->\n<svg>', "SVG"),
    ],
)
def test_a_format_that_isnt_read_is_named(content, kind):
    with pytest.raises(InputError, match=f"is in {kind} format.*as PNG or JPEG"):
        Picture(content).require_readable()


@pytest.mark.parametrize(("mode", "side"), [("RGBA", 200), ("LA", 200), ("RGBA", 1_500)])
def test_white_lines_on_transparency_are_seen(mode, side):
    drawing = Image.new("RGBA", (side, side))
    ImageDraw.Draw(drawing).rectangle((20, 20, side - 20, side - 20), outline="white", width=2)
    ImageDraw.Draw(drawing).ellipse((60, 60, 90, 90), "black")
    seen = saved(drawing.convert(mode)).convert("L")
    dot, paper, line = (seen.getpixel((at, 75)) for at in (75, 40, 20))
    assert dot + 50 < paper < line - 100


def test_white_shapes_that_show_on_white_stay_on_it():
    snowman, card = Image.new("RGBA", (200, 200)), Image.new("RGBA", (200, 200))
    ImageDraw.Draw(snowman).ellipse((40, 40, 160, 160), "white", "black", 2)
    ImageDraw.Draw(card).rounded_rectangle((2, 2, 197, 197), 20, "white")
    assert [saved(each).getpixel((0, 0)) for each in (snowman, card)] == [(255, 255, 255)] * 2


def test_a_picture_is_cached_by_its_content_not_its_name(scorer, shared_home, tmp_path):
    expected = scorer.model.encoder.views([Picture.read(CAT)])
    without_a_tower = Siglip.open(tmp_path, shared_home / "cache", CPU)
    renamed = shutil.copy(CAT, tmp_path / "park.jpg")
    assert without_a_tower.views([Picture.read(renamed)]).equal(expected)
    renamed.write_bytes(COFFEE.read_bytes() + b"\0")
    with pytest.raises(ModelError, match=f"has no {WEIGHTS}"):
        without_a_tower.views([Picture.read(renamed)])


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_our_towers_equal_open_clips_own(scorer, tmp_path):
    import open_clip

    weights = scorer.model.encoder.files.path(WEIGHTS)
    reference, _, preprocess = open_clip.create_model_and_transforms(
        "ViT-B-16-SigLIP2",
        pretrained=str(weights),
        image_mean=(0.5,) * 3,
        image_std=(0.5,) * 3,
        image_resize_mode="squash",
    )
    tokens = torch.tensor([[235250, 5929, 1] + [0] * 61])  # "a dog", the end mark, and padding.
    with torch.no_grad(), Image.open(CAT) as image:
        picture = reference.eval().encode_image(preprocess(image)[None], normalize=True)
        text = reference.encode_text(tokens, normalize=True)
    from_folder = Siglip.open(weights.parent, tmp_path, CPU, torch.float32)
    torch.testing.assert_close(
        from_folder.training_views([Picture.read(CAT)], False)[:, 0], picture
    )
    torch.testing.assert_close(from_folder.views([Picture.read(CAT)])[:, 0], picture)
    torch.testing.assert_close(scorer.model.encoder.texts(["A dog."]), text, atol=1e-4, rtol=0)


def test_another_models_weights_are_refused(tmp_path):
    save_file({"visual.trunk.norm.weight": torch.ones(768)}, tmp_path / WEIGHTS)
    with pytest.raises(ModelError, match="holds another model"):
        SiglipFiles(tmp_path).checked_weights()


@pytest.mark.parametrize("filename", [WEIGHTS, TOKENIZER])
def test_a_file_is_verified_once_for_each_change(filename, tmp_path, monkeypatch):
    path, reads, file_digest = tmp_path / filename, [], hashlib.file_digest
    save_file({"tower.weight": torch.ones(768)}, path)
    sound, dates = path.read_bytes(), path.stat()
    monkeypatch.setitem(SHA256, filename, hashlib.sha256(sound).hexdigest())
    monkeypatch.setattr(hashlib, "file_digest", lambda *of: reads.append(1) or file_digest(*of))

    def use(files):
        return files.weights("tower.") if filename == WEIGHTS else files.checked_tokenizer()

    running, later = (SiglipFiles(tmp_path, VectorCache(tmp_path / "cache")) for _ in range(2))
    assert use(running)
    assert use(later)
    assert len(reads) == 1
    path.write_bytes(sound[:-8] + bytes(8))
    os.utime(path, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    with pytest.raises(ModelError, match="is damaged"):
        use(running)
    path.write_bytes(sound)
    assert use(running)
    assert len(reads) == 3


@pytest.mark.parametrize(
    "damage",
    [
        "zeroblob(length(value))",
        "substr(value, 1, length(value) - 4)",
        "(SELECT value FROM entries WHERE key = 'b')",
        "'text'",
        "NULL",
    ],
)
def test_a_damaged_cached_vector_is_computed_again(tmp_path, damage):
    def encode(numbers):
        encoded.extend(numbers)
        return torch.tensor(numbers)[:, None].repeat(1, 4)

    cache, encoded = VectorCache(tmp_path), []
    cache.fetch({"a": 1.0, "b": 2.0}, encode, 2, "")
    with closing(sqlite3.connect(next(tmp_path.glob("*.sqlite")))) as store, store:
        store.execute(f"UPDATE entries SET value = {damage} WHERE key = 'a'")
    assert cache.fetch({"a": 1.0, "b": 2.0}, encode, 2, "")["a"].tolist() == [1] * 4
    assert encoded == [1, 2, 1]


def test_a_failed_download_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.delenv("PICTOMARK_ENCODER_DIR", raising=False)
    done = pictomark("score", RESPONSES, "--pictures", PICTURES, "--home", tmp_path, status=1)
    [message] = done.stderr.splitlines()
    assert "Couldn't download" in message
    assert "--encoder-dir" in message
