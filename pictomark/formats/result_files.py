"""Writing results to a file, whose name chooses the format."""

import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from pictomark.atomic_write import replacing
from pictomark.copies.pairs import MatchingPair
from pictomark.encoders.pictures import Picture
from pictomark.entries import Outcome
from pictomark.errors import InputError
from pictomark.formats.gradebook import grade_imports
from pictomark.formats.gradebook.book import ExamGradebook
from pictomark.formats.results import text_files

Scored = Iterable[Outcome]
SIGNATURE = "Pictomark results"
_OPENING_BYTES = 100_000
_TEXT_WRITERS: dict[str, Callable[[Scored, TextIO], None]] = {
    ".jsonl": text_files.write_json_lines,
    ".ndjson": text_files.write_json_lines,
    ".json": text_files.write_json,
    ".csv": text_files.write_csv,
}
_PAGES = (".html", ".htm")


def write_results(
    scored: Scored,
    path: Path,
    pictures: Mapping[str, Picture] | None = None,
    book: ExamGradebook | None = None,
    pairs: Iterable[MatchingPair] = (),
) -> str:
    """The file appears only once it is whole. Returns a note on anything that it leaves out.

    A page shows the `pictures`, given by prompt_id. A whole exam's results need an empty `book`.
    Only a page or a workbook shows the `pairs`, because the other formats go on to platforms.
    """
    if (suffix := path.suffix.lower()) not in (*_TEXT_WRITERS, *_PAGES, ".xlsx", ".zip"):
        raise InputError(
            f"Can't tell the format of {path}. End it in .xlsx, .csv, .html, .jsonl, .json "
            "or, for QTI, .zip. For a grade import, end it in .moodle.csv or .canvas.csv."
        )
    if (
        suffix == ".csv"
        and (platform := Path(path.stem).suffix[1:].lower()) in grade_imports.PLATFORMS
    ):
        return _write_grades(scored, path, platform, book)
    if book and suffix in (*_PAGES, ".xlsx"):
        scored = book.recording(scored)
    with replacing(path, private=True) as draft:
        is_text = suffix in _TEXT_WRITERS
        require_replaceable(path, "suspect_words" if is_text else SIGNATURE, "results")
        if suffix == ".xlsx":
            from pictomark.formats.results.workbook import write_workbook

            write_workbook(scored, draft, SIGNATURE, book, pairs)
        elif suffix == ".zip":
            from pictomark.formats.results.qti import write_qti

            version = "v3p0" if path.stem.lower().endswith("qti3") else "v2p1"
            write_qti(scored, draft, SIGNATURE, version)
        elif is_text:
            with _opened(draft) as stream:
                _TEXT_WRITERS[suffix](scored, stream)
        else:
            from pictomark.formats.results.page import write_page

            with _opened(draft) as stream:
                write_page(scored, stream, SIGNATURE, pictures or {}, book, pairs)
    return ""


def _write_grades(scored: Scored, path: Path, platform: str, book: ExamGradebook | None) -> str:
    if book is None:
        raise InputError(f"{path} would be a grade import, which needs a whole exam's results.")
    with replacing(path, private=True) as draft, _opened(draft) as stream:
        require_replaceable(path, grade_imports.SIGNATURE, "Pictomark's grades")
        deque(book.recording(scored), maxlen=0)
        return grade_imports.write_grades(platform, book, stream)


def _opened(draft: Path) -> TextIO:
    return draft.open("w", encoding="utf-8", errors="replace", newline="")


@contextmanager
def writing_csv(path: Path) -> Iterator[text_files.WriteRow]:
    """The file appears only once it is whole."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path} will be a CSV file. End its name in .csv.")
    with replacing(path, private=True) as draft, _opened(draft) as stream:
        yield text_files.csv_writer(stream)


def require_replaceable(path: Path, mark: str, content: str) -> None:
    """Responses come in the same formats, and a slip of the name must not cost the user theirs."""
    if path.exists() and (opening := _opening(path)) is not None and mark.encode() not in opening:
        raise InputError(f"{path} holds something other than {content}. Name another file.")


def _opening(path: Path) -> bytes | None:
    """The part of a file where our mark would be, or None if there is nothing to lose."""
    if zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as archive:
                if "docProps/core.xml" not in archive.namelist():
                    return archive.comment
                with archive.open("docProps/core.xml") as properties:
                    return properties.read(_OPENING_BYTES)
        except (zipfile.BadZipFile, RuntimeError):
            return b""
    with path.open("rb") as stream:
        opening = stream.read(_OPENING_BYTES)
    if opening in (b"", b"[\n]\n"):
        return None
    return opening.partition(b"\n")[0] if path.suffix.lower() == ".csv" else opening
