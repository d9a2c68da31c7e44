"""SigLIP 2's two towers, giving unit vectors. Each loads only when the cache can't answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import torch
from PIL.Image import Image, Resampling
from torch import Tensor, nn
from torch.nn.functional import normalize

from encoders.picture_encoder import PictureEncoder
from encoders.siglip_files import NAME, SiglipFiles
from encoders.vector_cache import VectorCache

if TYPE_CHECKING:
    from timm.models.vision_transformer import VisionTransformer
    from tokenizers import CompiledTokenizer

VECTOR_SIZE = 768
PICTURE_SIDE = 224
GRID_SIDE = 14
THIRDS = (slice(0, 6), slice(4, 10), slice(8, 14))  # Overlapping rows or columns of patches.
CONTEXT_LENGTH = 64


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

    @torch.no_grad()
    def encode_texts(self, texts: Sequence[str]) -> Tensor:
        """The text tower with no cache in front of it."""
        from open_clip.tokenizer import canonicalize_text

        encodings = self._tokenizer.encode_batch([canonicalize_text(text) for text in texts])
        tokens = torch.tensor([list(encoding.ids) for encoding in encodings], device=self.device)
        return normalize(self._text_tower(tokens).float()).cpu()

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
    def _text_tower(self) -> nn.Module:
        from open_clip.transformer import TextTransformer

        with torch.device("meta"):
            tower: nn.Module = TextTransformer(
                context_length=CONTEXT_LENGTH,
                vocab_size=256_000,
                width=VECTOR_SIZE,
                heads=12,
                output_dim=VECTOR_SIZE,
                no_causal_mask=True,
                pool_type="last",
                proj_bias=True,
                act_layer=partial(nn.GELU, approximate="tanh"),
                norm_layer=partial(nn.LayerNorm, eps=1e-6),
            )
        weights = self.files.tower("text.")
        # The token table is most of the tower. Left as stored, only its used rows leave the disk.
        table = {"token_embedding.weight": weights.pop("token_embedding.weight")}
        rounded = {name: weight.to(self.dtype) for name, weight in weights.items()}
        tower.load_state_dict(table | rounded, assign=True)
        return tower.to(self.device).eval()

    @cached_property
    def _tokenizer(self) -> "CompiledTokenizer":
        from tokenizers import Padding, Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(self.files.checked_tokenizer()))
        # The tower reads its answer at the last position, so any other padding ruins it.
        tokenizer.padding = Padding(length=CONTEXT_LENGTH)
        tokenizer.truncation = Truncation(CONTEXT_LENGTH)
        return tokenizer.compile()
