"""Rebuilding each word from its context. Numbers are the equations of Mazaheri and Shah (2018)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import glu, pad

from encoders.text import MAX_SENTENCE_WORDS
from vtc.variants import VtcSettings


class NGrams(nn.Module):
    """Short-term dependencies. As in the authors' code, the window includes the word itself."""

    def __init__(self, settings: VtcSettings) -> None:
        super().__init__()
        size, self._window = settings.size, settings.window
        gates = nn.Parameter(torch.ones(MAX_SENTENCE_WORDS, size))
        self.positions = gates if settings.positions else None
        self.layers = nn.ModuleList(
            nn.Linear(settings.window * size, 2 * size) for _ in range(settings.convolutions)
        )

    def forward(self, words: Tensor, present: Tensor) -> Tensor:
        length, window = words.shape[1], self._window
        if self.positions is not None:
            words = words * torch.sigmoid(self.positions[:length])  # (4)
        for convolution in self.layers:
            edged = pad(words, (0, 0, window // 2, window // 2))
            n_grams = torch.cat([edged[:, at : at + length] for at in range(window)], dim=-1)
            words = glu(convolution(n_grams)) * present[..., None]  # (5)
        return words


class Fragments(nn.Module):
    """Long-term dependencies, from the fragments on a word's two sides, which don't include it."""

    def __init__(self, settings: VtcSettings) -> None:
        super().__init__()
        size, self._delay = settings.size, int(settings.reconstructs)
        self.left = nn.LSTM(size, size, batch_first=True)
        self.right = nn.LSTM(size, size, batch_first=True) if settings.lstms == 2 else None
        self.join = nn.Linear(settings.lstms * size, size)
        # What fits a blank depends on both sides at once, which a sum can't tell.
        deeper = nn.Sequential(nn.Linear(2 * size, 2 * size), nn.GLU(), nn.Linear(size, size))
        self.interplay = deeper if settings.weighs_evidence else None

    def forward(self, words: Tensor, present: Tensor) -> Tensor:
        late = (0, 0, self._delay, -self._delay)
        states, _ = self.left(pad(words, late))
        if self.right:
            rows = torch.arange(len(words), device=words.device)[:, None]
            places = torch.arange(words.shape[1], device=words.device)
            mirrored = (present.sum(dim=1, keepdim=True) - 1 - places) % len(places)
            right, _ = self.right(pad(words[rows, mirrored], late))
            states = torch.cat([states, right[rows, mirrored]], dim=-1)
        rebuilt: Tensor = self.join(states)  # (6)
        return rebuilt + self.interplay(states) if self.interplay else rebuilt
