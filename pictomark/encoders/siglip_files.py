"""SigLIP 2's published files: from its hub, or from a folder on a machine without a network."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError, safe_open

from pictomark.errors import ModelError

if TYPE_CHECKING:
    from torch import Tensor

NAME = "timm/ViT-B-16-SigLIP2"
REVISION = "eee10eff6dd8cabae2d7f379d4e8cfcd352030aa"
WEIGHTS = "open_clip_model.safetensors"
TOKENIZER, TOKENIZER_BYTES = "tokenizer.json", 34_362_885
# Other SigLIP releases have the same shapes, so they would load and then score nonsense.
FINGERPRINT_TENSOR = "visual.trunk.norm.weight"
FINGERPRINT = "7566d8181da948ea"


@dataclass(frozen=True)
class SiglipFiles:
    folder: Path | None = None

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
        path = self.path(WEIGHTS)
        try:
            with safe_open(path, framework="numpy") as weights:
                sample = weights.get_tensor(FINGERPRINT_TENSOR).tobytes()
        except (SafetensorError, OSError) as error:
            raise ModelError(f"{path} is damaged. Delete it and download it again.") from error
        if not hashlib.sha256(sample).hexdigest().startswith(FINGERPRINT):
            raise ModelError(f"{path} holds another model. Download the one from {NAME}.")
        return path

    def checked_tokenizer(self) -> Path:
        """Parsing takes a second, so this looks only for a copy that was cut short."""
        path = self.path(TOKENIZER)
        if path.stat().st_size < TOKENIZER_BYTES:
            raise ModelError(f"{path} is damaged. Delete it and download it again.")
        return path

    @cached_property
    def _weights_file(self) -> Path:
        return self.checked_weights()

    def weights(self, prefix: str) -> "dict[str, Tensor]":
        """Those whose names start so, mapped from the file."""
        with safe_open(self._weights_file, framework="pt") as weights:
            names = [name for name in weights.keys() if name.startswith(prefix)]  # noqa: SIM118
            return {name.removeprefix(prefix): weights.get_tensor(name) for name in names}
