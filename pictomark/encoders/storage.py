"""A model part on disk: NAME.json for its settings and NAME.safetensors for its numbers."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from pictomark.atomic_write import replacing
from pictomark.encoders.versions import part_digest
from pictomark.errors import ModelError

FORMAT = 1


@dataclass(frozen=True)
class Part:
    settings: dict[str, Any]
    tensors: dict[str, Tensor]
    digest: str


def save_part(
    folder: Path,
    name: str,
    settings: Mapping[str, Any],
    tensors: Mapping[str, Tensor],
    *,
    halved: bool = True,
) -> None:
    """Floats are stored at half precision, unless told otherwise, which halves the package."""
    stored = {
        key: (tensor.half() if halved and tensor.is_floating_point() else tensor).cpu().contiguous()
        for key, tensor in tensors.items()
    }
    with replacing(folder / f"{name}.safetensors") as draft:
        draft.write_bytes(save(stored))
    with replacing(folder / f"{name}.json") as draft:
        draft.write_text(json.dumps({"format": FORMAT, **settings}, indent=1) + "\n", "utf-8")


def has_part(folder: Path, name: str) -> bool:
    return any(folder.glob(f"{name}.*"))


@contextmanager
def open_part(folder: Path, name: str) -> Iterator[Part]:
    """Yield the part; whatever in it doesn't fit the block's model is reported as damage."""
    try:
        settings = json.loads((folder / f"{name}.json").read_bytes())
        if settings["format"] != FORMAT:
            raise ModelError(
                f"{folder / name}.json has format {settings['format']}, and this release reads "
                f"format {FORMAT}. Upgrade Pictomark."
            )
        numbers = (folder / f"{name}.safetensors").read_bytes()
        yield Part(settings, load(numbers), part_digest(settings, numbers))
    except OSError as error:
        raise ModelError(
            f"Can't read {error.filename}: {error.strerror}. A model folder holds what "
            "`pictomark train` writes."
        ) from error
    except (ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise ModelError(
            f"The {name} files in {folder} are damaged. Restore them, or train the model again."
        ) from error
