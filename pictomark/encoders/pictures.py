"""A prompt's picture, pictures or clip, known by its content and decoded as a person sees it."""

import hashlib
import io
import os
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from PIL import Image

from pictomark.encoders import picture_pack, stills, video
from pictomark.errors import InputError, name_a_few

SUFFIXES = video.SUFFIXES | stills.SUFFIXES
MOST_PICTURES = 12  # To one prompt.
MAX_BYTES = 100_000_000
THUMBNAIL = (240, 180)


@dataclass(frozen=True)
class Picture:
    content: bytes = field(repr=False)
    name: str = field(default="picture", compare=False)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """A file, or a folder's pictures in the order of their names."""
        path = Path(path)
        try:
            files = _picture_files(path) if path.is_dir() else [path]
            _require_within_limits([each.stat().st_size for each in files], str(path))
            parts = [cls(each.read_bytes(), str(each)) for each in files]
        except OSError as error:
            raise InputError(
                f"Can't read the picture {error.filename or path}: {error.strerror}."
            ) from error
        return cls.of(parts, str(path))

    @classmethod
    def of(cls, parts: Sequence[Self], name: str = "picture") -> Self:
        """Several pictures in order, as one. A single picture stays as it is."""
        if len(parts) == 1:
            return parts[0]
        files = [each for part in parts for each in part.parts()]
        _require_several_stills(files, name)
        whole = cls(picture_pack.packed([each.content for each in files]), name)
        _require_within_limits([len(whole.content)], name)
        return whole

    def parts(self) -> list[Self]:
        """The pictures that `of` put together, or else this one."""
        if not picture_pack.is_pack(self.content):
            return [self]
        parts = [
            type(self)(content, f"{self.name} (picture {number})")
            for number, content in enumerate(picture_pack.unpacked(self.content, self.name), 1)
        ]
        _require_several_stills(parts, self.name)
        return parts

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @cached_property
    def is_clip(self) -> bool:
        """A video or an animation."""
        return not picture_pack.is_pack(self.content) and bool(
            video.container_of(self.content) or stills.animation_format(self.content, self.name)
        )

    def frames(self) -> Iterator[Image.Image]:
        """Upright RGB: a still, a clip's sampled frames, or several pictures on one sheet."""
        if picture_pack.is_pack(self.content):
            yield picture_pack.numbered_sheet(each.still() for each in self.parts())
        elif video.container_of(self.content):
            for frame in video.video_frames(self.content, self.name):
                stills.require_usual_shape(frame, self.name)
                yield frame
        else:
            yield from stills.still_frames(self.content, self.name)

    def still(self) -> Image.Image:
        """The one frame, or a clip's middle one."""
        frames = list(self.frames())
        return frames[len(frames) // 2]

    def require_readable(self) -> None:
        for _ in self.frames():
            pass

    def thumbnail_address(self) -> str:
        """A small copy that a page can hold in itself."""
        image = self.still()
        image.thumbnail(THUMBNAIL)
        image.save(stream := io.BytesIO(), "JPEG", quality=80)
        return f"data:image/jpeg;base64,{b64encode(stream.getvalue()).decode()}"


def natural_order(file_name: str) -> tuple[list[str | int], str]:
    """A key that sorts 2.jpg before 10.jpg, and a.jpg before B.jpg."""
    pieces = re.split(r"(\d{1,100})", Path(file_name).stem.casefold())
    return [int(each) if place % 2 else each for place, each in enumerate(pieces)], file_name


def _picture_files(folder: Path) -> list[Path]:
    """A PDF or SVG is kept, to be refused: leaving it out could drop a part of the story."""
    visible = [each for each in folder.iterdir() if not each.name.startswith((".", "~$"))]
    wanted = SUFFIXES | stills.UNREAD_SUFFIXES
    files = [each for each in visible if each.suffix.lower() in wanted and not each.is_dir()]
    if not files:
        held = f" It holds {name_a_few(sorted(each.name for each in visible))}." if visible else ""
        raise InputError(f"{folder} has no pictures.{held} Add them as 1.jpg, 2.jpg and so on.")
    return sorted(files, key=lambda each: natural_order(each.name))


def _require_within_limits(sizes: Sequence[int], name: str) -> None:
    if not 1 <= len(sizes) <= MOST_PICTURES:
        raise InputError(f"{name} has {len(sizes)} pictures. A prompt takes 1 to {MOST_PICTURES}.")
    if sum(sizes) > MAX_BYTES:
        raise InputError(f"{name} is over {MAX_BYTES // 10**6} MB. Save a smaller copy.")


def _require_several_stills(parts: Sequence[Picture], name: str) -> None:
    _require_within_limits([len(each.content) for each in parts], name)
    if clip := next((each for each in parts if each.is_clip), None):
        raise InputError(
            f"{clip.name} is a clip or an animation, so it must be its prompt's only picture. "
            "Use it alone, or save one frame of it as JPEG or PNG."
        )
