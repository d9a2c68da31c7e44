"""A picture file, known by its content and decoded as a person sees it."""

import hashlib
import io
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from PIL import Image, ImageOps

from encoders.errors import InputError

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"}
)
MAX_BYTES = 100_000_000
MAX_PIXELS = 80_000_000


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

    def decode(self) -> Image.Image:
        """The upright RGB image, with white behind any transparency."""
        too_large = f"{self.name} has over {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
        try:
            image: Image.Image = Image.open(io.BytesIO(self.content), formats=FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise InputError(too_large)
            image = ImageOps.exif_transpose(image)
        except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
            raise InputError(too_large) from error
        except (OSError, SyntaxError, ValueError) as error:
            raise InputError(
                f"{self.name} is damaged or isn't a picture. Save it again as JPEG or PNG."
            ) from error
        if image.mode.startswith("I"):
            # Pillow clips 16-bit grey to white unless it is scaled first.
            image = image.convert("I").point(lambda level: level / 257).convert("L")
        if image.has_transparency_data:
            paper = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(paper, image.convert("RGBA"))
        return image.convert("RGB")
