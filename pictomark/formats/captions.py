"""Captioned sets: our table, or Flickr8k's, Flickr30k's or COCO's own caption file."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from pictomark.errors import InputError, name_a_few
from pictomark.formats.responses import read_responses
from pictomark.formats.sources import read_text
from pictomark.formats.table import read_table
from pictomark.scoring.results import Response

# "1000268201_693b08cb0e.jpg#0<tab>A child in a pink dress…"
_FLICKR_LINE = re.compile(r"(?P<file>[\w.-]+\.[A-Za-z]{3,4}(?:\.1)?)#\d+\s+(?P<text>.*)")
# Flickr8k's caption file lists this photo, but its archive doesn't hold it.
_MISSING_FROM_FLICKR8K = "2258277193_586949ec62.jpg.1"


def read_captions(path: Path, where: Mapping[str, str]) -> list[Response]:
    """A Flickr8k file's `split` comes from the official lists, when they lie beside it."""
    if path.suffix.lower() == ".json":
        pairs = _coco_captions(path)
    elif _is_flickr(path):
        pairs = list(_flickr_captions(path, where.get("split")))
    else:
        return read_responses(path, where)
    if not pairs:
        raise InputError(f"{path} holds no captions to use.")
    return [Response(str(number), *pair) for number, pair in enumerate(pairs, start=1)]


def require_columns(paths: list[Path], where: Mapping[str, str]) -> None:
    """A mistyped --where column would otherwise let every row in, unnoticed."""
    present: set[str] = set()
    for path in paths if where else []:
        if _is_flickr(path):
            present |= {"split"} if _split_list(path, "train").exists() else set()
        elif path.suffix.lower() != ".json":
            rows = read_table(path, ["text"], [*where])
            present |= next((row.cells.keys() for row in rows), where.keys())
    if unknown := where.keys() - present:
        raise InputError(f"No file has the --where column {name_a_few(unknown)}.")


def _is_flickr(path: Path) -> bool:
    """Flickr's files have no header, and ours do."""
    above, *rest = _FLICKR_LINE.split(read_text(path)[:2_000], maxsplit=1)
    return bool(rest) and "prompt" not in above.lower()


def _split_list(path: Path, split: str) -> Path:
    return path.with_name(f"Flickr_8k.{split.strip().lower()}Images.txt")


def _flickr_captions(path: Path, split: str | None) -> Iterator[tuple[str, str]]:
    wanted = None
    if split and _split_list(path, "train").exists():
        wanted = set(read_text(_split_list(path, split)).split())
    started = False
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if caption := _FLICKR_LINE.fullmatch(line.strip() + " "):
            started, file = True, caption["file"]
            if file != _MISSING_FROM_FLICKR8K and (wanted is None or file in wanted):
                yield Path(file).stem, caption["text"].strip()
        elif started and line.strip():
            raise InputError(f"{path}, line {number}: expected a line like 'photo.jpg#0 A dog.'")


def _coco_captions(path: Path) -> list[tuple[str, str]]:
    try:
        content = json.loads(read_text(path))
        stems = {image["id"]: Path(image["file_name"]).stem for image in content["images"]}
        return [(stems[each["image_id"]], each["caption"]) for each in content["annotations"]]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path} isn't a COCO caption file, such as annotations/captions_train2017.json."
        ) from error
