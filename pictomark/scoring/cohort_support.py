"""Comparing responses with what the other candidates said about their pictures."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from pictomark.calibration.arrays import Floats
from pictomark.calibration.cohort import Cohort, Support, Terms
from pictomark.calibration.marker import hashed
from pictomark.encoders.lexicon import Lexicon
from pictomark.scoring.tasks.terms import term_of
from pictomark.scoring.text_batch import Passage, TextBatch

RAREST = 0.002  # No word counts as rarer than in this share of texts.
REMEMBERED_WORDS = 100_000


def cohort_support(
    cohort: Cohort,
    batch: TextBatch,
    passages: Sequence[Passage],
    pictures: Sequence[str],
    vectors: Floats,
) -> Support:
    """For each passage, with its picture's digest and its text vector."""
    terms = [terms_in(batch.words_of(passage), batch.lexicon) for passage in passages]
    return cohort.support(vectors, terms, cohort.numbers_of(pictures))


def terms_in(words: Iterable[str], lexicon: Lexicon) -> Terms:
    return dict([term for word in words for term in _terms_of(word, lexicon)])


@lru_cache(REMEMBERED_WORDS)
def _terms_of(written: str, lexicon: Lexicon) -> list[tuple[int, float]]:
    """By Zipf's law, a word's place in the lexicon tells how common it is."""
    return [
        (hashed(term) >> 1, max(2 / (lexicon.index.get(word, len(lexicon.words)) + 10), RAREST))
        for word in lexicon.respelt([written])
        if (term := term_of(word))
    ]
