"""Reports on charts, tables, maps and diagrams, which show their topic by their terms."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pictomark.scoring.tasks.terms import year_in

# Added to each share's divisor, so that a few terms can't make a large share.
FEW_TERMS, FEW_NUMBERS = 3, 3
YEAR_WEIGHT = 1.5


class ChartSignals(NamedTuple):
    """All but the first are square roots of shares."""

    likeness: float  # The first reader's raw score.
    explained: float  # Of the response's words, those that the prompt has.
    words_used: float  # Of the prompt's words, those that the response has.
    numbers_used: float


class ChartTerms:
    """Those printed on a chart, and those of its question."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.terms = frozenset(terms)
        self._numbers = {
            term: YEAR_WEIGHT if year_in(term) else 1 for term in self.terms if term.isdecimal()
        }
        self._words = self.terms - self._numbers.keys()

    def signals(self, sentences: Sequence[Sequence[str]], likeness: float) -> ChartSignals:
        """From each sentence's terms. A term counts for a little more each time that it comes."""
        counts = Counter(term for terms in sentences for term in terms)
        weights = {term: 1 + math.log(n) for term, n in counts.items() if not term.isdecimal()}
        shared = [weight for term, weight in weights.items() if term in self._words]
        numbers = sum([self._numbers.get(term, 0) for term in counts])
        return ChartSignals(
            likeness,
            math.sqrt(sum(shared) / (sum(weights.values()) + FEW_TERMS)),
            math.sqrt(len(shared) / (len(self._words) + FEW_TERMS)),
            math.sqrt(numbers / (sum(self._numbers.values()) + FEW_NUMBERS)),
        )
