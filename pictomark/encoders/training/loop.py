"""The optimisation loop."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import TypeVar

import torch
from torch import Tensor, nn

from pictomark.encoders.devices import fast_dtype
from pictomark.encoders.training.checkpoints import Checkpoints
from pictomark.progress import progress_bar

Batch = TypeVar("Batch")
log = logging.getLogger("pictomark.train.networks")
REPORTS = 10
CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class TrainingRun:
    steps: int
    seed: int
    checkpoints: Checkpoints


def optimise(
    label: str,
    parameters: Iterable[Tensor],
    batches: Iterator[Batch],
    loss_of: Callable[[Batch], Tensor],
    run: TrainingRun,
    *,
    learning_rate: float,
    weight_decay: float,
    reduced_precision: bool = True,
) -> None:
    """AdamW with a short warm-up and a linear decay. Only matrices are decayed.

    Each step seeds torch afresh, so a resumed run ends with the same weights as an unbroken one.
    `batches` must keep any other random state of its own.
    """
    trained, steps = list(parameters), run.steps
    device = trained[0].device
    dtype = fast_dtype(device) if reduced_precision else torch.float32
    groups = [
        {"params": [each for each in trained if each.dim() > 1], "weight_decay": weight_decay},
        {"params": [each for each in trained if each.dim() <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, learning_rate, betas=(0.9, 0.98), fused=True)
    if done := run.checkpoints.restore(label, trained, optimiser):
        log.info("%s: resuming after step %d of %d", label, done, steps)
    remaining = islice(batches, done, None)
    losses, saved_at = [], time.monotonic()
    with progress_bar(label, steps - done) as advance:
        for step in range(done + 1, steps + 1):
            batch = next(remaining)
            torch.manual_seed(run.seed * 1_000_003 + step)
            pace = min(step / (0.03 * steps + 1), 1 - (step - 1) / steps)
            for group in optimiser.param_groups:
                group["lr"] = learning_rate * pace
            with torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
                loss = loss_of(batch)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            advance(1)
            losses.append(loss.item())
            reports = step % max(steps // REPORTS, 1) == 0 or step == steps
            if reports or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                run.checkpoints.save(label, step, trained, optimiser)
                saved_at = time.monotonic()
            if reports:
                log.info("%s: step %d of %d, loss %.4f", label, step, steps, fmean(losses))
                losses.clear()
