"""SigLIP 2's published files: from its hub, or from a folder on a machine without a network."""

import hashlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import safe_open

from pictomark.encoders.disk_cache import DiskCache
from pictomark.errors import ModelError

if TYPE_CHECKING:
    from torch import Tensor

NAME = "timm/ViT-B-16-SigLIP2"
REVISION = "eee10eff6dd8cabae2d7f379d4e8cfcd352030aa"
WEIGHTS = "open_clip_model.safetensors"
TOKENIZER = "tokenizer.json"
# A damaged file, or another SigLIP release with the same shapes, would load and score nonsense.
SHA256 = {
    WEIGHTS: "d0a51069d2fa6c95b371b3bffd2a2c765c1815004798ee99f075290dbca73041",
    TOKENIZER: "220c63d496e0c14e63eb656c91e0215e926202e4c74b1f089e09f1920d779b04",
}


@dataclass(frozen=True)
class SiglipFiles:
    folder: Path | None = None
    cache: DiskCache | None = None  # Keeps the files' checksums, which take seconds to compute.

    def path(self, filename: str) -> Path:
        remedy = (
            f"Download {filename} from https://huggingface.co/{NAME} into a folder, "
            "and name that folder with --encoder-dir or PICTOMARK_ENCODER_DIR."
        )
        if self.folder is not None:
            if not (self.folder / filename).is_file():
                raise ModelError(f"{self.folder} has no {filename}. {remedy}")
            return self.folder / filename
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(NAME, filename, revision=REVISION))
        except Exception as error:  # The client lets each transport's own errors through.
            raise ModelError(
                f"Couldn't download {NAME} ({type(error).__name__}). Check the network and the "
                f"free disk space, and try again. Without a network: {remedy}"
            ) from error

    def checked_weights(self) -> Path:
        return self._checked(self._weights_file, WEIGHTS)

    def checked_tokenizer(self) -> Path:
        return self._checked(self.path(TOKENIZER), TOKENIZER)

    def _checked(self, path: Path, filename: str) -> Path:
        """The whole file is read again whenever it has changed."""
        try:
            stat = path.stat()
            state = f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
            checksum = _checksum(path, state, self.cache)
        except OSError as error:
            raise ModelError(f"Can't read {path}: {error.strerror}.") from error
        if checksum != SHA256[filename]:
            # The hub's cache links to its files, and would mend a deleted link from the same one.
            raise ModelError(
                f"{path.resolve()} is damaged, or holds another model. Delete it and download "
                f"{filename} again from https://huggingface.co/{NAME}."
            )
        return path

    @cached_property
    def _weights_file(self) -> Path:
        return self.path(WEIGHTS)

    def weights(self, prefix: str) -> "dict[str, Tensor]":
        """Those whose names start so, mapped from the file, which may change as a worker runs."""
        with safe_open(self.checked_weights(), framework="pt") as weights:
            names = [name for name in weights.keys() if name.startswith(prefix)]  # noqa: SIM118
            return {name.removeprefix(prefix): weights.get_tensor(name) for name in names}


@lru_cache(maxsize=16)
def _checksum(path: Path, state: str, cache: DiskCache | None) -> str:
    def compute() -> bytes:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()

    key = f"checksum {path.absolute().as_uri()} {state}"
    return (cache.remembered(key, compute) if cache else compute()).hex()
