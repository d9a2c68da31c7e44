"""Sentences of like length, padded into batches."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from encoders.lexicon import PADDING


def length_sorted_batches(
    sentences: Sequence[Sequence[int]], token_budget: int
) -> Iterator[tuple[list[int], Tensor]]:
    """Yield (places in `sentences`, their padded word ids), each within the budget."""
    batch: list[int] = []
    for place in sorted(range(len(sentences)), key=lambda place: len(sentences[place])):
        if batch and (len(batch) + 1) * len(sentences[place]) > token_budget:
            yield batch, padded([sentences[member] for member in batch])
            batch = []
        batch.append(place)
    if batch:
        yield batch, padded([sentences[member] for member in batch])


def padded(sentences: Sequence[Sequence[int]]) -> Tensor:
    lengths = np.array([len(sentence) for sentence in sentences])
    ids = np.full((len(sentences), lengths.max()), PADDING, dtype=np.int64)
    ids[np.arange(ids.shape[1]) < lengths[:, None]] = list(chain.from_iterable(sentences))
    return torch.from_numpy(ids)
