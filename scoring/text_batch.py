"""Many texts, cut into sentences, with each distinct sentence listed once."""

from collections.abc import Iterable

from encoders.lexicon import Lexicon
from encoders.text import Sentence, split_sentences

Passage = tuple[int, ...]  # Distinct sentences by number, in reading order.


class TextBatch:
    def __init__(self, texts: Iterable[str], lexicon: Lexicon) -> None:
        self.sentences: dict[str, list[Sentence]] = {
            text: split_sentences(text) for text in dict.fromkeys(texts)
        }
        numbers: dict[tuple[str, ...], int] = {}
        self.passages: dict[str, Passage] = {
            text: tuple([numbers.setdefault(each.words, len(numbers)) for each in sentences])
            for text, sentences in self.sentences.items()
        }
        self.words = list(numbers)
        self.ids = [lexicon.ids(words) for words in numbers]
