import io
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from encoders.errors import InputError, ModelError
from encoders.pictures import Picture
from encoders.siglip import Siglip
from encoders.siglip_files import FINGERPRINT_TENSOR, WEIGHTS, SiglipFiles
from pictomark.demo import PICTURES, RESPONSES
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
