"""Responses that deny what the picture plainly shows."""

import re
from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from pictomark.encoders.text import Sentence
from pictomark.scoring.framing import quoted_spans
from pictomark.scoring.inflections import stems
from pictomark.scoring.results import Advisory
from pictomark.scoring.word_lists import FUNCTION_WORDS, specific_words
from pictomark.vtc.learners import LearnerVtc
from pictomark.vtc.model import VtcNetwork

DENIES_PICTURE = Advisory("denies_picture", "The response denies something that the picture shows.")
# A picture plainly shows the few words that it supports best, with common words favoured.
PLAINLY_SHOWN, FREQUENCY_WEIGHT = 10, 0.6

_NEGATIONS = frozenset(
    {"no", "not", "nobody", "none", "cannot", "isn't", "aren't", "don't", "can't"}
)
# Only the present tense: what wasn't so earlier in a story may be so in the picture.
_DENIAL = re.compile(
    r"""\b(?:
      (?:there\ (?:is|are|'s)|see|shows?|(?:picture|photo|image)\ has)\ (?:no|not(?:\ an?y?)?)
    | there\ (?:isn't|aren't)(?:\ an?y?)? | (?:not|cannot|don't|can't)\ see\ (?:an?y?|the)
    | (?:it|this|that)\ (?:(?:is|'s)\ not|isn't)\ an? | (?:^|(?<=and\ ))no(?!\ one\b)
    )\ (?P<thing>\w+(?:\ \w+){0,2})
    | \b(?:(?:nobody|no\ one)(?:\ is|\ 's)? | (?:is|are|'s|'re)\ not | isn't | aren't)
      \ (?P<deed>\w+ing)\b(?!\ (?:an?|the|his|her|their|any)\b)
    | \b(?:nobody|no\ one)\ (?P<habit>\w+)""",
    re.VERBOSE,
)


def denied_words(text: str, sentences: Sequence[Sentence]) -> list[str]:
    """What a response also affirms is denied only of one place or person, as it may well be."""
    denying = [each for each in sentences if not _NEGATIONS.isdisjoint(each.words)]
    if not denying:
        return []
    quoted, denied = quoted_spans(text), []
    for sentence in denying:
        if not any(start < sentence.end and sentence.start < end for start, end in quoted):
            for found in _DENIAL.finditer(" ".join(sentence.words)):
                denied += specific_words(_head(found[found.lastindex or 0].split()))
    words = [word for sentence in sentences for word in sentence.words]
    affirmed = {
        stem for word, count in (Counter(words) - Counter(denied)).items() for stem in stems(word)
    }
    return [word for word in denied if affirmed.isdisjoint(stems(word))]


def _head(words: Sequence[str]) -> Sequence[str]:
    """A lone noun or verb. "No white horses" and "no other horses" leave room for horses."""
    if (
        len(words) > 1
        and words[1] not in FUNCTION_WORDS
        and words[1] not in ("visible", "anywhere")
    ):
        return ()
    return words[:1]


class Denials:
    def __init__(self, network: VtcNetwork | None, pictures: Tensor) -> None:
        self._network, self._pictures = network, pictures
        self._shown: dict[int, frozenset[str]] = {}

    def deny_picture(self, text: str, sentences: Sequence[Sentence], row: int) -> bool:
        if not isinstance(self._network, LearnerVtc):  # The paper's variants have no such evidence.
            return False
        if not (denied := denied_words(text, sentences)):
            return False
        if row not in self._shown:
            self._shown[row] = _plainly_shown(self._network, self._pictures[row])
        meant = self._network.lexicon.respelt(denied)
        return any(not self._shown[row].isdisjoint(stems(word)) for word in meant)


@torch.no_grad()
def _plainly_shown(network: LearnerVtc, views: Tensor) -> frozenset[str]:
    known, ids = network.known, network.known.ids.long()
    support = network.encode_pictures(views[None]).support[0] + FREQUENCY_WEIGHT * known.log_shares
    best = support.masked_fill(~known.telling[ids], -torch.inf).topk(min(PLAINLY_SHOWN, len(ids)))
    words = [network.lexicon.words[each] for each in ids[best.indices].tolist()]
    return frozenset().union(*map(stems, words))
