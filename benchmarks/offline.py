"""SigLIP 2's stand-in where its weights can't be had: true picture vectors, a random text tower.

The first reader's results are real. The second reader's take the real time, and mean nothing.
Run this module to store the demo pictures' vectors again.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from benchmarks.peer import text_tower
from pictomark.demo import PICTURES
from pictomark.encoders.boxes import Box
from pictomark.encoders.pictures import Picture
from pictomark.encoders.siglip import Siglip
from pictomark.encoders.siglip_files import SiglipFiles
from pictomark.encoders.siglip_towers import CONTEXT_LENGTH
from pictomark.encoders.vector_cache import VectorCache
from pictomark.settings import ScoringSettings

STORED_VIEWS = Path(__file__).with_name("demo_views.safetensors")
TOKENS = 4_096


def demo_pictures() -> dict[str, Picture]:
    return {path.stem: Picture.read(path) for path in sorted(PICTURES.iterdir())}


@cache
def random_text_weights() -> dict[str, Tensor]:
    torch.manual_seed(0)
    return text_tower(TOKENS).state_dict()


class RandomFiles(SiglipFiles):
    def checked_weights(self) -> Path:
        return STORED_VIEWS

    checked_tokenizer = checked_weights

    def weights(self, prefix: str) -> dict[str, Tensor]:
        return {
            name.removeprefix(prefix): each
            for name, each in self.published().items()
            if name.startswith(prefix)
        }

    def published(self) -> dict[str, Tensor]:
        return {f"text.{name}": each for name, each in random_text_weights().items()}


@dataclass
class OfflineSiglip(Siglip):
    def views(self, pictures: Sequence[Picture]) -> Tensor:
        """Any other picture gets the first one's. No cache learns of them."""
        stored = load_file(STORED_VIEWS)
        return torch.stack([stored.get(each.digest, stored[min(stored)]) for each in pictures])

    def views_of(
        self, picture: Picture, boxes: Sequence[Box], hidden: Sequence[Box] = ()
    ) -> Tensor:
        return self.views([picture]).repeat(len(boxes), 1, 1)

    def tokens(self, texts: Sequence[str]) -> Tensor:
        rows = [[zlib.crc32(word.encode()) % TOKENS for word in text.split()] for text in texts]
        return torch.tensor([(row + [0] * CONTEXT_LENGTH)[:CONTEXT_LENGTH] for row in rows])


def open_offline(
    _name: str, _folder: Path, settings: ScoringSettings, device: torch.device
) -> Siglip:
    """In place of `scoring.model.open_encoder`."""
    return OfflineSiglip(RandomFiles(), VectorCache(settings.cache_folder), device, torch.float32)


if __name__ == "__main__":
    chosen, pictures = ScoringSettings.resolve(), list(demo_pictures().values())
    real = Siglip.open(chosen.encoder_dir, chosen.cache_folder, torch.device("cpu"))
    views = zip(pictures, real.views(pictures), strict=True)
    save_file({picture.digest: its.clone() for picture, its in views}, STORED_VIEWS)
