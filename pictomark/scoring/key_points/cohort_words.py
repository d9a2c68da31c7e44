"""What a picture's cohort says of its key points: which matter, and which are lacking."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pictomark.calibration.cohort import PictureCohort
from pictomark.calibration.decisions import logistic, logit
from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.text import Sentence
from pictomark.scoring.cohort_support import terms_in
from pictomark.scoring.key_points.denial import undenied
from pictomark.scoring.key_points.shown_words import Shown
from pictomark.scoring.key_points.vocabulary import Vocabulary, WordKind
from pictomark.scoring.key_points.word_lists import VAGUE
from pictomark.scoring.word_lists import FUNCTION_WORDS

FEWEST_REFERENCES = 8  # That fewer have left a thing out says little about it.
PICTURE_VOTES = 2  # What the picture itself shows counts for as much as this many responses.
LEAST_SHARE = 0.1  # To be a main point, or a point that the picture wasn't seen to show.
MOST_SHARE = 0.99
BRIEF_WORDS = 14
_NOUN_ENDINGS = ("ion", "ions", "ment", "ments")


def affirmed_words(sentences: Sequence[Sentence], lexicon: Lexicon) -> frozenset[int]:
    """By their ids. Names and other words that the lexicon lacks are left out."""
    said = [word for each in sentences for word in undenied(each.words)]
    meant = set(lexicon.respelt(said)) - FUNCTION_WORDS
    return frozenset([lexicon.index[word] for word in meant if word in lexicon.index])


class CohortWords:
    def __init__(self, cohort: PictureCohort, lexicon: Lexicon, vocabulary: Vocabulary) -> None:
        self._lexicon, self._vocabulary = lexicon, vocabulary
        self._size, self._terms = len(cohort.references), frozenset(cohort.terms.tolist())
        self.is_brief = cohort.usual_words <= BRIEF_WORDS
        self._users: Counter[str] = Counter()
        self._names: dict[str, str] = {}
        for number, users in sorted(cohort.word_users.items(), key=lambda each: -each[1]):
            word = lexicon.words[number]
            # In a lone sentence, a vague verb such as "showing" can be the whole action.
            if word not in VAGUE or (self.is_brief and self._is_deed(word)):
                self._users[stem := vocabulary.stem(word)] += users
                self._names.setdefault(stem, word)

    def reweighed(self, shown: Sequence[Shown]) -> list[Shown]:
        """The likeliest first, and each under the name that most candidates give it."""
        found = list(map(self._counted, [*shown, *self._unseen(shown)]))
        return sorted(found, key=lambda each: -each.odds)

    def pruned(self, shown: Sequence[Shown]) -> list[Shown]:
        """For one of several pictures. A word may be meant for another, so none is raised."""
        found = [
            replace(each, kind=counted.kind, sure=counted.sure, odds=min(each.odds, counted.odds))
            for each, counted in zip(shown, map(self._counted, shown), strict=True)
        ]
        return sorted(found, key=lambda each: -each.odds)

    def ignores(self, words: Iterable[str]) -> bool:
        """Whether no response has any of these words, as none has a misread label."""
        terms = terms_in(words, self._lexicon)
        return bool(terms) and self._terms.isdisjoint(terms)

    def _counted(self, shown: Shown) -> Shown:
        used = [stem for stem in shown.stems if stem in self._users]
        used.sort(key=lambda stem: (-self._users[stem], stem))
        users = sum(map(self._users.__getitem__, used))
        share = (users + PICTURE_VOTES * logistic(shown.odds)) / (self._size + PICTURE_VOTES)
        names = [*map(self._names.__getitem__, used), shown.name, *shown.also]
        kind, is_named = shown.kind, users >= LEAST_SHARE * self._size
        if kind is WordKind.ACTION:
            names.sort(key=lambda name: not name.endswith("ing"))
        elif not is_named:
            kind = WordKind.DETAIL
        name, *also = dict.fromkeys(names)
        odds = logit(min(share, MOST_SHARE))
        return Shown(name, shown.stem, kind, odds, also, shown.stems, sure=is_named)

    def _unseen(self, shown: Sequence[Shown]) -> Iterator[Shown]:
        vocabulary = self._vocabulary
        taken = set[str]().union(*(each.stems for each in shown))
        for stem, users in self._users.most_common():
            if stem not in taken and users >= LEAST_SHARE * self._size:
                stems = {stem, *vocabulary.synonyms(stem)} - taken
                taken |= stems
                word = self._names[stem]
                yield Shown(word, stem, self._kind(word, stem), -math.inf, [], stems)

    def _kind(self, word: str, stem: str) -> WordKind:
        if listed := self._vocabulary.kinds.get(word):
            return listed
        if stem in self._vocabulary.verbs and not word.endswith(_NOUN_ENDINGS):
            return WordKind.ACTION
        return WordKind.DETAIL if word.endswith("ly") else WordKind.THING

    def _is_deed(self, word: str) -> bool:
        is_verb = self._vocabulary.stem(word) in self._vocabulary.verbs
        return is_verb and word.endswith("ing") and word not in ("doing", "happening")
