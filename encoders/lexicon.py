"""The vocabulary that both networks share, with each word's vector in the pictures' space."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import torch
from rapidfuzz import process
from rapidfuzz.distance import OSA
from torch import Tensor

from encoders.errors import ModelError
from encoders.siglip_files import NAME
from encoders.storage import open_part, save_part

PADDING, UNKNOWN = 0, 1
RESERVED = ("<padding>", "<unknown>")
_SHORTEST_RESPELT, _SHORTEST_WITH_TWO_SLIPS, _LONGEST_RESPELT = 3, 7, 24
_REMEMBERED_SPELLINGS = 100_000


@dataclass(frozen=True, eq=False)
class Lexicon:
    """A word's vector is the teacher's for that word alone, centred and cut down by PCA."""

    words: list[str]  # The reserved entries, then the most frequent first.
    vectors: Tensor  # (words, size)
    basis: Tensor  # (size, teacher's size): takes a picture's vector into the words' space.
    digest: str = ""

    @classmethod
    def load(cls, folder: Path) -> Self:
        with open_part(folder, "lexicon") as part:
            if part.settings["encoder"] != NAME:
                raise ModelError(
                    f"{folder} needs the encoder {part.settings['encoder']}. Upgrade Pictomark."
                )
            vectors = part.tensors["levels"] * part.tensors["steps"].float()
            return cls(part.settings["words"], vectors, part.tensors["basis"].float(), part.digest)

    def save(self, folder: Path) -> None:
        steps = (self.vectors.abs().amax(dim=0) / 127).half().clamp(min=1e-4)
        levels = (self.vectors / steps).round().clamp(-127, 127).to(torch.int8)
        tensors = {"levels": levels, "steps": steps, "basis": self.basis}
        save_part(folder, "lexicon", {"encoder": NAME, "words": self.words}, tensors)

    def require_digest(self, digest: str, network: str) -> None:
        if digest != self.digest:
            raise ModelError(
                f"The {network} network was trained with another lexicon. "
                f"Run `pictomark train {network}` into this model's folder."
            )

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def ids(self, words: Sequence[str]) -> list[int]:
        """A word that isn't listed is read as the listed word that it most likely misspells."""
        index = self.index
        return [index.get(word) or self._respelt(word) for word in words]

    def _respelt(self, word: str) -> int:
        if not (_SHORTEST_RESPELT <= len(word) <= _LONGEST_RESPELT and word.isalpha()):
            return UNKNOWN
        if word not in self._spellings:
            if len(self._spellings) >= _REMEMBERED_SPELLINGS:
                self._spellings.clear()
            slips = 2 if len(word) >= _SHORTEST_WITH_TWO_SLIPS else 1
            # The first letter is seldom the wrong one. Ties go to the more frequent word.
            rivals = self._words_by_initial.get(word[0], [])
            nearest = process.extractOne(word, rivals, scorer=OSA.distance, score_cutoff=slips)
            self._spellings[word] = self.index[nearest[0]] if nearest else UNKNOWN
        return self._spellings[word]

    @cached_property
    def _spellings(self) -> dict[str, int]:
        return {}

    @cached_property
    def _words_by_initial(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for word in self.words:
            groups.setdefault(word[0], []).append(word)
        return groups
