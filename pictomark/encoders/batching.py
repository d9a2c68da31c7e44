"""Sentences of like length, padded into batches."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from pictomark.encoders.lexicon import PADDING


def length_sorted_batches(
    sentences: Sequence[Sequence[int]], token_budget: int, fewest: int = 1
) -> Iterator[tuple[list[int], Tensor]]:
    """Yield (places in `sentences`, their padded word ids).

    Each batch is within the budget, unless that would leave it under `fewest` sentences.
    """
    lengths = np.fromiter(map(len, sentences), int, len(sentences))
    order = lengths.argsort(kind="stable")
    while len(order):
        longest = lengths[order[:token_budget]]
        size = max((longest * np.arange(1, len(longest) + 1) <= token_budget).sum(), fewest)
        batch, order = order[:size].tolist(), order[size:]
        yield batch, padded([sentences[member] for member in batch])


def padded(sentences: Sequence[Sequence[int]]) -> Tensor:
    lengths = np.fromiter(map(len, sentences), int, len(sentences))
    ids = np.full((len(sentences), lengths.max()), PADDING, dtype=np.int64)
    ids[np.arange(ids.shape[1]) < lengths[:, None]] = np.fromiter(
        chain.from_iterable(sentences), int
    )
    return torch.from_numpy(ids)
