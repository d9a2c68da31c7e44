"""The words that can name what a picture shows, and the words that can stand for one another."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, Self

from torch import Tensor

from pictomark.encoders.storage import open_part, save_part
from pictomark.scoring.tasks import terms

FOLDER, NAME = Path(__file__).parent, "vocabulary"


class WordKind(StrEnum):
    PERSON = "person"
    ANIMAL = "animal"
    THING = "thing"
    ACTION = "action"
    DETAIL = "detail"  # A colour, a material or a part of the body: never a key point by itself.


class PictureWord(NamedTuple):
    word: str  # In its usual form: "dancing", "shorts".
    kind: WordKind
    uses: int  # In the training captions.


def stem(word: str, irregular: Mapping[str, str]) -> str:
    # A stemmer can't be shared between threads, and is cheap to make.
    return terms.stem(irregular.get(word, word))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    picture_words: list[PictureWord]
    irregular: dict[str, str]  # "rode" gives "ride".
    stand_ins: dict[str, list[str]]  # By stem: the stems that can be written in its place.
    verbs: frozenset[str]  # The stems of words that are mostly verbs.
    usual_pictures: Tensor  # SigLIP 2's mean vector for photos, and that for drawings.
    digest: str = ""

    @classmethod
    def load(cls, folder: Path) -> Self:
        with open_part(folder, NAME) as part:
            stored = part.settings
            return cls(
                [
                    PictureWord(word, WordKind(kind), int(uses))
                    for word, kind, uses in map(str.split, stored["picture_words"])
                ],
                stored["irregular"],
                {key: others.split() for key, others in stored["stand_ins"].items()},
                frozenset(stored["verbs"].split()),
                part.tensors["usual_pictures"].float(),
                part.digest,
            )

    def save(self, folder: Path) -> None:
        stored = {
            "picture_words": [" ".join(map(str, each)) for each in self.picture_words],
            "irregular": self.irregular,
            "stand_ins": {key: " ".join(others) for key, others in self.stand_ins.items()},
            "verbs": " ".join(sorted(self.verbs)),
        }
        save_part(folder, NAME, stored, {"usual_pictures": self.usual_pictures})

    @cached_property
    def kinds(self) -> dict[str, WordKind]:
        return {each.word: each.kind for each in self.picture_words}

    def stem(self, word: str) -> str:
        return stem(word, self.irregular)

    def synonyms(self, key: str) -> list[str]:
        """The stand-ins for which it can stand in turn."""
        return self._synonyms.get(key, [])

    @cached_property
    def _synonyms(self) -> dict[str, list[str]]:
        table = self.stand_ins
        return {key: [e for e in its if key in table.get(e, ())] for key, its in table.items()}

    def with_stand_ins(self, stems: Iterable[str]) -> frozenset[str]:
        return frozenset(each for key in stems for each in (key, *self.stand_ins.get(key, ())))


@cache
def shipped_vocabulary() -> Vocabulary:
    return Vocabulary.load(FOLDER)
