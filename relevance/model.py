"""The gated LSTM of Rei (2017), "Detecting Off-topic Responses to Visual Prompts"."""

from collections.abc import Sequence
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
from pictomark.relevance.baseline import Baseline, soft_maximum
from pictomark.relevance.variants import RelevanceSettings

OPEN_GATE = 2.0
HEAD_SIZE = 1_024
REGION_WEIGHT = 0.5


class Texts(NamedTuple):
    """All that can be worked out about texts before their pictures are known."""

    vectors: Tensor  # u
    gates: Tensor  # z
    baselines: Tensor

    def rows(self, chosen: Tensor) -> "Texts":
        return Texts(*(column.index_select(0, chosen) for column in self))


class TeacherSpace(nn.Module):
    """Takes h_N and, as skip paths, pooled states and word vectors to the teacher's unit sphere."""

    def __init__(self, word_size: int, hidden_size: int, teacher_size: int) -> None:
        super().__init__()
        summary_size = 2 * hidden_size + word_size
        self.attention = Dense(hidden_size, 2)
        self.direct = Dense(summary_size, teacher_size)
        self.deep = nn.Sequential(
            Dense(summary_size, HEAD_SIZE),
            nn.GELU(),
            Dense(HEAD_SIZE, teacher_size, bias=False),
        )

    def forward(self, words: Tensor, states: Tensor, last: Tensor, present: Tensor) -> Tensor:
        weights = self.attention(states).mT.masked_fill(~present[:, None], -torch.inf).softmax(-1)
        pooled_states, pooled_words = weights[:, :1] @ states, weights[:, 1:] @ words
        summary = torch.cat([last, pooled_states[:, 0], pooled_words[:, 0]], dim=1)
        return normalize(self.direct(summary).float() + self.deep(summary))


class GatedLstm(Network):
    name = "relevance"
    settings_type = RelevanceSettings
    settings: RelevanceSettings

    def __init__(self, lexicon: Lexicon, settings: RelevanceSettings) -> None:
        super().__init__(lexicon, settings)
        word_size, picture_size = lexicon.basis.shape
        text_size = picture_size if settings.distilled else settings.hidden_size
        frequent_words = min(settings.frequent_words, len(lexicon.words))
        self.dropout = nn.Dropout(settings.dropout)
        self.word_changes = nn.Embedding(frequent_words, word_size, padding_idx=PADDING)
        nn.init.zeros_(self.word_changes.weight)
        self.lstm = Lstm(word_size, settings.hidden_size)
        self.gate = Dense(text_size, picture_size) if settings.gating else None
        self.map = Dense(picture_size, text_size, bias=False)
        if settings.distilled:
            self.teacher_space = TeacherSpace(word_size, settings.hidden_size, picture_size)
            self.baseline = Baseline(picture_size)
            # With the gate open and the map at identity, the match is the teacher's cosine.
            nn.init.zeros_(self.map.weight)
            if self.gate:
                nn.init.zeros_(self.gate.weight)
                nn.init.constant_(self.gate.bias, OPEN_GATE)

    def encode(self, ids: Tensor) -> Tensor:
        """The text vector u. In the paper it is h_N, the LSTM's last state."""
        present, rare = ids != PADDING, ids >= self.word_changes.num_embeddings
        words = embedding(ids, self.word_vectors) + self.word_changes(
            ids.masked_fill(rare, PADDING)
        )
        states = self.lstm.states(self.dropout(words), ids)
        vectors: Tensor = states[torch.arange(len(ids)), present.sum(dim=1) - 1]
        if self.settings.distilled:
            vectors = self.teacher_space(words, states, vectors, present)
        return vectors

    @torch.no_grad()
    def encode_all(self, sentences: Sequence[Sequence[int]]) -> Tensor:
        device = self.word_vectors.device
        vectors = torch.empty(len(sentences), self.map.out_features, device=device)
        for places, ids in length_sorted_batches(sentences, token_budget(device)):
            vectors[places] = self.encode(ids.to(device))
        return vectors

    def prepare(self, vectors: Tensor) -> Texts:
        """z = sigmoid(u W_z + b_z). A distilled model takes the teacher's vectors as its own."""
        ones = torch.ones_like(vectors[..., :1])
        # A unit vector is brought to the size of an LSTM's state, or the gate would hardly move.
        scale = vectors.shape[-1] ** 0.5 if self.settings.distilled else 1
        gates = torch.sigmoid(self.gate(vectors * scale)) if self.gate else ones
        baselines = self.baseline.of_texts(vectors) if self.settings.distilled else 0 * ones[..., 0]
        return Texts(vectors, gates, baselines)

    def match(self, texts: Texts, pictures: Tensor) -> Tensor:
        """u · v, where v = tanh((z * x) W_x). When distilled, W_x is I plus a learned change."""
        u = texts.vectors
        if self.settings.distilled:
            gated = texts.gates * pictures / torch.sigmoid(torch.tensor(OPEN_GATE))
            v = torch.tanh(gated + self.map(gated))
        else:
            # Unit vectors are brought to the size of ordinary features.
            x = self.dropout(pictures) * pictures.shape[-1] ** 0.5
            v = torch.tanh(self.map(texts.gates * x))
        if not self.settings.cross_entropy:
            u, v = normalize(u, dim=-1), normalize(v, dim=-1)
        return (u * v).sum(dim=-1)

    def score(self, texts: Texts, views: Tensor) -> Tensor:
        """The raw relevance of each text to one picture, given as the whole and then its parts."""
        whole = self.match(texts, views[0])
        if not self.settings.distilled:
            return whole
        # A sentence about a detail matches that detail's region better than the whole.
        best_part = soft_maximum(texts.vectors @ views.T)
        style = self.baseline.of_style(texts.vectors, views[0])
        return whole.lerp(best_part, REGION_WEIGHT) - texts.baselines - style

    def scores(self, texts: Texts, chosen: Tensor, pictures: Tensor, views: Tensor) -> Tensor:
        """Of each chosen text to the picture in the same place. Both are given by row."""
        scores = torch.empty(len(chosen), device=chosen.device)
        present, counts = pictures.unique(return_counts=True)
        groups = pictures.argsort(stable=True).split(counts.tolist())
        for picture, group in zip(present.tolist(), groups, strict=False):
            for part in group.split(token_budget(chosen.device) // 4):
                scores[part] = self.score(texts.rows(chosen[part]), views[picture])
        return scores
