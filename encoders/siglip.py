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

from encoders.picture_encoder import PictureEncoder
from encoders.siglip_files import NAME, SiglipFiles
from encoders.siglip_text import CONTEXT_LENGTH, TextTower, canonical
from encoders.vector_cache import VectorCache

if TYPE_CHECKING:
    from timm.models.vision_transformer import VisionTransformer
    from tokenizers import CompiledTokenizer

VECTOR_SIZE = 768
PICTURE_SIDE = 224
GRID_SIDE = 14
THIRDS = (slice(0, 6), slice(4, 10), slice(8, 14))  # Overlapping rows or columns of patches.


@dataclass
class Siglip(PictureEncoder):
    name = NAME
    size = VECTOR_SIZE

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
        return cls(SiglipFiles(folder), VectorCache(cache_folder), device, dtype)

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
        return self._text_tower.encode(self.tokens(texts)).cpu()

    def tokens(self, texts: Sequence[str]) -> Tensor:
        encodings = self._tokenizer.encode_batch(list(map(canonical, texts)))
        return torch.from_numpy(np.array([encoding.ids for encoding in encodings], np.int64))

    def _pixels(self, image: Image) -> Tensor:
        squashed = image.resize((PICTURE_SIDE, PICTURE_SIDE), Resampling.BICUBIC)
        return torch.from_numpy(np.array(squashed)).permute(2, 0, 1) / 127.5 - 1

    def _look(self, pixels: Tensor) -> Tensor:
        """The tower's pooling head sums up all the patches, then each of nine regions."""
        tower = self._picture_tower
        patches = tower.forward_features(pixels.to(self.device, self.dtype))
        grid = patches.unflatten(1, (GRID_SIDE, GRID_SIDE))
        regions = [grid[:, down, across].flatten(1, 2) for down in THIRDS for across in THIRDS]
        return torch.stack([tower.forward_head(part) for part in (patches, *regions)], dim=1)

    @cached_property
    def _picture_tower(self) -> "VisionTransformer":
        from timm.models.vision_transformer import vit_base_patch16_siglip_224

        with torch.device("meta"):
            tower: VisionTransformer = vit_base_patch16_siglip_224(num_classes=0)
        tower.load_state_dict(self.files.tower("visual.trunk."), assign=True)
        return tower.to(self.device, self.dtype).eval()

    @cached_property
    def _text_tower(self) -> TextTower:
        return TextTower(self.files.tower("text."), self.device, self.dtype)

    @cached_property
    def _tokenizer(self) -> "CompiledTokenizer":
        from tokenizers import Padding, Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(self.files.checked_tokenizer()))
        # The tower reads its answer at the last position, so any other padding ruins it.
        tokenizer.padding = Padding(length=CONTEXT_LENGTH)
        tokenizer.truncation = Truncation(CONTEXT_LENGTH)
        return tokenizer.compile()
