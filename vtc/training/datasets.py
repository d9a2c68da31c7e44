"""Batches of sentences with fresh wrong words in every pass."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from pictomark.encoders.batching import length_sorted_batches, padded
from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.text import MAX_SENTENCE_WORDS
from pictomark.encoders.training.corpus import Corpus, Words
from pictomark.encoders.training.grammar import generated
from pictomark.vtc.known_words import KnownWords
from pictomark.vtc.training import sources
from pictomark.vtc.training.imagined import ImaginedPictures
from pictomark.vtc.training.slips import Slips
from pictomark.vtc.training.swaps import Example, Swapper, examples_of, stand_ins, swapped
from pictomark.vtc.training.synonyms import synonym_pairs
from pictomark.vtc.variants import SwapMethod
from pictomark.vtc.wording import plain_wording

EncodeTexts = Callable[[Sequence[Sequence[int]]], Tensor]
Sentence = list[tuple[int, int, bool]]  # Each word as written, as meant, and whether it is wrong.

TOKENS_PER_STEP = 2_048
SENTENCES_PER_PASS = 40_000
WRONG_WORDS = {0: 33, 1: 58, 2: 8, 3: 1}
FLUENT_SHARE = 0.35
SLIP_SHARE = 0.3
UNSEEN_SHARE = 0.04
BLIND_SHARE = 0.08


class Batch(NamedTuple):
    ids: Tensor
    true_ids: Tensor
    wrong: Tensor
    views: Tensor


class PaperDataset:
    """As in the paper: real captions, each with one wrong word of the same part of speech."""

    def __init__(self, corpus: Corpus, lexicon: Lexicon, seed: int) -> None:
        self._rng, self.lexicon, self.views = random.Random(seed), lexicon, corpus.views
        self._examples = examples_of(corpus.captions)
        self._swapper = Swapper(self._examples, self._rng)

    def word_counts(self) -> Counter[int]:
        return Counter(word for each in self._drawn(200_000) for word in self._ids(each.words))

    def batches(self, known: KnownWords) -> Iterator[Batch]:
        while True:
            examples = self._drawn(SENTENCES_PER_PASS)
            sentences = list(map(self._sentence, examples))
            written = [[word for word, _, _ in each] for each in sentences]
            batches = list(length_sorted_batches(written, TOKENS_PER_STEP))
            for places, ids in self._rng.sample(batches, len(batches)):
                true_ids, wrong = (
                    padded([[word[part] for word in sentences[place]] for place in places])
                    for part in (1, 2)
                )
                owners = torch.tensor([examples[place].picture for place in places])
                yield Batch(ids, true_ids, wrong.bool(), self._pictures(owners))

    def _drawn(self, count: int) -> list[Example]:
        return self._rng.sample(self._examples, min(count, len(self._examples)))

    def _sentence(self, example: Example) -> Sentence:
        return self._spelt_out(example.words, self._swapper.swap(example, SwapMethod.NATURAL))

    def _spelt_out(self, words: Words, wrong: dict[int, str]) -> Sentence:
        flags = [place in wrong for place in range(len(words))]
        return list(zip(self._ids(swapped(words, wrong)), self._ids(words), flags, strict=True))

    def _ids(self, words: Words) -> list[int]:
        return self.lexicon.ids(plain_wording(words))

    def _pictures(self, owners: Tensor) -> Tensor:
        return self.views[owners]


class LearnerDataset(PaperDataset):
    """Wider text, with none, one or several wrong words, some of them fluent, among mere slips."""

    def __init__(
        self,
        corpus: Corpus,
        lexicon: Lexicon,
        seed: int,
        encode_texts: EncodeTexts,
        shared_space: bool,
    ) -> None:
        """`encode_texts` is a trained first reader, whose space the pictures may share."""
        self._rng, self.lexicon, self.views = random.Random(seed), lexicon, corpus.views
        self._generator = torch.Generator().manual_seed(seed)
        self._sources, self.imagined = sources.for_learners(corpus, lexicon, self._rng)
        alike = stand_ins(self._sources["photos"][: len(corpus.captions)]) | synonym_pairs()
        self._swapper = Swapper(self._drawn(600_000), self._rng, alike)
        paired = encode_texts([lexicon.ids(each.words) for each in corpus.captions]).cpu()
        owners = torch.tensor([each.picture for each in corpus.captions])
        texts = encode_texts([lexicon.ids(words) for words in self.imagined]).cpu()
        self.imagination = ImaginedPictures(paired, owners, corpus.views, texts, shared_space)

    def batches(self, known: KnownWords) -> Iterator[Batch]:
        self._slips = Slips(known, self.lexicon, self._rng)
        return super().batches(known)

    def _drawn(self, count: int) -> list[Example]:
        count = min(count, 2 * sum(map(len, self._sources.values())))
        total = sum(sources.SHARES[name] for name in self._sources)
        return [
            example
            for name, examples in self._sources.items()
            for example in self._rng.choices(examples, k=count * sources.SHARES[name] // total)
        ]

    def _sentence(self, example: Example) -> Sentence:
        rng, words = self._rng, example.words
        [count] = rng.choices(list(WRONG_WORDS), list(WRONG_WORDS.values()))
        method = SwapMethod.FLUENT if rng.random() < FLUENT_SHARE else SwapMethod.NATURAL
        wrong = self._swapper.swap(example, method, count)
        if rng.random() < UNSEEN_SHARE:
            words = (words + generated("unseen", rng))[:MAX_SENTENCE_WORDS]
        sentence = self._spelt_out(words, wrong)
        while rng.random() < SLIP_SHARE:
            self._slips.make_one(sentence)
        return sentence

    def _pictures(self, owners: Tensor) -> Tensor:
        imagined = owners >= len(self.views)
        views = self.views[owners.masked_fill(imagined, 0)]
        rows = owners[imagined] - len(self.views)
        views[imagined] = self.imagination.draw(rows, self._generator)
        # Some have no picture, so that the network can also be measured on text alone.
        views[torch.rand(len(views), generator=self._generator) < BLIND_SHARE] = 0
        return views
