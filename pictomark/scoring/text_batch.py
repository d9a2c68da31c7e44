"""Many texts, cut into sentences, with each distinct sentence listed once."""

from collections.abc import Iterable

from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.text import Sentence, split_sentences
from pictomark.scoring.word_lists import is_aside, specific_words

Passage = tuple[int, ...]  # Distinct sentences by number, in reading order.

# Asides that name more things than this, and more than the rest does, are the essay itself.
ASIDE_SPECIFICS = 4


class TextBatch:
    def __init__(self, texts: Iterable[str], lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.sentences: dict[str, list[Sentence]] = {
            text: split_sentences(text) for text in dict.fromkeys(texts)
        }
        numbers: dict[tuple[str, ...], int] = {}
        self.passages: dict[str, Passage] = {
            text: tuple([numbers.setdefault(each.words, len(numbers)) for each in sentences])
            for text, sentences in self.sentences.items()
        }
        self.words = list(numbers)
        self.ids = list(map(lexicon.ids, numbers))
        self.lengths = list(map(len, numbers))
        self._cores: dict[Passage, Passage] = {}

    def length(self, passage: Iterable[int]) -> int:
        return sum(map(self.lengths.__getitem__, passage))

    def words_of(self, passage: Iterable[int]) -> list[str]:
        return [word for number in passage for word in self.words[number]]

    def without_asides(self, passage: Passage) -> Passage:
        if len(passage) < 2:
            return passage
        if passage not in self._cores:
            self._cores[passage] = self._core(passage)
        return self._cores[passage]

    def _core(self, passage: Passage) -> Passage:
        kept = tuple([number for number in passage if not is_aside(self.words[number])])
        if len(kept) in (0, len(passage)):
            return passage
        named, in_all = self._specifics(kept), self._specifics(passage)
        return kept if in_all - named <= max(ASIDE_SPECIFICS, named) else passage

    def _specifics(self, passage: Passage) -> int:
        return sum([len(specific_words(self.words[number])) for number in passage])
