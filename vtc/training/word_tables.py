"""Choosing the known words, and working out their relations."""

from collections import Counter

import numpy as np
import torch
from jellyfish import metaphone
from lemminflect import getAllInflections, getAllLemmas
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist
from torch import Tensor

from pictomark.encoders.lexicon import RESERVED, UNKNOWN, Lexicon
from pictomark.encoders.training.english import common_words, is_content, tags_of
from pictomark.vtc.known_words import MOST_RELATED, SHAPES, KnownWords
from pictomark.vtc.training.contrasts import NUMBERS, SAYS_NOTHING
from pictomark.vtc.training.synonyms import synonym_pairs

COMMON_WORDS = 15_000
_SHAPE_OF = {
    **dict.fromkeys(("NN", "VB", "JJ"), "base"), "NNS": "-s", "VBZ": "-s", "VBG": "-ing",
    "VBD": "past", "VBN": "participle", "JJR": "-er", "JJS": "-est",
}  # fmt: skip
_KIND_OF = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ"}


def fill_known_words(known: KnownWords, lexicon: Lexicon, counts: Counter[int]) -> None:
    """`counts` are of lexicon ids in the training text."""
    reserved = len(RESERVED)
    ranked = sorted(range(reserved, len(lexicon.words)), key=lambda each: -counts[each])
    ids = [*range(reserved), *ranked][: len(known)]
    words = [lexicon.words[each] for each in ids]
    numbers = {word: number for number, word in enumerate(words)}
    known.ids.copy_(torch.tensor(ids))
    known.numbers[known.ids] = torch.arange(len(ids), dtype=torch.int32)
    known.telling[reserved:] = torch.tensor(list(map(_is_telling, lexicon.words[reserved:])))
    known.rare.copy_(rare_words(known, lexicon))
    shares = torch.tensor([counts[each] + 1.0 for each in ids])
    shares[reserved - 1] += sum(counts[each] for each in ranked[len(ids) - reserved :])
    known.log_shares.copy_((shares / shares.sum()).log())
    forms = [[numbers.get(form, 0) for form in _forms(word)] for word in words[reserved:]]
    known.forms[reserved:] = torch.tensor(forms)
    known.lookalikes.copy_(_table(_lookalikes(words)))
    synonyms: list[set[int]] = [set() for _ in words]
    for word, other in synonym_pairs():
        if word in numbers and other in numbers:
            synonyms[numbers[word]].add(numbers[other])
    known.synonyms.copy_(_table(list(map(sorted, synonyms))))


def rare_words(known: KnownWords, lexicon: Lexicon) -> Tensor:
    common = set(common_words()[:COMMON_WORDS])
    return (known.numbers == UNKNOWN) & torch.tensor([word not in common for word in lexicon.words])


def _table(rows: list[list[int]]) -> Tensor:
    """Numbers rise as words get rarer, so the most frequent are kept."""
    return torch.tensor([[*row, *[0] * MOST_RELATED][:MOST_RELATED] for row in rows])


def _is_telling(word: str) -> bool:
    if word in SAYS_NOTHING or len(word) < 2 or not word.isalpha():
        return False
    kinds = getAllLemmas(word).keys() & _KIND_OF.values()
    return word in NUMBERS or bool(kinds) or is_content(word, tags_of((word,))[0])


def _forms(word: str) -> list[str]:
    """Through the word's usual part of speech where that has the shape, else through another."""
    [tag], lemmas = tags_of((word,)), getAllLemmas(word)
    usual = _KIND_OF.get(tag[:2])
    forms: dict[str, str] = {}
    for kind in sorted(_KIND_OF.values(), key=lambda kind: kind != usual):
        for lemma in lemmas.get(kind, ())[:1]:
            inflections = getAllInflections(lemma, kind)
            if "VBD" in inflections:
                inflections = {"VBN": inflections["VBD"], **inflections}
            for its_tag, spellings in inflections.items():
                shape = _SHAPE_OF.get(its_tag, "")
                # Nouns are listed as their own rare plurals too: "food", besides "foods".
                if word == spellings[0] and (kind != "NOUN" or usual == "NOUN"):
                    forms[shape] = word
                forms.setdefault(shape, spellings[0])
    if word not in forms.values() or tag == "NNS":
        forms[_SHAPE_OF.get(tag, "base")] = word
    return [forms.get(shape, "") for shape in SHAPES]


def _lookalikes(words: list[str]) -> list[list[int]]:
    """One slip of the hand away, or two if they sound the same."""
    slips = cdist(words, words, scorer=OSA.distance, score_cutoff=2, dtype=np.int8)
    sounds = np.unique(list(map(metaphone, words)), return_inverse=True)[1]
    long = np.array([len(word) > 3 for word in words])
    alike = (slips == 1) | ((slips == 2) & (sounds[:, None] == sounds) & (long[:, None] | long))
    return [np.flatnonzero(row).tolist() for row in alike]
