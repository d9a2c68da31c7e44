"""The gated LSTM of Rei (2017), "Detecting Off-topic Responses to Visual Prompts"."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from encoders.batching import length_sorted_batches
from encoders.devices import token_budget
from encoders.lexicon import PADDING, Lexicon
from encoders.network import Network

OPEN_GATE = 2.0


@dataclass(frozen=True)
class RelevanceSettings:
    hidden_size: int = 384
    head_size: int = 1_024
    dropout: float = 0.05


class GatedLstm(Network):
    name = "relevance"
    settings_type = RelevanceSettings

    def __init__(self, lexicon: Lexicon, settings: RelevanceSettings) -> None:
        super().__init__(lexicon, settings)
        word_size, picture_size = lexicon.basis.shape
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = nn.LSTM(word_size, settings.hidden_size, batch_first=True)
        self.attention = nn.Linear(settings.hidden_size, 2)
        summary_size = 2 * settings.hidden_size + word_size
        self.to_text_vector = nn.Linear(summary_size, picture_size)
        self.head = nn.Sequential(
            nn.Linear(summary_size, settings.head_size),
            nn.GELU(),
            nn.Linear(settings.head_size, picture_size, bias=False),
        )
        # With the gate open and the map at identity, the score is the teacher's cosine.
        self.gate = nn.Linear(picture_size, picture_size)
        self.map_change = nn.Linear(picture_size, picture_size, bias=False)
        nn.init.zeros_(self.gate.weight)
        nn.init.constant_(self.gate.bias, OPEN_GATE)
        nn.init.zeros_(self.map_change.weight)

    def encode(self, ids: Tensor) -> Tensor:
        """The unit text vector u, from h_N and, as skip paths, pooled states and word vectors."""
        present = ids != PADDING
        words = self.word_vectors[ids]
        states, _ = self.lstm(words)
        last = states[torch.arange(len(ids)), present.sum(dim=1) - 1]
        weights = self.attention(states).masked_fill(~present[..., None], -torch.inf).softmax(1)
        pooled_states = (weights[..., :1] * states).sum(dim=1)
        pooled_words = (weights[..., 1:] * words).sum(dim=1)
        summary = self.dropout(torch.cat([last, pooled_states, pooled_words], dim=1))
        return normalize(self.to_text_vector(summary).float() + self.head(summary))

    def score(self, texts: Tensor, pictures: Tensor) -> Tensor:
        """u · tanh((z * x) W_x), where z = sigmoid(u W_z + b_z) and W_x = I + a learned change."""
        gated = torch.sigmoid(self.gate(texts)) * pictures
        return (texts * torch.tanh(gated + self.map_change(gated))).sum(dim=-1)

    @torch.no_grad()
    def encode_all(self, sentences: Sequence[Sequence[int]]) -> Tensor:
        device = self.word_vectors.device
        vectors = torch.empty(len(sentences), self.gate.in_features, device=device)
        for places, ids in length_sorted_batches(sentences, token_budget(device)):
            vectors[places] = self.encode(ids.to(device))
        return vectors
