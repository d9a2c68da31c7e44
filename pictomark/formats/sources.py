"""The bytes of a user's file, folder or zip, within the stated limits."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import NamedTuple

from bs4 import UnicodeDammit

from pictomark.errors import InputError

MAX_FILE_BYTES = 1_000_000_000
MAX_PACKED_FILES = 200_000
# Prose packs about 4 to 1, and repetitive XML 30 to 1. A zip bomb nears 1,000 to 1.
MAX_PACKING, HARMLESS_BYTES = 200, 20_000_000
# UTF-8 for accents, punctuation, emoji or two letters of another script. No one types these
# in Windows-1252, where they read as "Ã©" and the like.
_UTF_8 = re.compile(
    rb"[\xc2-\xc5][\x80-\xbf]|\xe2[\x80-\x82][\x80-\xbf]|\xf0\x9f|(?:[\xc6-\xef][\x80-\xbf]{1,2}){2}"
)


class Source(NamedTuple):
    name: str  # As messages give it.
    content: bytes

    @classmethod
    def read(cls, path: Path) -> "Source":
        try:
            _require_size(str(path), path.stat().st_size, MAX_FILE_BYTES)
            return cls(str(path), path.read_bytes())
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}.") from error

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
    def is_zip(self) -> bool:
        return self.content.startswith(b"PK\3\4")

    def text(self) -> str:
        decoded = UnicodeDammit(self.content, user_encodings=["utf-8", "windows-1252"])
        is_unicode = (decoded.original_encoding or "").startswith("utf")
        if not is_unicode and b"\0" not in self.content and (utf_8 := _UTF_8.search(self.content)):
            line = self.content.count(b"\n", 0, utf_8.start()) + 1
            raise InputError(
                f"{self.name} mixes encodings: line {line} looks like UTF-8, but the whole file "
                "isn't. Save each part as UTF-8 before joining them."
            )
        return decoded.unicode_markup or ""


def read_text(path: Path) -> str:
    return Source.read(path).text()


@contextmanager
def unzipping(source: Source) -> Iterator[zipfile.ZipFile]:
    """Only the index is read before a bomb is refused, and no member can outgrow its entry."""
    try:
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            limit = min(MAX_FILE_BYTES, max(HARMLESS_BYTES, MAX_PACKING * len(source.content)))
            _require_size(f"{source.name}, unpacked,", size, limit)
            if len(members) > MAX_PACKED_FILES:
                raise InputError(f"{source.name} holds over {MAX_PACKED_FILES:,} files. Split it.")
            # The other methods unpack without bound before any size is checked.
            if {each.compress_type for each in members} - {
                zipfile.ZIP_STORED,
                zipfile.ZIP_DEFLATED,
            }:
                raise InputError(f"{source.name} is packed in an unusual way. Unpack it first.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(
            f"{source.name} is damaged or has a password. Download it again, or save a plain copy."
        ) from error


def files_within(holder: Path | Source, suffixes: frozenset[str]) -> Iterator[Source]:
    """A folder's or a zip's files of these kinds, at any depth, in order of name."""

    def wanted(name: PurePath) -> bool:  # macOS adds "._" twins of the files that it packs.
        return name.suffix.lower() in suffixes and not name.name.startswith(".")

    if isinstance(holder, Path):
        yield from map(Source.read, filter(Path.is_file, filter(wanted, sorted(holder.rglob("*")))))
        return
    with unzipping(holder) as archive:
        for member in sorted(archive.infolist(), key=lambda each: each.filename):
            if wanted(PurePath(member.filename)):
                name = "".join(filter(str.isprintable, member.filename))
                yield Source(f"{holder.name}/{name}", archive.read(member))


def _require_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{name} is over {limit // 10**6:,} MB. Split it into parts.")
