"""A model's version from its files alone, so that checking it loads no network."""

import hashlib
import json
from pathlib import Path
from typing import Any

from pictomark.encoders.siglip_files import NAME
from pictomark.errors import ModelError

_SIGLIP = f"{NAME} torch.float32"  # The one encoder that isn't kept in the model's folder.


def part_digest(settings: dict[str, Any], numbers: bytes) -> str:
    """Settings are hashed as parsed, so that a checkout's line endings don't change it."""
    return _short_hash(json.dumps(settings, sort_keys=True).encode() + numbers)


def model_version(folder: Path) -> str:
    lexicon, settings = _read(folder, "lexicon")
    encoder = _SIGLIP if settings.get("encoder") == NAME else _read(folder, "encoder")[0]
    vtc = _read(folder, "vtc")[0] if any(folder.glob("vtc.*")) else ""
    return _short_hash((lexicon + _read(folder, "relevance")[0] + encoder + vtc).encode())


def _read(folder: Path, part: str) -> tuple[str, dict[str, Any]]:
    try:
        settings = dict(json.loads((folder / f"{part}.json").read_bytes()))
        return part_digest(settings, (folder / f"{part}.safetensors").read_bytes()), settings
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(
            f"The {part} files in {folder} are missing or damaged. A model folder holds what "
            "`pictomark train` writes."
        ) from error


def _short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
