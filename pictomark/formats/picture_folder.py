"""Finding each prompt's picture: the file whose stem is its prompt_id."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from encoders.errors import InputError, name_a_few
from encoders.pictures import SUFFIXES, Picture
from scoring.results import Response


def read_pictures(folder: Path, responses: Iterable[Response]) -> dict[str, Picture]:
    try:
        paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES)
    except OSError as error:
        raise InputError(f"Can't open the picture folder {folder}: {error.strerror}.") from error
    by_name: defaultdict[str, list[Path]] = defaultdict(list)
    for path in paths:
        by_name[_folded(path.stem)].append(path)
        by_name[_folded(path.name)].append(path)

    chosen, missing = {}, []
    for prompt_id in dict.fromkeys(response.prompt_id for response in responses):
        alike = by_name[_folded(prompt_id)]
        matches = [path for path in alike if path.stem == prompt_id] or alike
        if len(matches) > 1:
            raise InputError(
                f"The prompt {prompt_id!r} has more than one picture in {folder}: "
                f"{name_a_few([path.name for path in matches])}. Keep one."
            )
        if matches:
            chosen[prompt_id] = matches[0]
        else:
            missing.append(prompt_id)
    if missing:
        raise InputError(
            f"{folder} has no picture for the prompt {name_a_few(missing)}. Name each picture "
            f"after its prompt_id, as in {missing[0][:60] + '.jpg'!r}."
        )
    return {prompt_id: Picture.read(path) for prompt_id, path in chosen.items()}


def _folded(name: str) -> str:
    # macOS stores a file name's accents apart from their letters.
    return unicodedata.normalize("NFC", name).casefold()
