import io
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from pictomark.demo import PICTURES, RESPONSES
from pictomark.encoders.pictures import Picture
from pictomark.encoders.siglip import Siglip
from pictomark.encoders.siglip_files import FINGERPRINT_TENSOR, WEIGHTS, SiglipFiles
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


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_mirrored_and_turned_photo_is_put_right(kind):
    exif = Image.Exif()
    exif[0x0112] = 5
    with Image.open(CAT) as photo:
        seen = saved(photo.transpose(Image.Transpose.TRANSPOSE), kind, exif=exif)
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
    save_file({FINGERPRINT_TENSOR: torch.ones(768)}, tmp_path / WEIGHTS)
    with pytest.raises(ModelError, match="holds another model"):
        SiglipFiles(tmp_path).checked_weights()


def test_a_failed_download_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.delenv("PICTOMARK_ENCODER_DIR", raising=False)
    done = pictomark("score", RESPONSES, "--pictures", PICTURES, "--home", tmp_path, status=1)
    [message] = done.stderr.splitlines()
    assert "Couldn't download" in message
    assert "--encoder-dir" in message
