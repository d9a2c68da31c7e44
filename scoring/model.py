"""A model folder's two networks, run on a batch of texts to give raw, uncalibrated findings."""

import hashlib
from collections.abc import Collection, Sequence
from itertools import accumulate
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from encoders.devices import token_budget
from encoders.lexicon import Lexicon
from relevance.model import GatedLstm
from scoring.text_batch import Passage, TextBatch
from vtc.inspection import Inspection, Suspect, find_suspects
from vtc.model import VtcNetwork

Pair = tuple[Passage, int]  # A passage, and a picture by its row.


class Model:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self.device = device
        self.lexicon = Lexicon.load(folder)
        self.relevance = GatedLstm.load(folder, self.lexicon).to(device)
        self.vtc = VtcNetwork.load(folder, self.lexicon).to(device)
        digests = self.lexicon.digest + self.relevance.digest + self.vtc.digest
        self.version = hashlib.sha256(digests.encode()).hexdigest()[:12]

    def scores(
        self, batch: TextBatch, pairs: Collection[Pair], pictures: Tensor
    ) -> dict[Pair, float]:
        """The raw relevance of each pair, and of each of its sentences alone."""
        alone = [((number,), picture) for passage, picture in pairs for number in passage]
        wanted = list(dict.fromkeys([*pairs, *alone]))
        sentence_vectors = self.relevance.encode_all(batch.ids)
        scores: list[float] = []
        step = token_budget(self.device)
        for start in range(0, len(wanted), step):
            passages, rows = zip(*wanted[start : start + step], strict=True)
            texts = self._passage_vectors(batch, sentence_vectors, passages)
            scores += self.relevance.score(texts, pictures[list(rows)]).tolist()
        return dict(zip(wanted, scores, strict=True))

    def score_matrix(
        self, batch: TextBatch, passages: Sequence[Passage], pictures: Tensor
    ) -> Tensor:
        """The raw relevance of every passage (row) to every picture (column)."""
        vectors = self._passage_vectors(batch, self.relevance.encode_all(batch.ids), passages)
        chunks = vectors.split(max(token_budget(self.device) // len(pictures), 1))
        return torch.cat([self.relevance.score(chunk[:, None], pictures) for chunk in chunks])

    def suspects(
        self, batch: TextBatch, pairs: Collection[Pair], pictures: Tensor, threshold: float
    ) -> dict[tuple[int, int], list[Suspect]]:
        """The words at or above the threshold, by (distinct sentence, picture)."""
        rows: list[dict[int, None]] = [{} for _ in batch.ids]
        for passage, picture in pairs:
            for number in passage:
                rows[number][picture] = None
        inspections = list(map(Inspection, batch.words, batch.ids, rows))
        return find_suspects(self.vtc, inspections, pictures, threshold)

    def _passage_vectors(
        self, batch: TextBatch, sentence_vectors: Tensor, passages: Sequence[Passage]
    ) -> Tensor:
        """The sentences' vectors averaged by length, so that no part of a long text is cut off."""
        numbers = [number for passage in passages for number in passage]
        starts = list(accumulate(map(len, passages), initial=0))[:-1]
        lengths = [float(len(batch.ids[number])) for number in numbers]
        totals = embedding_bag(
            torch.tensor(numbers, dtype=torch.long, device=self.device),
            sentence_vectors,
            torch.tensor(starts, device=self.device),
            mode="sum",
            per_sample_weights=torch.tensor(lengths, device=self.device),
        )
        return normalize(totals)
