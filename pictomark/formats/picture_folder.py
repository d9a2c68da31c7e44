"""Finding each prompt's picture: the file, or the folder of files, named after its prompt_id."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pictomark.encoders.pictures import SUFFIXES, Picture
from pictomark.encoders.stills import UNREAD_SUFFIXES
from pictomark.errors import InputError, name_a_few
from pictomark.formats.table import name_rows
from pictomark.progress import progress_bar
from pictomark.scoring.results import Response

if TYPE_CHECKING:
    from torch import Tensor

PICTURES_IN_MEMORY = 64


class ResponseSource(NamedTuple):
    """The file that responses came from, and a way to find the lines of some prompts' responses."""

    path: Path
    lines_of: Callable[[Collection[str]], Sequence[int]]


def read_pictures(
    folder: Path, responses: Collection[Response], source: ResponseSource | None = None
) -> dict[str, Picture]:
    found = _find_pictures(folder, responses, source)
    return {name: Picture.read(path) for name, path in found.items()}


def read_pictures_there(folder: Path, prompt_ids: Collection[str]) -> dict[str, Picture]:
    """Those of the prompts' pictures that the folder has."""
    if not (found := _pictures_there(folder, prompt_ids)):
        raise InputError(f"{folder} has no picture named after a prompt: {name_a_few(prompt_ids)}.")
    return {name: Picture.read(path) for name, path in found.items()}


def with_the_rest(
    found: Mapping[str, Picture],
    folder: Path | None,
    responses: Sequence[Response],
    source: ResponseSource,
) -> dict[str, Picture]:
    """Add the pictures of the prompts that have none yet."""
    if not (lacking := [each for each in responses if each.prompt_id not in found]):
        return dict(found)
    if not folder:
        prompts = dict.fromkeys(each.prompt_id for each in lacking)
        raise InputError(
            f"There is no picture for the prompt {name_a_few(prompts)} of {source.path}. "
            "Add --picture PROMPT=FILE for each, or --pictures DIR."
        )
    return {**found, **read_pictures(folder, lacking, source)}


def encode_pictures(
    folder: Path, responses: Collection[Response], encode: "Callable[[list[Picture]], Tensor]"
) -> "tuple[dict[str, int], Tensor]":
    """Each prompt's row, and the vectors. A set's files can be far larger than memory."""
    import torch

    found = _find_pictures(folder, responses)
    paths, parts = list(found.values()), []
    with progress_bar("Reading pictures", len(paths)) as advance:
        for start in range(0, len(paths), PICTURES_IN_MEMORY):
            parts.append(encode(list(map(Picture.read, paths[start : start + PICTURES_IN_MEMORY]))))
            advance(len(parts[-1]))
    return {prompt_id: row for row, prompt_id in enumerate(found)}, torch.cat(parts)


def picture_files(folder: Path) -> list[Path]:
    """And the folders in it that hold pictures."""
    try:
        return sorted(path for path in folder.iterdir() if _is_picture(path) or _has_pictures(path))
    except OSError as error:
        hint = " For one picture, use --picture." if folder.is_file() else ""
        raise InputError(
            f"Can't open the picture folder {folder}: {error.strerror}.{hint}"
        ) from error


def prompt_name(picture: Path) -> str:
    return Path(os.path.abspath(picture)).name if picture.is_dir() else picture.stem  # noqa: PTH100


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def _has_pictures(path: Path) -> bool:
    return not path.name.startswith(".") and any(map(_is_picture, path.glob("[!.]*")))


def only_picture(prompt_id: str, matches: Sequence[Path]) -> Path:
    if len(matches) > 1:
        raise InputError(
            f"The prompt {prompt_id!r} has more than one picture in {matches[0].parent}: "
            f"{name_a_few([path.name for path in matches])}. Keep one or, to use "
            "several, put them all in a folder of that name."
        )
    return matches[0]


def _pictures_there(folder: Path, prompt_ids: Collection[str]) -> dict[str, Path]:
    by_name: defaultdict[str, list[Path]] = defaultdict(list)
    for path in picture_files(folder):
        by_name[folded(path.name)].append(path)
        if (name := prompt_name(path)) != path.name:
            by_name[folded(name)].append(path)

    chosen = {}
    for prompt_id in prompt_ids:
        alike = by_name[folded(prompt_id)]
        if matches := [path for path in alike if prompt_name(path) == prompt_id] or alike:
            chosen[prompt_id] = only_picture(prompt_id, matches)
    return chosen


def _find_pictures(
    folder: Path, responses: Collection[Response], source: ResponseSource | None = None
) -> dict[str, Path]:
    prompt_ids = dict.fromkeys(response.prompt_id for response in responses)
    chosen = _pictures_there(folder, prompt_ids)
    if missing := [prompt_id for prompt_id in prompt_ids if prompt_id not in chosen]:
        for path in folder.iterdir():
            if path.suffix.lower() in UNREAD_SUFFIXES and folded(path.stem) == folded(missing[0]):
                Picture.read(path).require_readable()  # It names the format and the remedy.
        rows = f" ({source.path}, {name_rows(source.lines_of(set(missing)))})" if source else ""
        raise InputError(
            f"{folder} has no picture for the prompt {name_a_few(missing)}{rows}. Name each "
            f"picture after its prompt_id, as in {missing[0][:60] + '.jpg'!r}."
        )
    return chosen


def folded(name: str) -> str:
    # macOS stores a file name's accents apart from their letters.
    return unicodedata.normalize("NFC", name).casefold()
