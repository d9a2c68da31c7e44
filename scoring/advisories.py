"""Reasons why a response can't be judged against its picture."""

from collections.abc import Sequence

from encoders.lexicon import UNKNOWN
from scoring.results import Advisory

BLANK = Advisory("blank", "The response has no words.")
NOT_ENGLISH = Advisory("not_english", "Fewer than a third of the words can be read as English.")


def why_unscorable(sentences: Sequence[Sequence[int]]) -> Advisory | None:
    if not sentences:
        return BLANK
    words = sum(map(len, sentences))
    readable = words - sum(ids.count(UNKNOWN) for ids in sentences)
    return NOT_ENGLISH if 3 * readable < words else None
