"""Learners' mistakes that contradict nothing: of grammar, spelling and choice of word."""

import random

from pictomark.encoders.lexicon import RESERVED, UNKNOWN, Lexicon
from pictomark.encoders.text import MAX_SENTENCE_WORDS
from pictomark.encoders.training.english import WeightedWords
from pictomark.vtc.known_words import KnownWords

KINDS = WeightedWords({
    "form": 22, "spelling": 16, "synonym": 26, "unknown": 8, "missing": 10, "other": 8, "extra": 6,
    "order": 4,
})  # fmt: skip
LITTLE_WORDS = "the a is are to in on at with for of by his her"


class Slips:
    def __init__(self, known: KnownWords, lexicon: Lexicon, rng: random.Random) -> None:
        ids = known.ids.tolist()

        def by_id(table: list[list[int]]) -> dict[int, list[int]]:
            return {
                own: [ids[each] for each in row if each >= len(RESERVED) and ids[each] != own]
                for own, row in zip(ids, table, strict=True)
            }

        self._others = {
            "form": by_id(known.forms[:, :4].tolist()),
            "spelling": by_id(known.lookalikes.tolist()),
            "synonym": by_id(known.synonyms.tolist()),
        }
        self._telling, self._rng = known.telling.tolist(), rng
        self._little = [lexicon.index.get(word, UNKNOWN) for word in LITTLE_WORDS.split()]

    def make_one(self, sentence: list[tuple[int, int, bool]]) -> None:
        """Each word is (written, meant, whether it is wrong). Wrong words are left as they are."""
        rng, kind = self._rng, KINDS.draw(self._rng)
        little = kind in ("missing", "other")
        places = [
            at
            for at, (written, _, wrong) in enumerate(sentence)
            if not wrong and self._telling[written] != little
        ]
        if not places:
            return
        at, filler = rng.choice(places), rng.choice(self._little)
        written, meant, _ = sentence[at]
        if kind in self._others:
            sentence[at] = rng.choice(self._others[kind].get(written) or [written]), meant, False
        elif kind in ("unknown", "other"):
            sentence[at] = filler if little else UNKNOWN, meant, False
        elif kind == "missing" and len(sentence) > 1:
            del sentence[at]
        elif kind == "extra" and len(sentence) < MAX_SENTENCE_WORDS:
            sentence.insert(at + rng.randrange(2), (filler, filler, False))
        elif kind == "order":
            sentence[at : at + 2] = sentence[at : at + 2][::-1]
