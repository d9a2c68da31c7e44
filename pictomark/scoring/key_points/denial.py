"""The words that a sentence says aren't so: "no horses", "nobody is riding"."""

from collections.abc import Sequence

from pictomark.scoring.word_lists import FUNCTION_WORDS

_OF_THINGS = frozenset({"no", "without", "neither", "nor"})
_OF_CLAUSES = frozenset({"not", "never", "nobody", "cannot"}) | {
    f"{verb}n't" for verb in ("is", "are", "was", "were", "do", "does", "did", "ca", "has", "have")
}
DENIALS = _OF_THINGS | _OF_CLAUSES
_WITHIN_THINGS = frozenset({"a", "an", "any", "or", "one"})
_WITHIN_CLAUSES = _WITHIN_THINGS | {"the", "is", "are", "was", "be", "his", "her", "their"}
MOST_DENIED = 3


def denied_places(words: Sequence[str]) -> set[int]:
    """A denial reaches the next few words, and stops at a preposition, pronoun or conjunction."""
    denied: set[int] = set()
    if DENIALS.isdisjoint(words):
        return denied
    for start, denial in enumerate(words):
        if denial not in DENIALS:
            continue
        of_things, reached = denial in _OF_THINGS, 0
        for place, word in enumerate(words[start + 1 :], start + 1):
            # The verb in "a boy with no shirt jumps" isn't denied.
            if reached == MOST_DENIED or (
                of_things and reached and words[place - 1] != "or" and word.endswith(("ing", "s"))
            ):
                break
            if word not in FUNCTION_WORDS:
                denied.add(place)
                reached += 1
            elif word not in (_WITHIN_THINGS if of_things else _WITHIN_CLAUSES) or (
                reached and word in ("is", "are", "was")
            ):
                break
    return denied


def undenied(words: Sequence[str]) -> list[str]:
    denied = denied_places(words)
    return [word for at, word in enumerate(words) if at not in denied]
