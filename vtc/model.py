"""The network of Mazaheri and Shah (2018), "Visual Text Correction". Numbers are its equations.

Equations (4) to (6) are in `context.py`. The variant that we ship is in `learners.py`.
"""

from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, normalize

from pictomark.encoders.dense import Dense, linear
from pictomark.encoders.lexicon import PADDING, Lexicon
from pictomark.encoders.network import Network
from pictomark.vtc.context import Fragments, NGrams, picked, scattered
from pictomark.vtc.encoded import EncodedPictures, EncodedSentences, JudgedWords
from pictomark.vtc.known_words import KnownWords
from pictomark.vtc.variants import Visual, VtcSettings


class VtcNetwork(Network):
    name = "vtc"
    settings_type = VtcSettings
    fragments_type: ClassVar[type[Fragments]] = Fragments
    settings: VtcSettings
    usual_picture: Tensor

    def __init__(self, lexicon: Lexicon, settings: VtcSettings) -> None:
        super().__init__(lexicon, settings)
        (word_size, picture_size), size = lexicon.basis.shape, settings.size
        self.known = KnownWords(settings.known_words, len(lexicon.words))  # β
        self.register_buffer("usual_picture", torch.zeros(picture_size))
        self.dropout = nn.Dropout(settings.dropout)

        self.from_lexicon = Dense(word_size, size)
        self.lookup = nn.Embedding(len(self.known), size, padding_idx=PADDING)
        nn.init.zeros_(self.lookup.weight)
        self.n_grams = NGrams(settings) if settings.convolutions else None
        self.fragments = self.fragments_type(settings) if settings.lstms else None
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

    # Detection.

    def encode_sentences(self, ids: Tensor, wanted: Tensor | None = None) -> EncodedSentences:
        """x and x̂. Only the `wanted` words are rebuilt, which by default is all of them."""
        present = ids != PADDING
        places = (present if wanted is None else wanted).ravel().nonzero()[:, 0]
        words = self.embed(ids)
        inputs = self.dropout(words)
        long_term = (
            self.fragments(inputs, ids, places) if self.fragments else 0 * picked(words, places)
        )
        rebuilt = long_term + self.n_grams(inputs, present, places) if self.n_grams else long_term
        return EncodedSentences(
            ids, words, *(scattered(each, places, ids.shape) for each in (rebuilt, long_term))
        )

    def embed(self, ids: Tensor) -> Tensor:
        """x. Each word starts from its vector in the lexicon."""
        distinct, where = ids.unique(return_inverse=True)
        table = self.from_lexicon(self.word_vectors[distinct]) + self.lookup(
            self.known.number(distinct)
        )
        return embedding(where, table * (distinct != PADDING)[:, None])

    def centred(self, views: Tensor) -> Tensor:
        """Ω: each picture, as the whole and then its regions, less what all photos share."""
        # A drawing has less of the usual photo in it, so only as much is taken off as is there.
        return views - (views @ self.usual_picture)[..., None] * self.usual_picture

    def encode_pictures(self, views: Tensor) -> EncodedPictures:
        if self.settings.visual == Visual.NONE:
            zeros = views.new_zeros(len(views), self.settings.size)
            return EncodedPictures(zeros, zeros)
        whole = self.dropout(normalize(self.centred(views)[:, 0], dim=-1))
        visual = normalize(self.visual(whole), dim=-1)  # (8)
        answer = torch.tanh(self.visual_answer(3 * whole))  # (14)
        return EncodedPictures(visual, answer)

    def match(self, judged: JudgedWords, pictures: EncodedPictures) -> Tensor:
        """What W_d multiplies in (7) or, with the picture's gated bias, in (10)."""
        words, rebuilt = judged.words, judged.rebuilt
        if not self.settings.reconstructs:
            return rebuilt
        visual = pictures.visual.index_select(0, judged.owners)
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

    def judges(self, ids: Tensor) -> Tensor:
        """Which words may be the wrong one. In the paper, any."""
        return ids != PADDING

    def detect(
        self,
        sentences: EncodedSentences,
        pictures: EncodedPictures,
        answers: Tensor,
        rows: Tensor | None = None,
    ) -> Tensor:
        """D, for each place. `rows` gives each sentence's picture, by default the one in its row.

        `answers` is `answer_vectors()`, for a variant whose detector consults the corrector.
        """
        judged = JudgedWords(sentences, self.judges(sentences.ids), rows)
        distances = self.distance(self.match(judged, pictures))  # (7), (10)
        return judged.in_sentences(distances.squeeze(-1).float())

    def suspicions(self, logits: Tensor) -> Tensor:
        """log T*. Exactly one word is taken to be wrong, and (11) names the highest."""
        return logits.log_softmax(dim=1)

    # Correction.

    def questions(self, rebuilt: Tensor) -> Tensor:
        return torch.tanh(self.question(rebuilt))  # (12)

    def answer_vectors(self) -> Tensor:
        """W_i, which is too costly to work out for each batch. Like words start out alike."""
        meanings: Tensor = self.answers_from_lexicon(self.word_vectors[self.known.ids])
        return self.answers.weight + 0.1 * meanings

    def answer_logits(
        self, questions: Tensor, pictures: EncodedPictures, owners: Tensor, answers: Tensor
    ) -> Tensor:
        return linear(questions + pictures.answer[owners], answers, self.answers.bias)  # (15)

    def correct(
        self, questions: Tensor, pictures: EncodedPictures, owners: Tensor, answers: Tensor
    ) -> Tensor:
        """The log probability of each known word being the right one, given u_q of (13).

        `owners` gives each question's row of `pictures`.
        """
        return self.answer_logits(questions, pictures, owners, answers).log_softmax(dim=1)
