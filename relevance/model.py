"""The gated LSTM of Rei (2017), "Detecting Off-topic Responses to Visual Prompts".

This is the paper's network, in its letters. The variant that we ship is in `distilled.py`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, normalize

from pictomark.encoders.batching import length_sorted_batches
from pictomark.encoders.dense import Dense
from pictomark.encoders.devices import token_budget
from pictomark.encoders.lexicon import PADDING, Lexicon
from pictomark.encoders.network import Network
from pictomark.encoders.recurrent import Lstm
from pictomark.relevance.baseline import Baseline
from pictomark.relevance.variants import RelevanceSettings

FEWEST_IN_BATCH = 128  # Each of the LSTM's steps has a row for each text, and few rows are slow.


class Texts(NamedTuple):
    """All that can be worked out about texts before their pictures are known."""

    vectors: Tensor  # u
    gates: Tensor  # z
    baselines: Tensor  # To take off each score. The paper has none, so there they are zeros.

    def rows(self, chosen: Tensor) -> "Texts":
        return Texts(*(column.index_select(0, chosen) for column in self))


class GatedLstm(Network):
    name = "relevance"
    settings_type = RelevanceSettings
    settings: RelevanceSettings
    baseline: Baseline  # Only our variant has one.

    def __init__(self, lexicon: Lexicon, settings: RelevanceSettings) -> None:
        super().__init__(lexicon, settings)
        word_size, picture_size = lexicon.basis.shape
        frequent_words = min(settings.frequent_words, len(lexicon.words))
        self.dropout = nn.Dropout(settings.dropout)
        self.word_changes = nn.Embedding(frequent_words, word_size, padding_idx=PADDING)
        nn.init.zeros_(self.word_changes.weight)
        self.lstm = Lstm(word_size, settings.hidden_size)
        self.gate = Dense(self.text_size, picture_size) if settings.gating else None  # W_z, b_z
        self.map = Dense(picture_size, self.text_size, bias=False)  # W_x

    @property
    def text_size(self) -> int:
        """Of u and v."""
        return self.settings.hidden_size

    def embed(self, ids: Tensor) -> Tensor:
        """w_n: pretrained vectors, which training changes for the frequent words."""
        rare = ids >= self.word_changes.num_embeddings
        changes: Tensor = self.word_changes(ids.masked_fill(rare, PADDING))
        return embedding(ids, self.word_vectors) + changes

    def encode(self, ids: Tensor) -> Tensor:
        """h_n = LSTM(w_n, h_{n-1}), and u = h_N."""
        h = self.lstm.states(self.dropout(self.embed(ids)), ids)
        return last_states(h, ids)

    def gates(self, u: Tensor) -> Tensor:
        """z = sigmoid(u W_z + b_z)."""
        return torch.sigmoid(self.gate(u)) if self.gate else torch.ones_like(u[..., :1])

    def picture_vectors(self, z: Tensor, pictures: Tensor) -> Tensor:
        """x' = z * x, and v = tanh(x' W_x)."""
        # Our pictures are unit vectors, which are brought to the size of ordinary features.
        x = self.dropout(pictures) * pictures.shape[-1] ** 0.5
        return torch.tanh(self.map(z * x))

    def match(self, texts: Texts, pictures: Tensor) -> Tensor:
        """score_dot = u · v. The variants that train with a hinge loss take the cosine."""
        u, v = texts.vectors, self.picture_vectors(texts.gates, pictures)
        if not self.settings.cross_entropy:
            u, v = normalize(u, dim=-1), normalize(v, dim=-1)
        return (u * v).sum(dim=-1)

    def prepare(self, vectors: Tensor) -> Texts:
        return Texts(vectors, self.gates(vectors), torch.zeros_like(vectors[..., 0]))

    def score(self, texts: Texts, views: Tensor) -> Tensor:
        """The raw relevance of each text to one picture, given as the whole and then its parts."""
        return self.match(texts, views[0])

    # The rest runs the same steps over many texts, a batch at a time.

    @torch.no_grad()
    def encode_all(self, sentences: Sequence[Sequence[int]]) -> Tensor:
        device = self.word_vectors.device
        vectors = torch.empty(len(sentences), self.text_size, device=device)
        for places, ids in length_sorted_batches(sentences, token_budget(device), FEWEST_IN_BATCH):
            vectors[places] = self.encode(ids.to(device))
        return vectors

    def scores(
        self,
        texts: Texts,
        chosen: Tensor,
        pictures: Tensor,
        views: Tensor,
        score: Callable[[Texts, Tensor], Tensor] | None = None,
    ) -> Tensor:
        """Of each chosen text to the picture in the same place. Both are given by row."""
        scores = torch.empty(len(chosen), device=chosen.device)
        present, counts = pictures.unique(return_counts=True)
        groups = pictures.argsort(stable=True).split(counts.tolist())
        for picture, group in zip(present.tolist(), groups, strict=False):
            for part in group.split(token_budget(chosen.device) // 4):
                scores[part] = (score or self.score)(texts.rows(chosen[part]), views[picture])
        return scores


def last_states(states: Tensor, ids: Tensor) -> Tensor:
    """Each sentence's state at its last word, before the padding."""
    return states[torch.arange(len(ids)), (ids != PADDING).sum(dim=1) - 1]
