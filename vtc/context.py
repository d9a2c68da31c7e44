"""Rebuilding each word from its context. Numbers are the equations of Mazaheri and Shah (2018)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import glu, pad

from pictomark.encoders.dense import Dense
from pictomark.encoders.lexicon import PADDING
from pictomark.encoders.recurrent import Lstm
from pictomark.encoders.text import MAX_SENTENCE_WORDS
from pictomark.vtc.variants import VtcSettings


def scattered(rows: Tensor, places: Tensor, shape: torch.Size) -> Tensor:
    """The rows in their places of a batch of that shape, with zeros in the rest."""
    zeros = rows.new_zeros(shape.numel(), *rows.shape[1:])
    return zeros.index_copy_(0, places, rows).view(*shape, *rows.shape[1:])


def picked(batch: Tensor, places: Tensor) -> Tensor:
    return batch.flatten(0, 1).index_select(0, places)


class NGrams(nn.Module):
    """Short-term dependencies. As in the authors' code, the window includes the word itself."""

    def __init__(self, settings: VtcSettings) -> None:
        super().__init__()
        size, self._window = settings.size, settings.window
        gates = nn.Parameter(torch.ones(MAX_SENTENCE_WORDS, size))
        self.positions = gates if settings.positions else None
        self.layers = nn.ModuleList(
            Dense(settings.window * size, 2 * size) for _ in range(settings.convolutions)
        )

    def forward(self, words: Tensor, present: Tensor, wanted: Tensor) -> Tensor:
        """A row for each of the `wanted` places, which count through the batch."""
        length, window = words.shape[1], self._window
        if self.positions is not None:
            words = words * torch.sigmoid(self.positions[:length])  # (4)
        reach = torch.arange(window, device=words.device)
        everywhere = present.ravel().nonzero()[:, 0]
        for convolution in self.layers:
            places = wanted if convolution is self.layers[-1] else everywhere
            edged = pad(words, (0, 0, window // 2, window // 2)).flatten(0, 1)
            starts = places + places // length * (window - 1)
            n_grams = edged.index_select(0, (starts[:, None] + reach).ravel())
            rows = glu(convolution(n_grams.view(len(places), window * edged.shape[1])))  # (5)
            words = rows if places is wanted else scattered(rows, places, present.shape)
        return words


class Fragments(nn.Module):
    """Long-term dependencies, from the fragments on a word's two sides, which don't include it."""

    def __init__(self, settings: VtcSettings) -> None:
        super().__init__()
        size, self._delay = settings.size, int(settings.reconstructs)
        self.left = Lstm(size, size)
        self.right = Lstm(size, size) if settings.lstms == 2 else None
        self.join = Dense(settings.lstms * size, size)

    def forward(self, words: Tensor, ids: Tensor, wanted: Tensor) -> Tensor:
        """A row for each of the `wanted` places."""
        states = picked(self._read(self.left, words, ids), wanted)
        if self.right:
            length = ids.shape[1]
            places = torch.arange(ids.numel(), device=ids.device).view_as(ids)
            ends = (ids != PADDING).sum(dim=1, keepdim=True) - 1
            mirrored = (places[:, :1] + (ends - places % length) % length).ravel()
            backwards = (picked(each, mirrored).view_as(each) for each in (words, ids))
            right = picked(self._read(self.right, *backwards), mirrored[wanted])
            states = torch.cat([states, right], dim=-1)
        return self.rebuild(states)

    def rebuild(self, states: Tensor) -> Tensor:
        rebuilt: Tensor = self.join(states)  # (6)
        return rebuilt

    def _read(self, lstm: Lstm, words: Tensor, ids: Tensor) -> Tensor:
        late = (self._delay, -self._delay)
        return lstm.states(pad(words, (0, 0, *late)), pad(ids, late, value=PADDING))
