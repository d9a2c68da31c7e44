"""The optimisation loop."""

import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from statistics import fmean
from typing import TypeVar

import torch
from torch import Tensor, nn

from encoders.devices import training_dtype
from encoders.progress import progress_bar

Batch = TypeVar("Batch")
log = logging.getLogger("pictomark.training")
REPORTS = 10


def optimise(
    label: str,
    parameters: Iterable[Tensor],
    batches: Iterator[Batch],
    loss_of: Callable[[Batch], Tensor],
    *,
    steps: int,
    learning_rate: float,
    weight_decay: float,
    reduced_precision: bool = True,
) -> None:
    """AdamW with a short warm-up and a linear decay. Only matrices are decayed."""
    trained = list(parameters)
    device = trained[0].device
    dtype = training_dtype(device) if reduced_precision else torch.float32
    groups = [
        {"params": [each for each in trained if each.dim() > 1], "weight_decay": weight_decay},
        {"params": [each for each in trained if each.dim() <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, learning_rate, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.03 * steps + 1), 1 - step / steps)
    )
    losses = []
    with progress_bar(label, steps) as advance:
        for step, batch in enumerate(islice(batches, steps), start=1):
            with torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
                loss = loss_of(batch)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            schedule.step()
            advance(1)
            losses.append(loss.item())
            if step % max(steps // REPORTS, 1) == 0:
                log.info("%s: step %d of %d, loss %.4f", label, step, steps, fmean(losses))
                losses.clear()
