"""Telling what a file or folder holds: a user's own table, or one of the kinds of export."""

from pathlib import Path, PurePath

from pictomark.errors import InputError
from pictomark.formats.exports.export import Export
from pictomark.formats.exports.extra_rows import without_extra_rows
from pictomark.formats.exports.learner_files import (
    DOCUMENT_SUFFIXES,
    from_platform,
    read_learner_files,
)
from pictomark.formats.exports.long_table import read_long_table
from pictomark.formats.exports.qti import read_qti
from pictomark.formats.exports.wide_table import OWN_SHEET, read_wide_table
from pictomark.formats.grids.grid import Grid, Wanted
from pictomark.formats.sources import Source, files_within, paths_within
from pictomark.formats.table import TABLE_SUFFIXES, read_grid
from pictomark.formats.titles import key

# With such a column, each row is one response, and the rows may be about different pictures.
_NAMES_A_PROMPT = frozenset({"promptid", "prompt", "picture", "image", "photo", "task", "question"})


def open_file(
    source: Path | Source, wanted: Wanted, sheet: str | None, encoding: str = ""
) -> Grid | Export:
    """A path is a folder's. Where any header will do, a table may lack what is wanted."""
    if isinstance(source, Path) or source.suffix == ".zip":
        found = _within(source, encoding)
        if not isinstance(found, Source):
            return found
        source = found
    elif source.suffix == ".xml":
        return read_qti(source.name, [source])
    return without_extra_rows(read_grid(source._replace(encoding=encoding), wanted, sheet))


def as_export(grid: Grid, texts: tuple[str, ...] = ()) -> Export | None:
    """None for a table of responses. `texts` has the answers' titles, if the user gave several."""
    keys = set(map(key, grid.titles))
    if not texts and ("promptid" in keys or {"responseid", "text"} <= keys):
        return None
    if not grid.rows:
        raise InputError(f"{grid.name} has no responses under its header.")
    if not texts and (listed := read_long_table(grid)):
        return listed
    table = read_wide_table(grid, texts)
    if texts or (table.kind != OWN_SHEET and "text" not in keys):
        return table
    written = [each for each in table.questions() if each.may_be_written()]
    alone = "text" not in keys and any(each.is_answered_in_sentences() for each in written)
    return table if (alone or len(written) > 1) and keys.isdisjoint(_NAMES_A_PROMPT) else None


def _within(holder: Path | Source, encoding: str) -> Source | Export:
    name, paths = str(holder) if isinstance(holder, Path) else holder.name, paths_within(holder)

    def ending_in(suffixes: frozenset[str]) -> list[str]:
        return [path for path in paths if PurePath(path).suffix.lower() in suffixes]

    documents, tables = ending_in(DOCUMENT_SUFFIXES), ending_in(TABLE_SUFFIXES)
    if not any(map(from_platform, paths)):
        if xml := ending_in(frozenset({".xml"})):
            return read_qti(name, files_within(holder, xml, encoding))
        # Google Forms sends its CSV file in a zip.
        if len(tables) == 1 and len(documents) < 2:
            [table] = files_within(holder, tables, encoding)
            return table
        if not documents:
            raise InputError(
                f"Can't read {name}: it holds no QTI results, no single table, and no .txt, .html "
                "or .docx file for each candidate."
            )
    return read_learner_files(name, paths, lambda these: files_within(holder, these, encoding))
