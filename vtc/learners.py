"""Our variant of the VTC network, for learners' sentences, which may have no wrong word or several.

Each word gets log odds of its own, from the paper's D and the clues in `evidence.py`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from pictomark.encoders.dense import Dense
from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.network import load_network
from pictomark.vtc.context import Fragments
from pictomark.vtc.encoded import EncodedPictures, EncodedSentences, JudgedWords
from pictomark.vtc.evidence import Evidence, GuessSummary, inference_bias
from pictomark.vtc.model import VtcNetwork
from pictomark.vtc.variants import VtcSettings

CPU_BLANKS, GPU_BLANKS = 256, 16_384  # Guessed at once.


@dataclass(frozen=True)
class PictureEvidence(EncodedPictures):
    views: Tensor  # The whole and its regions, in the words' space.
    support: Tensor  # For each known word.


class InteractingFragments(Fragments):
    """What fits a blank depends on both sides at once, which the sum in (6) can't tell."""

    def __init__(self, settings: VtcSettings) -> None:
        super().__init__(settings)
        size = settings.size
        self.interplay = nn.Sequential(Dense(2 * size, 2 * size), nn.GLU(), Dense(size, size))

    def rebuild(self, states: Tensor) -> Tensor:
        rebuilt: Tensor = super().rebuild(states) + self.interplay(states)
        return rebuilt


class LearnerVtc(VtcNetwork):
    fragments_type = InteractingFragments
    saved_as: ClassVar[Mapping[str, str]] = {
        "evidence.support_weight": "evidence.trust",
        "evidence.logit_alone": "evidence.first_verdict",
        "evidence.logit_in_sentence": "evidence.second_verdict",
    }
    basis: Tensor

    def __init__(self, lexicon: Lexicon, settings: VtcSettings) -> None:
        super().__init__(lexicon, settings)
        self.register_buffer("basis", lexicon.basis, persistent=False)
        self.evidence = Evidence(len(self.known), len(lexicon.basis), settings.size)

    def encode_pictures(self, views: Tensor) -> PictureEvidence:
        paper = super().encode_pictures(views)
        as_words = normalize(self.centred(views) @ self.basis.T, dim=-1)
        return PictureEvidence(
            paper.visual, paper.answer, as_words, self.evidence.support(as_words)
        )

    def judges(self, ids: Tensor) -> Tensor:
        """Only the words that can tell something about a picture."""
        return self.known.telling[ids]

    def detect(
        self,
        sentences: EncodedSentences,
        pictures: EncodedPictures,
        answers: Tensor,
        rows: Tensor | None = None,
    ) -> Tensor:
        return self.detect_and_guess(sentences, pictures, answers, rows)[0]

    def detect_and_guess(
        self,
        sentences: EncodedSentences,
        pictures: EncodedPictures,
        answers: Tensor,
        rows: Tensor | None = None,
    ) -> tuple[Tensor, Tensor | None]:
        """Each word's log odds of being wrong.

        In training, also each known word's log probability in the place of each judged word.
        """
        assert isinstance(pictures, PictureEvidence)
        judged = JudgedWords(sentences, self.judges(sentences.ids), rows)
        match = self.match(judged, pictures)
        distances = self.distance(match).squeeze(-1).float()  # (10)
        numbers, has_picture = self.known.number(judged.ids), pictures.visual.any(dim=1)
        expected, guesses = self._fill_blanks(judged, numbers, pictures, answers)
        likenesses = self.evidence.likenesses(
            self.known, self.word_vectors, judged.ids, pictures.views, judged.owners
        )
        logits = self.evidence.weigh(
            distances,
            torch.cat([judged.words, judged.rebuilt, match], dim=-1),
            torch.cat([expected, likenesses], dim=-1),
            judged.judged,
            has_picture[judged.rows],
        )
        if not self.training:
            bias = inference_bias(likenesses, self.known, numbers)
            logits = logits + has_picture[judged.owners] * bias
        return judged.in_sentences(logits), guesses

    def suspicions(self, logits: Tensor) -> Tensor:
        """Log odds stand on their own, with no softmax over the sentence."""
        return logits

    def answer_logits(
        self, questions: Tensor, pictures: EncodedPictures, owners: Tensor, answers: Tensor
    ) -> Tensor:
        """(15), plus how much the picture shows of each word."""
        assert isinstance(pictures, PictureEvidence)
        logits = super().answer_logits(questions, pictures, owners, answers)
        weights = 1 + self.evidence.support_weight(questions)
        return logits.addcmul_(weights, pictures.support.index_select(0, owners))

    def _fill_blanks(
        self, judged: JudgedWords, numbers: Tensor, pictures: PictureEvidence, answers: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """Guess each word without seeing it, and compare the guesses with what is written.

        Only training needs all the guesses at once. A few at a time stay in the CPU's cache.
        """
        questions, owners = self.questions(judged.long_term), judged.owners
        size = CPU_BLANKS if owners.is_cpu else GPU_BLANKS
        if torch.is_grad_enabled():
            size = len(questions) + 1
        parts, guesses = [], None
        for some, its_numbers, its_owners in zip(
            *(each.split(size) for each in (questions, numbers, owners)), strict=True
        ):
            guesses = self.correct(some, pictures, its_owners, answers)
            parts.append(self.evidence.guess_summary(self.known, its_numbers, guesses))
        summary = GuessSummary._make(map(torch.cat, zip(*parts, strict=True)))
        clues = self.evidence.expectations(self.known, numbers, summary, pictures.support, owners)
        return clues, guesses if torch.is_grad_enabled() else None


def build_vtc(lexicon: Lexicon, settings: VtcSettings) -> VtcNetwork:
    """Ours or the paper's, as the settings say."""
    return (LearnerVtc if settings.weighs_evidence else VtcNetwork)(lexicon, settings)


def load_vtc(folder: Path, lexicon: Lexicon) -> VtcNetwork:
    return load_network(VtcNetwork, build_vtc, folder, lexicon)
