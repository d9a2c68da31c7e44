"""A large WebP has a decoder of its own, which needs less memory."""

import io

import numpy as np
import pytest
from PIL import Image

from pictomark.encoders import stills
from pictomark.encoders.pictures import Picture
from pictomark.errors import InputError
from tests.support import CAT


@pytest.mark.parametrize("lossless", [False, True])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L"])
def test_it_gives_the_pixels_that_pillow_does(mode, lossless, monkeypatch):
    photo, exif = Picture.read(CAT).still().resize((200, 150)).convert(mode), Image.Exif()
    if mode == "RGBA":
        photo.putalpha(Image.linear_gradient("L").resize(photo.size))
    exif[0x0112] = 6
    photo.save(stream := io.BytesIO(), "WEBP", exif=exif, lossless=lossless)
    content = stream.getvalue()
    usual = Picture(content).still()
    monkeypatch.setattr(stills, "LARGE_PIXELS", 100)
    assert np.array_equal(Picture(content).still(), usual)
    with pytest.raises(InputError, match="damaged"):
        Picture(content[: len(content) // 2]).still()
