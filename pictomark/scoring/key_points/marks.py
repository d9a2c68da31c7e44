"""From the points covered to a share of the whole mark. It needs no model."""

from collections.abc import Collection

WRONG_WORD_COST, MOST_FOR_WRONG_WORDS = 0.1, 0.3
REPETITION_COST = 0.2  # Wrong words are flagged less in a longer text, so repeating would pay.
MOST_WHEN_GAMED = 0.4
# An examiner who finds a response on topic has overruled these. A list is still a list.
OVERRULED_CODES = frozenset({"partly_off_topic", "denies_picture", "about_the_writer"})
GAMING_CODES = OVERRULED_CODES | {
    "keyword_list", "repeated_text", "generic_template", "copied_question", "word_salad",
    "addresses_examiner",
}  # fmt: skip


def mark_share(
    earned: float, wrong_words: int, advisory_codes: Collection[str], *, fits: bool = True
) -> float:
    """From 0 to 1. `earned` is a `Coverage`'s, and `fits` is False if it looks off topic."""
    cost = min(WRONG_WORD_COST * wrong_words, MOST_FOR_WRONG_WORDS)
    share = max(0.0, earned - cost - REPETITION_COST * ("repeated_text" in advisory_codes))
    honest = fits and GAMING_CODES.isdisjoint(advisory_codes)
    return share if honest else min(share, MOST_WHEN_GAMED)
