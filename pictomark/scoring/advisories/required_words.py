"""Words that a question tells the learner to use."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import OSA

from pictomark.encoders.text import join_words, words_of
from pictomark.scoring.inflections import stems
from pictomark.scoring.results import Advisory

MOST_WORDS_IN_ITEM, MOST_ITEMS = 4, 20
SHORTEST_WITH_A_SLIP, SHORTEST_WITH_TWO_SLIPS = 4, 7
_WORDS = r"(?:key\ ?)?(?:words?|phrases?|verbs?|nouns?|expressions?|vocabulary|terms)"
_CUE = re.compile(
    rf"""\b(?:
      (?:us(?:e|es|ing)|includ(?:e|es|ing)|contain(?:s|ing)?|with|incorporat(?:e|ing))
      (?:\ (?:all|both|each|of|the|these|this|those|following|given
        |two|three|four|five|six|\d)){{0,5}}
      \ {_WORDS}(?:\ ?(?:or|and|/)\ ?{_WORDS})?
    | (?:required|compulsory|given|target)\ {_WORDS}(?=\ ?:) | (?:key\ ?)?words(?=\ ?:)(?<!\ words)
    | key\ words(?=\ ?:) | {_WORDS}\ (?:to\ (?:use|include)|(?:that\ )?you\ must\ (?:use|include))
    | (?:following|these)(?:\ \w+)?\ {_WORDS}\ must\ (?:be\ (?:used|included)|appear)
    | (?:use|using|include)(?:\ both)?(?:\ the\ following)?(?=\ ?:|\ ["'\u201c\u2018])
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
# Before the cue, in its sentence: the words are forbidden, or only offered.
_NOT_REQUIRED = re.compile(
    r"\b(?:not|never|without|avoid|may|can|could|might|if|help\w*|useful|optional|suggested)\b"
    r"|n['\u2019]t\b",
    re.IGNORECASE,
)
_OFFERED = re.compile(r"\b(?:to help|if you|as a guide)\b", re.IGNORECASE)
_POINTER = re.compile(r"[^:.\n]{0,60}:|\s*(?:below|given|provided|in the box)[^:.\n]{0,40}[.\n]")
_LIST = re.compile(r"\s*((?:[^.!?\n]|\n(?=\s*[-*\u2022]))*)")
_LIST_END = re.compile(
    r"\s(?:in (?:your|a|one|any|the same)|to (?:describe|write|make|tell|say)|and (?:write|describe"
    r"|make|tell|say)|at least|somewhere)\s|,\s*(?:write|describe|make|tell|say) (?=\w+ \w)",
    re.IGNORECASE,
)
_QUOTED_ITEM = re.compile(
    r"""(?<!\w)["'\u201c\u2018](\w[^"\u201c\u201d]{0,40}?)["'\u201d\u2019](?!\w)"""
)
_SEPARATOR = re.compile(r"[/,;|&+\n\u2022\u00b7]|\s(?:and|[-\u2013\u2014])\s", re.IGNORECASE)
_SLASHED = re.compile(
    r"(?:^|[.:\n(\[])\s{0,9}+(\w[\w' ]{0,30}(?:/[\w' ]{1,30}){1,9})(?:[)\].\n]|$)"
)
# "Use the following: past tense, linking words" names kinds of word.
_GRAMMAR_TERMS = frozenset(
    {"tense", "tenses", "words", "verbs", "adjectives", "sentences", "voice"}
)
_PADDING = frozenset({"and", "a", "an", "the"})


@lru_cache(1_024)
def required_words(question: str) -> tuple[str, ...]:
    """Each word or phrase that a response must hold, in lower case and in the question's order."""
    found: list[str] = []
    slashed = _slashed(question)
    for cue in _CUE.finditer(question):
        before = re.split(r"[.!?\n]", question[max(cue.start() - 80, 0) : cue.start()])[-1]
        after = question[cue.end() : cue.end() + 600]
        if not (_NOT_REQUIRED.search(before) or _OFFERED.search(after.partition(".")[0])):
            found += _listed_in(after) or slashed
    return tuple(dict.fromkeys(found))[:MOST_ITEMS]


def _listed_in(after: str) -> list[str]:
    pointer = _POINTER.match(after)
    listing = _LIST.match(after, pointer.end() if pointer else 0)
    assert listing
    listed = _LIST_END.split(listing[1])[0]
    quoted = _QUOTED_ITEM.findall(listed)
    items = _items(quoted or _SEPARATOR.split(listed))
    if re.search(r"\bor\b", _QUOTED_ITEM.sub("", listed)):
        return []  # A choice.
    if (pointer and pointer[0].endswith(":")) or quoted:
        return items
    # With nothing to mark a list, "use the words you know" must not become one.
    return items if len(items) > 1 and (pointer or all(" " not in item for item in items)) else []


def _slashed(question: str) -> list[str]:
    """Words such as "man / while" that stand apart, before or after the instruction."""
    found = _SLASHED.search(question)
    return _items(found[1].split("/")) if found else []


def _items(parts: Sequence[str]) -> list[str]:
    items = [
        words for part in parts if (words := words_of(re.sub(r"\((?:n|v|adj|adv)\)", "", part)))
    ]
    if any(len(item) > MOST_WORDS_IN_ITEM or item[0].isdigit() for item in items):
        return []
    if any(len(item) > 1 and item[-1] in _GRAMMAR_TERMS for item in items):
        return []
    return list(map(join_words, items))


def missing_words(
    required: Sequence[str], meant: Sequence[str], unusual: Sequence[str]
) -> Advisory | None:
    """`unusual` has the response's words, as written, that may be misspellings."""
    used = {stem for word in meant for stem in stems(word)}

    def is_used(word: str) -> bool:
        slips = (len(word) >= SHORTEST_WITH_A_SLIP) + (len(word) >= SHORTEST_WITH_TWO_SLIPS)
        return not used.isdisjoint(stems(word)) or any(
            OSA.distance(word, written) <= slips for written in unusual
        )

    missing = [
        f"\u201c{item}\u201d"
        for item in required
        if not all(is_used(word) or (word in _PADDING and " " in item) for word in words_of(item))
    ]
    if not missing:
        return None
    return Advisory("missing_words", f"The question asks for {', '.join(missing)}, not used here.")


def only_repeats(required: Sequence[str], words: Sequence[str]) -> bool:
    """The words as they were given. "The dog runs" makes a sentence of "dog / run"."""
    return _PADDING.union(*map(words_of, required)).issuperset(words)
