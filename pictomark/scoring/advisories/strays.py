"""Responses in which a large part is about something else."""

from collections.abc import Mapping, Set

from pictomark.scoring.results import Advisory
from pictomark.scoring.text_batch import Passage, TextBatch

PARTLY_OFF_TOPIC = Advisory(
    "partly_off_topic", "A large part of the response isn't about the picture."
)
# Each kind of part counts from this many words, and this share of the response.
PROSE, MANY_WEAK, ALL_BUT_ONE = (8, 0.3), (45, 0.4), (15, 0.5)
# True details score low without their context, so a part must be this far, in log odds, below the
# off_topic threshold.
MARGIN = 1.2


class Strays:
    def __init__(
        self, batch: TextBatch, passage: Passage, scores: Mapping[int, float], passing: float
    ) -> None:
        """`scores` holds each sentence's own, by number. One below `passing` is weak."""
        self._batch, self._scores = batch, scores
        self._core = batch.without_asides(passage)
        self._weak = tuple([number for number in self._core if scores[number] < passing])

    def hold_prose(self, prose: Set[int]) -> bool:
        """Whether much of the response describes no scene at all."""
        return self._counts(tuple(filter(prose.__contains__, self._weak)), *PROSE)

    def part_to_read(self) -> Passage:
        """What may describe another picture, and must be read on its own to tell."""
        if self._counts(self._weak, *MANY_WEAK):
            return self._weak
        if not self._counts(self._weak, *ALL_BUT_ONE):
            return ()
        best = max(self._core, key=self._scores.__getitem__)
        return tuple([number for number in self._core if number != best])

    def _counts(self, part: Passage, words: int, share: float) -> bool:
        return self._batch.length(part) >= max(words, share * self._batch.length(self._core))
