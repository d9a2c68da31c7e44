"""Our variant of the gated LSTM. Its text vector lies in SigLIP 2's space, and is taught by it."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from pictomark.encoders.dense import Dense
from pictomark.encoders.lexicon import PADDING, Lexicon
from pictomark.encoders.network import load_network
from pictomark.relevance.baseline import Baseline, soft_maximum
from pictomark.relevance.model import GatedLstm, Texts, last_states
from pictomark.relevance.variants import RelevanceSettings

OPEN_GATE = 2.0
HEAD_SIZE = 1_024
REGION_WEIGHT = 0.5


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


class DistilledLstm(GatedLstm):
    def __init__(self, lexicon: Lexicon, settings: RelevanceSettings) -> None:
        super().__init__(lexicon, settings)
        word_size, picture_size = lexicon.basis.shape
        self.teacher_space = TeacherSpace(word_size, settings.hidden_size, picture_size)
        self.baseline = Baseline(picture_size)
        # With the gate open and the map at identity, the match is the teacher's cosine.
        nn.init.zeros_(self.map.weight)
        if self.gate:
            nn.init.zeros_(self.gate.weight)
            nn.init.constant_(self.gate.bias, OPEN_GATE)

    @property
    def text_size(self) -> int:
        return self.lexicon.basis.shape[1]

    def encode(self, ids: Tensor) -> Tensor:
        """u is an estimate of the teacher's vector, which can take its place in later steps."""
        w = self.embed(ids)
        h = self.lstm.states(self.dropout(w), ids)
        u: Tensor = self.teacher_space(w, h, last_states(h, ids), ids != PADDING)
        return u

    def gates(self, u: Tensor) -> Tensor:
        # A unit vector is brought to the size of an LSTM's state, or the gate would hardly move.
        return super().gates(u * u.shape[-1] ** 0.5)

    def picture_vectors(self, z: Tensor, pictures: Tensor) -> Tensor:
        """W_x is the identity plus a learned change."""
        gated = z * pictures / torch.sigmoid(torch.tensor(OPEN_GATE))
        return torch.tanh(gated + self.map(gated))

    def prepare(self, vectors: Tensor) -> Texts:
        return Texts(vectors, self.gates(vectors), self.baseline.of_texts(vectors))

    def score(self, texts: Texts, views: Tensor) -> Tensor:
        whole = super().score(texts, views)
        # A sentence about a detail matches that detail's region better than the whole.
        best_part = soft_maximum(texts.vectors @ views.T)
        style = self.baseline.of_style(texts.vectors, views[0])
        return whole.lerp(best_part, REGION_WEIGHT) - texts.baselines - style


def build_relevance(lexicon: Lexicon, settings: RelevanceSettings) -> GatedLstm:
    """Ours or the paper's, as the settings say."""
    return (DistilledLstm if settings.distilled else GatedLstm)(lexicon, settings)


def load_relevance(folder: Path, lexicon: Lexicon) -> GatedLstm:
    return load_network(GatedLstm, build_relevance, folder, lexicon)
