"""As much of WordNet 3.0's database files as the key points' vocabulary needs."""

from pathlib import Path
from typing import NamedTuple

PARTS_OF_SPEECH = ("noun", "verb", "adj")


class Synset(NamedTuple):
    category: int  # WordNet's number for its lexicographer file, such as 5 for animals.
    words: list[str]
    hypernyms: list[str]  # By offset.


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.synsets = {
            (part, fields[0]): _synset(fields)
            for part in PARTS_OF_SPEECH
            for fields in _rows(folder / f"data.{part}")
        }
        self._offsets = {
            (part, fields[0]): fields[-int(fields[2]) :]
            for part in PARTS_OF_SPEECH
            for fields in _rows(folder / f"index.{part}")
        }

    def senses(self, part: str, word: str) -> list[Synset]:
        """The commonest first."""
        return [self.synsets[part, offset] for offset in self._offsets.get((part, word), ())]


def _rows(path: Path) -> list[list[str]]:
    lines = path.read_text("utf-8").splitlines()
    return [line.partition("|")[0].split() for line in lines if not line.startswith(" ")]


def _synset(fields: list[str]) -> Synset:
    end = 4 + 2 * int(fields[3], 16)
    words = [word.partition("(")[0].lower() for word in fields[4:end:2]]
    hypernyms = [fields[at + 1] for at in range(end, len(fields)) if fields[at] == "@"]
    return Synset(int(fields[1]), words, hypernyms)
