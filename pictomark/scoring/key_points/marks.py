"""From the points covered to a share of the whole mark. It needs no model."""

from collections.abc import Collection

WRONG_WORD_COST, MOST_FOR_WRONG_WORDS = 0.1, 0.3
REPETITION_COST = 0.2  # Wrong words are flagged less in a longer text, so repeating would pay.
MOST_WHEN_GAMED = 0.4
GAMING_CODES = frozenset(
    {"keyword_list", "repeated_text", "generic_template", "copied_question", "partly_off_topic"}
)


def mark_share(earned: float, wrong_words: int, advisory_codes: Collection[str]) -> float:
    """From 0 to 1. `earned` is a `Coverage`'s."""
    cost = min(WRONG_WORD_COST * wrong_words, MOST_FOR_WRONG_WORDS)
    share = max(0.0, earned - cost - REPETITION_COST * ("repeated_text" in advisory_codes))
    return share if GAMING_CODES.isdisjoint(advisory_codes) else min(share, MOST_WHEN_GAMED)
