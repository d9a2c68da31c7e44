"""SigLIP 2's two towers, giving unit vectors. Each loads only when the cache can't answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import torch
from PIL.Image import Image, Resampling
from torch import Tensor

from pictomark.encoders.picture_encoder import PictureEncoder
from pictomark.encoders.siglip_files import NAME, SiglipFiles
from pictomark.encoders.siglip_towers import (
    CONTEXT_LENGTH,
    PICTURE_SIDE,
    WIDTH,
    PictureTower,
    TextTower,
    canonical,
)
from pictomark.encoders.vector_cache import VectorCache

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer


@dataclass
class Siglip(PictureEncoder):
    name = NAME
    size = WIDTH

    files: SiglipFiles
    cache: VectorCache
    device: torch.device
    dtype: torch.dtype

    @classmethod
    def open(
        cls,
        folder: Path | None,
        cache_folder: Path,
        device: torch.device,
        dtype: torch.dtype = torch.float32,
    ) -> Self:
        cache = VectorCache(cache_folder)
        return cls(SiglipFiles(folder, cache), cache, device, dtype)

    @property
    def identity(self) -> str:
        return f"{NAME} {self.dtype}"

    def require_ready(self) -> None:
        self.files.checked_weights()

    def texts(self, texts: Sequence[str]) -> Tensor:
        """Cached on disk, so scoring never calls it with a learner's text."""
        return self._cached("text", [(text, text) for text in texts], self.encode_texts, 32)

    def encode_texts(self, texts: Sequence[str]) -> Tensor:
        """The text tower with no cache in front of it."""
        tokens = self.tokens(texts)  # First, so that the tower reuses the memory that parsing took.
        return self._text_tower.encode(tokens).cpu()

    def tokens(self, texts: Sequence[str]) -> Tensor:
        encodings = self._tokenizer.encode_batch(list(map(canonical, texts)))
        return torch.from_numpy(np.array([encoding.ids for encoding in encodings], np.int64))

    def _pixels(self, image: Image) -> Tensor:
        squashed = image.resize((PICTURE_SIDE, PICTURE_SIDE), Resampling.BICUBIC)
        return torch.from_numpy(np.array(squashed)).permute(2, 0, 1) / 127.5 - 1

    def _look(self, pixels: Tensor) -> Tensor:
        return PictureTower(self.files.weights, self.device, self.dtype).look(pixels)

    @cached_property
    def _text_tower(self) -> TextTower:
        return TextTower(self.files.weights, self.device, self.dtype)

    @cached_property
    def _tokenizer(self) -> "CompiledTokenizer":
        from tokenizers import Padding, Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(self.files.checked_tokenizer()))
        # The tower reads its answer at the last position, so any other padding ruins it.
        tokenizer.padding = Padding(length=CONTEXT_LENGTH)
        tokenizer.truncation = Truncation(CONTEXT_LENGTH)
        return tokenizer.compile()
