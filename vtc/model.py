"""The network of Mazaheri and Shah (2018), "Visual Text Correction". Numbers are its equations.

Two things are added: a "nothing wrong" outcome, and each word's likeness to the picture in the
teacher's space, which carries over to pictures unlike the training photos.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import glu, normalize, pad

from encoders.lexicon import PADDING, RESERVED, Lexicon
from encoders.network import Network
from encoders.text import MAX_SENTENCE_WORDS


@dataclass(frozen=True)
class VtcSettings:
    size: int = 192
    convolutions: int = 2
    window: int = 3
    frequent_words: int = 6_000  # These have trained vectors too, and can be suggested.
    likenesses: int = 4
    judge_size: int = 64
    dropout: float = 0.1


class Reading(NamedTuple):
    """A batch of sentences, read without their pictures."""

    ids: Tensor
    words: Tensor  # x
    rebuilt: Tensor  # x̂


class VtcNetwork(Network):
    name = "vtc"
    settings_type = VtcSettings
    basis: Tensor
    mean_picture: Tensor

    def __init__(self, lexicon: Lexicon, settings: VtcSettings) -> None:
        super().__init__(lexicon, settings)
        word_size, size = lexicon.basis.shape[0], settings.size
        self.frequent_words = min(settings.frequent_words, len(lexicon.words))
        self.register_buffer("basis", lexicon.basis, persistent=False)
        self.register_buffer("mean_picture", torch.zeros(lexicon.basis.shape[1]))
        self.dropout = nn.Dropout(settings.dropout)

        self.from_teacher = nn.Linear(word_size, size)
        self.lookup = nn.Embedding(self.frequent_words, size, padding_idx=PADDING)
        nn.init.zeros_(self.lookup.weight)
        self.positions = nn.Parameter(torch.ones(MAX_SENTENCE_WORDS, size))
        self.n_grams = nn.ModuleList(
            nn.Linear(settings.window * size, 2 * size) for _ in range(settings.convolutions)
        )
        self.left = nn.LSTM(size, size, batch_first=True)
        self.right = nn.LSTM(size, size, batch_first=True)
        self.join_fragments = nn.Linear(2 * size, size)

        self.visual = nn.Linear(word_size, size, bias=False)
        self.visual_gate = nn.Linear(size, size)
        self.distance = nn.Linear(size, 1)
        self.metrics = nn.Parameter(1 + 0.1 * torch.randn(2, settings.likenesses, word_size))
        self.judge_text = nn.Linear(2 * size, settings.judge_size)
        self.judge_likeness = nn.Linear(3 * 2 * settings.likenesses + 1, settings.judge_size)
        self.verdict = nn.Linear(settings.judge_size, 1)
        self.nothing_wrong = nn.Parameter(torch.tensor(2.0))

        self.question = nn.Linear(size, size)
        self.visual_answer = nn.Linear(word_size, size)
        self.to_teacher = nn.Linear(size, word_size)
        self.trust_in_likeness = nn.Linear(size, 2 * settings.likenesses)
        self.word_bias = nn.Parameter(torch.zeros(self.frequent_words))

    def see(self, pictures: Tensor) -> Tensor:
        """Each picture in the words' space, twice: as it is, and less the average picture."""
        views = torch.stack([pictures, pictures - self.mean_picture], dim=1)
        return normalize(views @ self.basis.T, dim=-1)

    def read(self, ids: Tensor) -> Reading:
        present = (ids != PADDING)[..., None]
        trained = self.lookup(ids.masked_fill(ids >= self.frequent_words, PADDING))
        words = (self.from_teacher(self.word_vectors[ids]) + trained) * present
        inputs = self.dropout(words)
        return Reading(ids, words, self._short_term(inputs, present) + self._long_term(inputs, ids))

    def detect(self, reading: Reading, seen: Tensor) -> Tensor:
        """A logit for each word being the wrong one, after one for nothing being wrong."""
        ids, words, rebuilt = reading
        absent = ids == PADDING
        match = normalize(rebuilt, dim=-1) * normalize(words, dim=-1) * words.shape[-1] ** 0.5
        visual = normalize(self.visual(self.dropout(seen[:, 1])), dim=-1)  # (8)
        bias = visual[:, None] * torch.sigmoid(self.visual_gate(words))  # (9)
        distances = self.distance(match + bias)  # (10)
        evidence = self.judge_text(torch.cat([words, rebuilt], dim=-1))
        evidence = evidence + self.judge_likeness(self._likeness_in_context(ids, seen))
        logits = (distances + self.verdict(evidence.relu())).squeeze(-1).float()
        nothing_wrong = self.nothing_wrong.expand(len(ids), 1)
        return torch.cat([nothing_wrong, logits.masked_fill(absent, -torch.inf)], dim=1)

    def questions(self, rebuilt: Tensor) -> Tensor:
        return torch.tanh(self.question(rebuilt))  # (12)

    def correct(self, question: Tensor, seen: Tensor) -> Tensor:
        """A logit for each frequent word being the right one, given u_q of equation 13."""
        answer = question + torch.tanh(self.visual_answer(self.dropout(seen[:, 1])))  # (14)
        trust = self.trust_in_likeness(question)[..., None]
        wanted = self.to_teacher(answer) * 0.1 + (trust * self._probes(seen)).sum(dim=1)
        by_meaning = wanted @ self.word_vectors[: self.frequent_words].T
        logits: Tensor = answer @ self.lookup.weight.T + by_meaning + self.word_bias  # (15)
        reserved = torch.arange(len(RESERVED), device=logits.device)
        return logits.float().index_fill(1, reserved, -torch.inf)

    def _short_term(self, words: Tensor, present: Tensor) -> Tensor:
        length, window = words.shape[1], self.settings.window
        layer = words * torch.sigmoid(self.positions[:length])  # (4)
        for convolution in self.n_grams:
            edged = pad(layer, (0, 0, window // 2, window // 2))
            n_grams = torch.cat([edged[:, at : at + length] for at in range(window)], dim=-1)
            layer = glu(convolution(n_grams)) * present  # (5)
        return layer

    def _long_term(self, words: Tensor, ids: Tensor) -> Tensor:
        """Each word rebuilt from the fragments on its two sides, which don't include it (6)."""
        rows = torch.arange(len(ids), device=ids.device)[:, None]
        lengths = (ids != PADDING).sum(dim=1, keepdim=True)
        mirrored = (lengths - 1 - torch.arange(ids.shape[1], device=ids.device)) % ids.shape[1]
        one_step_late = (0, 0, 1, -1)
        left, _ = self.left(pad(words, one_step_late))
        right, _ = self.right(pad(words[rows, mirrored], one_step_late))
        rebuilt: Tensor = self.join_fragments(torch.cat([left, right[rows, mirrored]], dim=-1))
        return rebuilt

    def _probes(self, seen: Tensor) -> Tensor:
        """Vectors whose dot product with a word's is its likeness to the picture."""
        return (seen[:, :, None] * self.metrics).flatten(1, 2) * 0.5

    def _likeness_in_context(self, ids: Tensor, seen: Tensor) -> Tensor:
        """Each word's likenesses, beside the sentence's mean and best, and its length."""
        absent = (ids == PADDING)[..., None]
        likeness = (self.word_vectors[ids] @ self._probes(seen).mT).masked_fill(absent, 0)
        lengths = (~absent).sum(dim=1, keepdim=True)
        mean = likeness.sum(dim=1, keepdim=True) / lengths
        best = likeness.masked_fill(absent, -torch.inf).amax(dim=1, keepdim=True)
        context = torch.cat([mean, best, lengths.log()], dim=-1)
        return torch.cat([likeness, context.expand(-1, ids.shape[1], -1)], dim=-1)
