"""The raw relevance of passages of any length to pictures, by one reader or two.

A passage is read in windows of whole sentences, and scores their mean. One that has asides is read
with them and without, and keeps the better score.
"""

from collections.abc import Iterator, Sequence, Set
from functools import partial
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from pictomark.encoders.text import MAX_WINDOW_WORDS, join_words
from pictomark.relevance.distilled import DistilledLstm
from pictomark.relevance.model import GatedLstm
from pictomark.scoring.second_reader import PLAIN_WEIGHT, WEIGHT, SecondReader, plain_score
from pictomark.scoring.text_batch import Passage, TextBatch

Pair = tuple[Passage, int]  # A passage, and a picture by its row.


class Scores(NamedTuple):
    values: Tensor
    reread: Tensor  # Whether the second reader had a say,
    vouched: Tensor  # or a doubt passed without it.


class Windows:
    @torch.no_grad()
    def __init__(
        self, network: GatedLstm, batch: TextBatch, pairs: Sequence[Pair], pictures: Tensor
    ) -> None:
        self._network, self._batch, self._pictures = network, batch, pictures
        passages: dict[Passage, int] = {}
        self._passages = self._integers(
            [passages.setdefault(each, len(passages)) for each, _ in pairs]
        )
        self._rows = self._integers([row for _, row in pairs])
        self._lengths = self._integers(list(map(batch.length, passages)))
        windows: dict[Passage, int] = {}
        members: list[int] = []
        weights: list[float] = []
        counts: list[int] = []
        # Passage n has the readings 2n and 2n + 1. The second has no windows if it has no asides.
        for passage in passages:
            if len(passage) == 1:  # The usual answer, and the same as below.
                members.append(windows.setdefault(passage, len(windows)))
                weights.append(1.0)
                counts += 1, 0
                continue
            core = batch.without_asides(passage)
            for reading in (passage, core if core != passage else ()):
                parts, length = list(self._windows_of(reading)), batch.length(reading)
                members += [windows.setdefault(part, len(windows)) for part in parts]
                weights += [batch.length(part) / length for part in parts]
                counts.append(len(parts))
        self._windows = list(windows)
        self._members, self._counts = self._integers(members), self._integers(counts)
        self._weights = torch.tensor(weights, device=pictures.device)
        self._starts = self._counts.cumsum(0) - self._counts
        ids = [list(chain.from_iterable(batch.ids[n] for n in window)) for window in windows]
        self._texts = network.prepare(network.encode_all(ids))

    def of_pairs(
        self,
        second: SecondReader | None = None,
        read_once: Set[int] = frozenset(),
        gains: Tensor | None = None,
    ) -> Scores:
        """Under format 1, the pictures whose rows are in `read_once` get no second reading.

        `gains` has what the cohort adds to each score, where it may settle a doubt.
        """
        spared = torch.isin(self._rows, self._integers(list(read_once)))
        return self._scores(self._passages, self._rows, second, spared, gains)

    def vectors(self) -> Tensor:
        """Each pair's text vector: its windows' mean, without asides."""
        readings = 2 * self._passages + (self._counts[2 * self._passages + 1] > 0)
        owners, places = self._windows_in(readings)
        weighted = self._texts.vectors[self._members[places]] * self._weights[places, None]
        sums = weighted.new_zeros(len(readings), weighted.shape[1]).index_add(0, owners, weighted)
        return normalize(sums)

    def with_others(self, offsets: Tensor, second: SecondReader | None) -> Tensor:
        """Each pair's passage (row) with the pictures these offsets (columns) further on."""
        rows = (self._rows[:, None] + offsets) % len(self._pictures)
        passages = self._passages.repeat_interleave(len(offsets))
        return self._scores(passages, rows.ravel(), second).values.view_as(rows)

    def prose_windows(self) -> list[Passage]:
        """Those that more likely than not describe no scene. Only a distilled model can tell."""
        if not self._network.settings.distilled:
            return []
        chances = self._network.baseline.is_prose(self._texts.vectors)
        return list(compress(self._windows, (chances > 0.5).tolist()))

    @torch.no_grad()
    def _scores(
        self,
        passages: Tensor,
        rows: Tensor,
        second: SecondReader | None,
        spared: Tensor | None = None,
        gains: Tensor | None = None,
    ) -> Scores:
        """For each passage, by its number, with the picture in the same place of `rows`."""
        both = torch.stack([2 * passages, 2 * passages + 1])
        values, better = self._mean(both.ravel(), rows.repeat(2)).view_as(both).max(dim=0)
        if second is None:
            none = torch.zeros_like(values, dtype=torch.bool)
            return Scores(values, none, none)
        readings, plain = 2 * passages + better, second.reads_plainly
        first = self._mean(readings, rows, plain=True) if plain else values
        doubted = second.doubts(values, first, self._lengths[passages])
        if spared is not None and not plain:
            doubted &= ~spared
        vouched = doubted & second.needless(values, first, self._lengths[passages], gains)
        doubted &= ~vouched
        if doubted.any():
            again = self._mean(readings[doubted], rows[doubted], second, plain)
            values[doubted] = first[doubted].lerp(again, PLAIN_WEIGHT if plain else WEIGHT)
        return Scores(values, doubted, vouched)

    def _windows_in(self, readings: Tensor) -> tuple[Tensor, Tensor]:
        """For each window of these readings: whose it is, and its place among the members."""
        counts = self._counts[readings]
        owners = torch.repeat_interleave(counts)
        within = (
            torch.arange(len(owners), device=counts.device) - (counts.cumsum(0) - counts)[owners]
        )
        return owners, self._starts[readings][owners] + within

    def _mean(
        self,
        readings: Tensor,
        rows: Tensor,
        second: SecondReader | None = None,
        plain: bool = False,
    ) -> Tensor:
        counts, (owners, places) = self._counts[readings], self._windows_in(readings)
        texts, windows = self._texts, self._members[places]
        if second:
            asked, windows = windows.unique(return_inverse=True)
            texts = self._network.prepare(second.read([self._wording(n) for n in asked.tolist()]))
        network, how = self._network, None
        if plain and isinstance(network, DistilledLstm):
            how = partial(plain_score, network)
        scores = network.scores(texts, windows, rows[owners], self._pictures, how)
        scores *= self._weights[places]
        return torch.where(counts > 0, 0.0, -torch.inf).index_add(0, owners, scores)

    def _windows_of(self, passage: Passage) -> Iterator[Passage]:
        start = length = 0
        for at, number in enumerate(passage):
            words = len(self._batch.ids[number])
            if length + words > MAX_WINDOW_WORDS:
                yield passage[start:at]
                start, length = at, 0
            length += words
        if passage:
            yield passage[start:]

    def _wording(self, window: int) -> str:
        words = self._batch.words_of(self._windows[window])
        return join_words(self._network.lexicon.respelt(words))

    def _integers(self, values: list[int]) -> Tensor:
        return torch.from_numpy(np.array(values, np.int64)).to(self._pictures.device)
