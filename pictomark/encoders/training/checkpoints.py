"""Where an interrupted training run takes up again."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from pictomark.atomic_write import replacing
from pictomark.errors import InputError

MARKER, SUFFIX = "pictomark-run", ".pictomark-checkpoint"


class Checkpoints:
    """One file for each stage of a run, in a folder that goes when the run is complete."""

    def __init__(self, folder: Path, *inputs: object) -> None:
        """`inputs` are whatever decides the run's outcome."""
        self._folder = folder
        run, marker = hashlib.sha256(repr(inputs).encode()).hexdigest(), folder / MARKER
        if any(folder.glob(f"*{SUFFIX}")) and not (marker.is_file() and marker.read_text() == run):
            raise InputError(
                f"{folder} holds an unfinished run with other data or settings. "
                "Repeat its command to finish it, or delete its "
                f"*{SUFFIX} files."
            )
        with replacing(marker) as draft:
            draft.write_text(run)

    def save(
        self, stage: str, step: int, trained: Sequence[Tensor], optimiser: torch.optim.Optimizer
    ) -> None:
        tensors = {"step": torch.tensor(step)}
        for number, parameter in enumerate(trained):
            tensors[f"{number}"] = parameter
            tensors |= {f"{number} {key}": kept for key, kept in optimiser.state[parameter].items()}
        with replacing(self._path(stage)) as draft:
            save_file({key: each.detach().cpu().clone() for key, each in tensors.items()}, draft)

    @torch.no_grad()
    def restore(
        self, stage: str, trained: Sequence[Tensor], optimiser: torch.optim.Optimizer
    ) -> int:
        """Return the number of steps done."""
        path, device = self._path(stage), trained[0].device
        if not path.exists():
            return 0
        try:
            tensors = load_file(path)
        except SafetensorError as error:
            raise InputError(f"{path} is damaged. Delete it to repeat that stage.") from error
        for number, parameter in enumerate(trained):
            parameter.copy_(tensors[f"{number}"])
            optimiser.state[parameter] = {
                key.partition(" ")[2]: kept.to(device, copy=True)
                for key, kept in tensors.items()
                if key.startswith(f"{number} ")
            }
        return int(tensors["step"])

    def discard(self) -> None:
        for path in (*self._folder.glob(f"*{SUFFIX}*"), self._folder / MARKER):
            path.unlink()
        with suppress(OSError):  # Whatever else is in it is the user's.
            self._folder.rmdir()

    def _path(self, stage: str) -> Path:
        return self._folder / f"{stage.lower().replace(' ', '-')}{SUFFIX}"
