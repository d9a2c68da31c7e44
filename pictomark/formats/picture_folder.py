"""Finding each prompt's picture: the file whose stem is its prompt_id."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from encoders.errors import InputError, name_a_few
from encoders.pictures import SUFFIXES, Picture
from encoders.progress import progress_bar
from pictomark.formats.table import name_rows
from scoring.results import Response

if TYPE_CHECKING:
    from torch import Tensor

PICTURES_IN_MEMORY = 64
Source = tuple[Path, Sequence[int]]  # The file that the responses came from, and their lines.


def read_pictures(
    folder: Path, responses: Collection[Response], source: Source | None = None
) -> dict[str, Picture]:
    found = _find_pictures(folder, responses, source)
    return {name: Picture.read(path) for name, path in found.items()}


def read_pictures_there(folder: Path, prompt_ids: Collection[str]) -> dict[str, Picture]:
    """Those of the prompts' pictures that the folder has."""
    if not (found := _pictures_there(folder, prompt_ids)):
        raise InputError(f"{folder} has no picture named after a prompt: {name_a_few(prompt_ids)}.")
    return {name: Picture.read(path) for name, path in found.items()}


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


def _pictures_there(folder: Path, prompt_ids: Collection[str]) -> dict[str, Path]:
    try:
        paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES)
    except OSError as error:
        raise InputError(f"Can't open the picture folder {folder}: {error.strerror}.") from error
    by_name: defaultdict[str, list[Path]] = defaultdict(list)
    for path in paths:
        by_name[_folded(path.stem)].append(path)
        by_name[_folded(path.name)].append(path)

    chosen = {}
    for prompt_id in prompt_ids:
        alike = by_name[_folded(prompt_id)]
        matches = [path for path in alike if path.stem == prompt_id] or alike
        if len(matches) > 1:
            raise InputError(
                f"The prompt {prompt_id!r} has more than one picture in {folder}: "
                f"{name_a_few([path.name for path in matches])}. Keep one."
            )
        if matches:
            chosen[prompt_id] = matches[0]
    return chosen


def _find_pictures(
    folder: Path, responses: Collection[Response], source: Source | None = None
) -> dict[str, Path]:
    prompt_ids = dict.fromkeys(response.prompt_id for response in responses)
    chosen = _pictures_there(folder, prompt_ids)
    if missing := [prompt_id for prompt_id in prompt_ids if prompt_id not in chosen]:
        rows = ""
        if source:
            pairs = zip(responses, source[1], strict=True)
            lines = [line for each, line in pairs if each.prompt_id not in chosen]
            rows = f" ({source[0]}, {name_rows(lines)})"
        raise InputError(
            f"{folder} has no picture for the prompt {name_a_few(missing)}{rows}. Name each "
            f"picture after its prompt_id, as in {missing[0][:60] + '.jpg'!r}."
        )
    return chosen


def _folded(name: str) -> str:
    # macOS stores a file name's accents apart from their letters.
    return unicodedata.normalize("NFC", name).casefold()
