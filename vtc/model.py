"""The network of Mazaheri and Shah (2018), "Visual Text Correction". Numbers are its equations."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, normalize

from pictomark.encoders.dense import Dense, linear
from pictomark.encoders.lexicon import PADDING, Lexicon
from pictomark.encoders.network import Network
from pictomark.vtc.context import Fragments, NGrams, picked, scattered
from pictomark.vtc.evidence import Evidence, GuessSummary, inference_bias
from pictomark.vtc.known_words import KnownWords
from pictomark.vtc.variants import Visual, VtcSettings

# A learner's "an" agrees with the wrong word, and says nothing about the right one.
READ_AS = {"an": "a", "2": "two", "3": "three", "4": "four", "5": "five", "6": "six"}
CPU_BLANKS, GPU_BLANKS = 256, 16_384  # Guessed at once.


class Reading(NamedTuple):
    """A batch of sentences, read without their pictures."""

    ids: Tensor
    words: Tensor  # x
    rebuilt: Tensor  # x̂
    blanks: Tensor  # The LSTMs' part of x̂, which doesn't depend on the word itself.

    def rows(self, chosen: Tensor) -> "Reading":
        return Reading(*(column[chosen] for column in self))


class Seen(NamedTuple):
    """Pictures, less what all photos share. All zeros stands for no picture."""

    visual: Tensor  # Ψ, at unit length.
    answer: Tensor  # u_V
    views: Tensor  # The whole and its regions, in the words' space.
    support: Tensor  # For each known word.


class Detection(NamedTuple):
    logits: Tensor  # D. With `weighs_evidence`, each word's log odds of being wrong.
    guesses: Tensor | None  # In training: each known word's log probability, at each telling word.


def plain_wording(words: Sequence[str]) -> list[str]:
    return [READ_AS.get(word, word) for word in words]


class VtcNetwork(Network):
    name = "vtc"
    settings_type = VtcSettings
    settings: VtcSettings
    basis: Tensor
    usual_picture: Tensor

    def __init__(self, lexicon: Lexicon, settings: VtcSettings) -> None:
        super().__init__(lexicon, settings)
        (word_size, picture_size), size = lexicon.basis.shape, settings.size
        self.known = KnownWords(settings.known_words, len(lexicon.words))
        self.register_buffer("basis", lexicon.basis, persistent=False)
        self.register_buffer("usual_picture", torch.zeros(picture_size))
        self.dropout = nn.Dropout(settings.dropout)

        self.from_lexicon = Dense(word_size, size)
        self.lookup = nn.Embedding(len(self.known), size, padding_idx=PADDING)
        nn.init.zeros_(self.lookup.weight)
        self.n_grams = NGrams(settings) if settings.convolutions else None
        self.fragments = Fragments(settings) if settings.lstms else None
        self.distance = Dense(size, 1)  # W_d
        if settings.visual != Visual.NONE:
            self.visual = Dense(picture_size, size, bias=False)  # W_v
            self.visual_answer = Dense(picture_size, size, bias=False)  # W_V
        if settings.visual == Visual.GATED_BIAS:
            self.visual_gate = Dense(size, size)  # W_g
        if settings.visual == Visual.CONCATENATION:
            self.with_picture = nn.ModuleList(Dense(2 * size, size) for _ in range(2))

        self.question = Dense(size, size)  # W_q
        self.answers_from_lexicon = Dense(word_size, size, bias=False)
        self.answers = Dense(size, len(self.known))
        weighs = settings.weighs_evidence
        self.evidence = Evidence(len(self.known), word_size, size) if weighs else None

    def see(self, views: Tensor) -> Seen:
        # A drawing has less of the usual photo in it, so only as much is taken off as is there.
        own = views - (views @ self.usual_picture)[..., None] * self.usual_picture
        worded = normalize(own @ self.basis.T, dim=-1)
        support = self.evidence.support(worded) if self.evidence else worded[:, 0, :0]
        visual = answer = own.new_zeros(len(own), self.settings.size)
        if self.settings.visual != Visual.NONE:
            whole = self.dropout(normalize(own[:, 0], dim=-1))
            visual = normalize(self.visual(whole), dim=-1)  # (8)
            answer = torch.tanh(self.visual_answer(3 * whole))  # (14)
        return Seen(visual, answer, worded, support)

    def read(self, ids: Tensor, wanted: Tensor | None = None) -> Reading:
        """Only the `wanted` words are rebuilt, which by default is all of them."""
        present = ids != PADDING
        places = (present if wanted is None else wanted).ravel().nonzero()[:, 0]
        distinct, where = ids.unique(return_inverse=True)
        table = self.from_lexicon(self.word_vectors[distinct]) + self.lookup(
            self.known.number(distinct)
        )
        words = embedding(where, table * (distinct != PADDING)[:, None])
        inputs = self.dropout(words)
        blanks = (
            self.fragments(inputs, ids, places) if self.fragments else 0 * picked(words, places)
        )
        rebuilt = blanks + self.n_grams(inputs, present, places) if self.n_grams else blanks
        return Reading(
            ids, words, *(scattered(each, places, ids.shape) for each in (rebuilt, blanks))
        )

    def detect(
        self, reading: Reading, seen: Seen, answers: Tensor, pictures: Tensor | None = None
    ) -> Detection:
        """`pictures` gives each sentence's row of `seen`, which by default is its own.

        `answers` is `answer_vectors()`, which is too costly to work out for each batch.
        """
        ids = reading.ids
        pictures = torch.arange(len(ids), device=ids.device) if pictures is None else pictures
        judged = self.known.telling[ids] if self.evidence else ids != PADDING
        places = judged.ravel().nonzero()[:, 0]
        owners = pictures[places // ids.shape[1]]
        words, rebuilt, blanks = (picked(each, places) for each in reading[1:])
        match = self._match(words, rebuilt, seen.visual.index_select(0, owners))
        logits, guesses = self.distance(match).squeeze(-1).float(), None  # (7), (10)
        if self.evidence:
            written = picked(ids, places)
            numbers, sighted = self.known.number(written), seen.visual.any(dim=1)
            expected, guesses = self._expectations(
                self.questions(blanks), numbers, seen, owners, answers
            )
            likenesses = self.evidence.likenesses(
                self.known, self.word_vectors, written, seen.views, owners
            )
            logits = self.evidence.weigh(
                logits,
                torch.cat([words, rebuilt, match], dim=-1),
                torch.cat([expected, likenesses], dim=-1),
                judged,
                sighted[pictures],
            )
            if not self.training:
                logits = logits + sighted[owners] * inference_bias(likenesses, self.known, numbers)
        return Detection(
            scattered(logits, places, ids.shape).masked_fill(~judged, -torch.inf), guesses
        )

    def questions(self, rebuilt: Tensor) -> Tensor:
        return torch.tanh(self.question(rebuilt))  # (12)

    def answer_vectors(self) -> Tensor:
        """W_i. Words of like meaning start out alike."""
        meanings: Tensor = self.answers_from_lexicon(self.word_vectors[self.known.ids])
        return self.answers.weight + 0.1 * meanings

    def correct(self, questions: Tensor, seen: Seen, owners: Tensor, answers: Tensor) -> Tensor:
        """The log probability of each known word being the right one, given u_q of (13).

        `owners` gives each question's row of `seen`.
        """
        logits = linear(questions + seen.answer[owners], answers, self.answers.bias)  # (15)
        if self.evidence:
            logits.addcmul_(self.evidence.leaning(questions), seen.support.index_select(0, owners))
        return logits.log_softmax(dim=1)

    def _expectations(
        self, questions: Tensor, numbers: Tensor, seen: Seen, owners: Tensor, answers: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """Only training needs all the guesses at once. A few at a time stay in the CPU's cache."""
        assert self.evidence
        size = CPU_BLANKS if owners.is_cpu else GPU_BLANKS
        if torch.is_grad_enabled():
            size = len(questions) + 1
        parts, guesses = [], None
        for some, its_numbers, its_owners in zip(
            *(e.split(size) for e in (questions, numbers, owners)), strict=True
        ):
            guesses = self.correct(some, seen, its_owners, answers)
            parts.append(self.evidence.guess_summary(self.known, its_numbers, guesses))
        summary = GuessSummary._make(map(torch.cat, zip(*parts, strict=True)))
        expected = self.evidence.expectations(self.known, numbers, summary, seen.support, owners)
        return expected, guesses if torch.is_grad_enabled() else None

    def _match(self, words: Tensor, rebuilt: Tensor, visual: Tensor) -> Tensor:
        if not self.settings.reconstructs:
            return rebuilt
        scale = words.shape[-1] ** 0.5  # Unit vectors' products are tiny, and would learn slowly.
        if self.settings.visual == Visual.CONCATENATION:
            words, rebuilt = (
                layer(torch.cat([each, scale * visual.expand_as(each)], dim=-1))
                for layer, each in zip(self.with_picture, (words, rebuilt), strict=True)
            )
        match: Tensor = scale * normalize(rebuilt, dim=-1) * normalize(words, dim=-1)
        if self.settings.visual == Visual.GATED_BIAS:
            match = match + visual * torch.sigmoid(self.visual_gate(words))  # (9)
        return match.mul(scale**0.5)
