"""Sentences and pictures as the network holds them, in the paper's letters."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from pictomark.vtc.context import picked, scattered


@dataclass(frozen=True)
class EncodedPictures:
    """All zeros stands for no picture."""

    visual: Tensor  # Ψ, at unit length.
    answer: Tensor  # u_V


class EncodedSentences(NamedTuple):
    """A padded batch. Nothing in it depends on the pictures."""

    ids: Tensor
    words: Tensor  # x
    rebuilt: Tensor  # x̂
    long_term: Tensor  # The LSTMs' part of x̂, which doesn't depend on the word itself.

    def rows(self, chosen: Tensor) -> "EncodedSentences":
        return EncodedSentences(*(column[chosen] for column in self))


class JudgedWords:
    """Some words of a batch, one in each row, so that no work is spent on the rest."""

    def __init__(self, sentences: EncodedSentences, judged: Tensor, rows: Tensor | None) -> None:
        """`rows` gives each sentence's row among the pictures, which by default is its own."""
        self.judged, self._places = judged, judged.ravel().nonzero()[:, 0]
        self.rows = torch.arange(len(judged), device=judged.device) if rows is None else rows
        self.owners = self.rows[self._places // judged.shape[1]]  # Each word's picture.
        self.ids, self.words, self.rebuilt, self.long_term = (
            picked(each, self._places) for each in sentences
        )

    def in_sentences(self, logits: Tensor) -> Tensor:
        """Each word's logit in its place, with minus infinity in the other places."""
        laid_out = scattered(logits, self._places, self.judged.shape)
        return laid_out.masked_fill(~self.judged, -torch.inf)
