"""The vocabulary that both networks share, with each word's vector in the pictures' space."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import torch
from torch import Tensor

from pictomark.encoders.siglip_files import NAME
from pictomark.encoders.spelling import USUAL_SLIPS, Speller
from pictomark.encoders.storage import open_part, save_part
from pictomark.errors import ModelError

PADDING, UNKNOWN = 0, 1
RESERVED = ("<padding>", "<unknown>")


class WordIds(dict[str, int]):
    """A dictionary that falls back on a function, without keeping what that gives."""

    def __init__(self, listed: Mapping[str, int], otherwise: Callable[[str], int]) -> None:
        super().__init__(listed)
        self._otherwise = otherwise

    def __missing__(self, word: str) -> int:
        return self._otherwise(word)


@dataclass(frozen=True, eq=False)
class Lexicon:
    """A word's vector is the teacher's for that word alone, centred and cut down by PCA."""

    words: list[str]  # The reserved entries, then the most frequent first.
    vectors: Tensor  # (words, size)
    basis: Tensor  # (size, encoder's size): takes a picture's vector into the words' space.
    encoder: str = NAME
    digest: str = ""

    @classmethod
    def load(cls, folder: Path) -> Self:
        with open_part(folder, "lexicon") as part:
            vectors = part.tensors["levels"] * part.tensors["steps"].float()
            basis, settings = part.tensors["basis"].float(), part.settings
            return cls(settings["words"], vectors, basis, settings["encoder"], part.digest)

    def save(self, folder: Path) -> None:
        steps = (self.vectors.abs().amax(dim=0) / 127).half().clamp(min=1e-4)
        levels = (self.vectors / steps).round().clamp(-127, 127).to(torch.int8)
        tensors = {"levels": levels, "steps": steps, "basis": self.basis}
        save_part(folder, "lexicon", {"encoder": self.encoder, "words": self.words}, tensors)

    def require_digest(self, digest: str, network: str) -> None:
        if digest != self.digest:
            raise ModelError(
                f"The {network} network was trained with another lexicon. "
                f"Run `pictomark train {network}` into this model's folder."
            )

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words) if word not in USUAL_SLIPS}

    def ids(self, words: Sequence[str]) -> list[int]:
        """A word that isn't listed is read as the listed word that it most likely misspells."""
        return list(map(self._ids.__getitem__, words))

    def respelt(self, words: Sequence[str]) -> list[str]:
        """For a reader that knows more words than these: what can't be guessed stays."""
        return [
            meant
            for word in words
            for meant in (word not in self.index and self._speller.meant(word)) or (word,)
        ]

    @cached_property
    def _ids(self) -> WordIds:
        return WordIds(self.index, self._guessed)

    def _guessed(self, word: str) -> int:
        """Of two words that were run together, the rarer says more."""
        return max(map(self.index.__getitem__, self._speller.meant(word)), default=UNKNOWN)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.index)
