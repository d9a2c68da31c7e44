"""The bytes of a user's file, folder or zip, within the stated limits."""

import codecs
import io
import logging
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import NamedTuple

from bs4 import UnicodeDammit

from pictomark.errors import InputError
from pictomark.formats.garbling import is_garbled

MAX_FILE_BYTES = 1_000_000_000
MAX_PACKED_FILES = 200_000
# Prose packs about 4 to 1, and repetitive XML 30 to 1. A zip bomb nears 1,000 to 1.
MAX_PACKING, HARMLESS_BYTES = 200, 20_000_000
WESTERN = "windows-1252"
GUESSED = "isn't UTF-8, so it was read as Windows-1252"
log = logging.getLogger(__name__)


class EncodingError(InputError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause} Save it as UTF-8, or name its encoding with --encoding, such as cp1250 "
            "(Central Europe), cp1251 (Cyrillic), cp932 (Japanese), gbk (Chinese), mac-roman or "
            f"{WESTERN}."
        )
        self.cause = cause


def codec_named(encoding: str) -> str:
    try:
        "".encode(encoding)  # Some codecs, such as base64, aren't for text.
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise InputError(
            f"{encoding!r} isn't a known encoding. Give a name such as utf-8, cp1250, cp932 or gbk."
        ) from None


class Source(NamedTuple):
    name: str  # As messages give it.
    content: bytes
    encoding: str = ""  # If the user has named it.

    @classmethod
    def read(cls, path: Path, encoding: str = "") -> "Source":
        try:
            _require_size(str(path), path.stat().st_size, MAX_FILE_BYTES)
            return cls(str(path), path.read_bytes(), encoding)
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}.") from error

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
    def is_zip(self) -> bool:
        return self.content.startswith(b"PK\3\4")

    def decoded(self) -> tuple[str, list[str]]:
        """Its text, and a note if the encoding had to be guessed."""
        tried = [codec_named(each) for each in filter(None, [self.encoding, "utf-8"])]
        read = UnicodeDammit(self.content, user_encodings=[*tried, WESTERN])
        text, used = read.unicode_markup or "", codec_named(read.original_encoding or "utf-8")
        is_unicode = used.startswith("utf") and not read.contains_replacement_characters
        if is_unicode or not text or used in tried[:-1]:
            return text, []
        if self.encoding:
            raise EncodingError(f"{self.name} isn't written in {self.encoding}.")
        if used != codec_named(WESTERN) or is_garbled(text):
            raise EncodingError(f"{self.name} can't be read as UTF-8 or as Windows-1252.")
        return text, [f"{self.name} {GUESSED}.{_about_accents(text)}"]


def _about_accents(text: str) -> str:
    """Nothing in the bytes tells "è" from "č", so only a person can check them."""
    if not (letters := sorted(each for each in set(text) if each.isalpha() and not each.isascii())):
        return ""
    return (
        " Such a file doesn't say which alphabet it uses, so check these letters in it: "
        f"{' '.join(letters)}. If they are wrong, name its encoding, such as cp1250 for Central "
        "Europe, or save it as UTF-8."
    )


def read_text(path: Path) -> str:
    text, notes = Source.read(path).decoded()
    log_notes(notes)
    return text


def log_notes(notes: Iterable[str]) -> None:
    """For a file whose reader has no other way to say how it was read."""
    for note in notes:
        log.warning("%s", note)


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


def paths_within(holder: Path | Source) -> list[str]:
    """A folder's or a zip's files, at any depth, in order of name."""
    if isinstance(holder, Path):
        found = [str(p.relative_to(holder).as_posix()) for p in holder.rglob("*") if p.is_file()]
    else:
        with unzipping(holder) as archive:
            found = [each.filename for each in archive.infolist() if not each.is_dir()]
    # macOS adds "._" twins of the files that it packs, and Word a "~$" twin of an open one.
    return sorted({path for path in found if not PurePath(path).name.startswith((".", "~$"))})


def files_within(holder: Path | Source, paths: list[str], encoding: str) -> Iterator[Source]:
    if isinstance(holder, Path):
        yield from (Source.read(holder / path, encoding) for path in paths)
        return
    with unzipping(holder) as archive:
        for path in paths:
            name = "".join(filter(str.isprintable, path))
            yield Source(f"{holder.name}/{name}", archive.read(path), encoding)


def _require_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{name} is over {limit // 10**6:,} MB. Split it into parts.")
