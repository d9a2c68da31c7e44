"""A picture or clip, known by its content and decoded as a person sees it."""

import hashlib
import io
import os
import struct
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from PIL import Image, ImageOps, ImageSequence

from pictomark.encoders import video
from pictomark.errors import InputError

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
ANIMATED = ("GIF", "WEBP", "PNG", "AVIF")
SUFFIXES = video.SUFFIXES | {
    ".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"
}  # fmt: skip
MOST_PICTURES = 12  # To one prompt.
MAX_BYTES = 100_000_000
MAX_PIXELS = 80_000_000
MAX_ANIMATION_PIXELS = 2_000_000_000  # In all its frames, each of which must be decoded.
THUMBNAIL = (240, 180)
USUAL_MILLISECONDS = 100  # For which browsers show a frame that states no duration.


@dataclass(frozen=True)
class Picture:
    content: bytes = field(repr=False)
    name: str = field(default="picture", compare=False)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        path = Path(path)
        try:
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB. Save a smaller copy.")
            return cls(path.read_bytes(), str(path))
        except OSError as error:
            raise InputError(f"Can't read the picture {path}: {error.strerror}.") from error

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def frames(self) -> Iterator[Image.Image]:
        """A still's one image or a clip's sampled frames: upright RGB, on white if transparent."""
        if video.container_of(self.content):
            yield from video.video_frames(self.content, self.name)
            return
        too_large = f"{self.name} has over {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
        try:
            image = Image.open(io.BytesIO(self.content), formats=FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise InputError(too_large)
            for place in self._sampled_places(image):
                image.seek(place)
                yield _as_seen(image)
        except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
            raise InputError(too_large) from error
        except (OSError, SyntaxError, ValueError, EOFError, IndexError, struct.error) as error:
            raise InputError(
                f"{self.name} is damaged or isn't a picture. Save it again as JPEG or PNG."
            ) from error

    def require_readable(self) -> None:
        for _ in self.frames():
            pass

    def thumbnail_address(self) -> str:
        """A small copy that a page can hold in itself. A clip gives its middle frame."""
        frames = list(self.frames())
        image = frames[len(frames) // 2]
        image.thumbnail(THUMBNAIL)
        image.save(stream := io.BytesIO(), "JPEG", quality=80)
        return f"data:image/jpeg;base64,{b64encode(stream.getvalue()).decode()}"

    def _sampled_places(self, image: Image.Image) -> list[int]:
        # A JPEG's or TIFF's further images are previews or pages, and not later moments.
        count = getattr(image, "n_frames", 1) if image.format in ANIMATED else 1
        if count == 1:
            return [0]
        if count > video.MAX_PACKETS or count * image.width * image.height > MAX_ANIMATION_PIXELS:
            raise InputError(f"{self.name} is too long an animation. Save it as MP4.")
        times = [0.0]
        for frame in ImageSequence.Iterator(image):
            frame.load()  # A WebP frame's duration is known only then.
            times.append(times[-1] + (frame.info.get("duration") or USUAL_MILLISECONDS))
        return video.sampled_places(times[:-1], times[-1])


def _as_seen(image: Image.Image) -> Image.Image:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        image = _eight_bit_grey(image)
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image.convert("RGB")


def _eight_bit_grey(image: Image.Image) -> Image.Image:
    """Unless they are scaled first, Pillow clips 16-bit levels to white, and floats to black."""
    import numpy as np

    levels = np.nan_to_num(np.asarray(image))
    white = 65_535 if image.mode != "F" else 1 if levels.max() <= 1 else 255
    grey = (levels.astype(np.float32) * (255 / white)).clip(0, 255).round().astype(np.uint8)
    if (clear := image.info.get("transparency")) is not None:
        grey[levels == clear] = 255
    return Image.fromarray(grey)
