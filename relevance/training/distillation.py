"""Teaching the LSTM to give the vector that SigLIP 2's text tower would."""

import random
from collections.abc import Iterator
from itertools import chain

import torch
from torch import Tensor

from pictomark.encoders.batching import length_sorted_batches
from pictomark.encoders.lexicon import PADDING, RESERVED, UNKNOWN
from pictomark.encoders.training.loop import TrainingRun, optimise
from pictomark.relevance.distilled import DistilledLstm

TOKENS_PER_STEP = 2_048
WORDS_PER_STEP = 24
UNKNOWN_RATE = 0.01


def distil(
    model: DistilledLstm,
    examples: list[list[int]],
    targets: Tensor,
    word_targets: Tensor,
    pictures: Tensor,
    run: TrainingRun,
) -> None:
    """The targets are the teacher's vectors for each lesson, and for each listed word alone."""
    device = targets.device
    # An error counts for more in the directions along which pictures differ.
    spread = pictures.T.cov(correction=0)
    spread *= spread.trace() / spread.square().sum().clamp(min=1e-12)
    # Most of every target is their common mean, so the output starts out pointing that way.
    with torch.no_grad():
        model.teacher_space.direct.bias.copy_(targets.mean(dim=0) * 8)

    def batches() -> Iterator[tuple[list[int], Tensor]]:
        rng = random.Random(run.seed)
        while True:
            order = rng.sample(range(len(examples)), len(examples))
            epoch = list(length_sorted_batches([examples[at] for at in order], TOKENS_PER_STEP))
            for places, ids in rng.sample(epoch, len(epoch)):
                yield [order[place] for place in places], ids.to(device)

    def loss_of(batch: tuple[list[int], Tensor]) -> Tensor:
        places, ids = batch
        hidden = (torch.rand(ids.shape, device=device) < UNKNOWN_RATE) & (ids != PADDING)
        words = torch.randint(len(word_targets), (WORDS_PER_STEP,), device=device)
        errors = torch.cat(
            [
                model.encode(ids.masked_fill(hidden, UNKNOWN)) - targets[places],
                model.encode(words[:, None] + len(RESERVED)) - word_targets[words],
            ]
        )
        weighted = errors + errors @ spread
        return (errors * weighted).sum(dim=1).mean()

    readers = (model.word_changes, model.lstm, model.teacher_space)
    trained = chain.from_iterable(part.parameters() for part in readers)
    optimise("Distilling", trained, batches(), loss_of, run, learning_rate=4e-3, weight_decay=0.1)
