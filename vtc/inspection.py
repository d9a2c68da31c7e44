"""Running the detector over many sentences, and the corrector on the words that it suspects."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from pictomark.encoders.batching import length_sorted_batches
from pictomark.encoders.dense import prepared
from pictomark.encoders.devices import token_budget
from pictomark.encoders.lexicon import PADDING, WordIds
from pictomark.vtc.encoded import EncodedPictures, EncodedSentences
from pictomark.vtc.learners import CPU_BLANKS
from pictomark.vtc.model import VtcNetwork
from pictomark.vtc.suggestions import MOST_SUGGESTIONS, suggest
from pictomark.vtc.wording import READ_AS

CORRECTED_AT_ONCE = 1_024  # Each brings a row of chances for every known word.


class Suspect(NamedTuple):
    place: int
    suspicion: float  # Uncalibrated log odds. Minus infinity for a word that is never suspected.
    rare: bool
    suggestions: list[str]


class Suspects(NamedTuple):
    """The words that were found in a batch, in order."""

    pairs: Tensor
    places: Tensor
    suspicions: Tensor
    rare: Tensor
    suggestions: Tensor  # Ids in the lexicon, and then zeros.


class Inspector:
    """`least` is the suspicion from which a word is reported, and `least_corrected` corrected."""

    @torch.no_grad()
    def __init__(self, model: VtcNetwork) -> None:
        self._model, lexicon = model, model.lexicon
        self._answers = prepared(model.answer_vectors(), CPU_BLANKS)
        # A respelt word is only our guess. Its id is negative, and it is never suspected.
        self._codes = WordIds(lexicon.index, lambda word: -lexicon.ids([word])[0])
        for written, meant in READ_AS.items():
            self._codes[written] = lexicon.ids([meant])[0] * (1 if written in lexicon.index else -1)

    def codes(self, words: Sequence[str]) -> list[int]:
        return list(map(self._codes.__getitem__, words))

    def suspects(
        self,
        sentences: Sequence[Sequence[str]],
        pictures: Sequence[Collection[int]],
        views: Tensor,
        least: float,
        least_corrected: float,
    ) -> dict[tuple[int, int], list[Suspect]]:
        """By (sentence, picture). `pictures` has, for each sentence, those it was written for."""
        found: dict[tuple[int, int], list[Suspect]] = {}
        words, asked = self._model.lexicon.words, [n for n, rows in enumerate(pictures) if rows]
        coded = [self.codes(sentences[number]) for number in asked]
        for members, codes in length_sorted_batches(coded, token_budget(views.device)):
            numbers = [asked[member] for member in members]
            pairs = [(at, row) for at, number in enumerate(numbers) for row in pictures[number]]
            batch = self.inspect(codes, torch.tensor(pairs), views, least, least_corrected)
            for pair, place, suspicion, rare, better in zip(
                *(c.tolist() for c in batch), strict=True
            ):
                at, row = pairs[pair]
                suspect = Suspect(place, suspicion, rare, [words[each] for each in better if each])
                found.setdefault((numbers[at], row), []).append(suspect)
        return found

    @torch.no_grad()
    def inspect(
        self, codes: Tensor, pairs: Tensor, views: Tensor, least: float, least_corrected: float
    ) -> Suspects:
        """`pairs` has rows of (sentence, picture), in order, with every sentence at least once."""
        model, codes, pairs = self._model, codes.to(views.device), pairs.to(views.device)
        ids = codes.abs()
        sentences = model.encode_sentences(ids, model.judges(ids))
        eligible = model.known.telling[ids] & (codes > 0)
        parts = []
        for start in range(0, len(pairs), len(ids)):
            rows, picture_rows = pairs[start : start + len(ids)].T
            present, owners = picture_rows.unique(return_inverse=True)
            paired = sentences if len(pairs) == len(ids) else sentences.rows(rows)
            pictures = model.encode_pictures(views[present])
            suspicion = model.suspicions(model.detect(paired, pictures, self._answers, owners))
            suspicion = suspicion.masked_fill(~eligible[rows], -torch.inf)
            pair, place = ((suspicion >= least) & (paired.ids != PADDING)).nonzero().T
            suspicion, rare = suspicion[pair, place], model.known.rare[paired.ids[pair, place]]
            better = pair.new_zeros(len(pair), MOST_SUGGESTIONS)
            corrected = (suspicion.isfinite() & (suspicion >= least_corrected)).nonzero()[:, 0]
            for some in corrected.split(CORRECTED_AT_ONCE) if len(corrected) else ():
                better[some] = self._suggestions(paired, pictures, owners, pair[some], place[some])
            parts.append((pair + start, place, suspicion, rare, better))
        return Suspects._make(torch.cat(column).cpu() for column in zip(*parts, strict=True))

    def _suggestions(
        self,
        sentences: EncodedSentences,
        pictures: EncodedPictures,
        owners: Tensor,
        rows: Tensor,
        places: Tensor,
    ) -> Tensor:
        model, known = self._model, self._model.known
        questions = model.questions(sentences.rebuilt[rows, places])
        chances = model.correct(questions, pictures, owners[rows], self._answers)
        written, around = (
            known.number(sentences.ids[rows, places]),
            known.number(sentences.ids[rows]),
        )
        return known.ids[suggest(known, chances, written, around)].long()
