"""SigLIP 2's two towers, giving unit vectors. Each loads only when the cache can't answer."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import torch
from PIL.Image import Resampling
from torch import Tensor, nn
from torch.nn.functional import normalize

from encoders.pictures import Picture
from encoders.siglip_files import NAME, TOKENIZER, SiglipFiles
from encoders.vector_cache import VectorCache

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

VECTOR_SIZE = 768
PICTURE_SIDE = 224
CONTEXT_LENGTH = 64


@dataclass(frozen=True)
class Siglip:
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

    def pictures(self, pictures: Sequence[Picture], batch_size: int = 1) -> Tensor:
        """One row per picture. In batches of one, no vector depends on its neighbours."""
        keys = [self._key("picture", picture.digest) for picture in pictures]
        items = dict(zip(keys, pictures, strict=True))
        found = self.cache.fetch(items, self._encode_pictures, batch_size, "Encoding pictures")
        return _rows(found, keys)

    def texts(self, texts: Sequence[str]) -> Tensor:
        keys = [self._key("text", text) for text in texts]
        items = dict(zip(keys, texts, strict=True))
        return _rows(self.cache.fetch(items, self.encode_texts, 32, "Asking the teacher"), keys)

    @torch.no_grad()
    def encode_texts(self, texts: Sequence[str]) -> Tensor:
        """The text tower with no cache in front of it."""
        from open_clip.tokenizer import canonicalize_text

        encodings = self._tokenizer.encode_batch([canonicalize_text(text) for text in texts])
        tokens = torch.tensor([list(encoding.ids) for encoding in encodings], device=self.device)
        return normalize(self._text_tower(tokens).float()).cpu()

    @torch.no_grad()
    def _encode_pictures(self, pictures: Sequence[Picture]) -> Tensor:
        size = (PICTURE_SIDE, PICTURE_SIDE)
        squashed = [picture.decode().resize(size, Resampling.BICUBIC) for picture in pictures]
        pixels = torch.from_numpy(np.array(squashed)).permute(0, 3, 1, 2) / 127.5 - 1
        return normalize(self._picture_tower(pixels.to(self.device, self.dtype)).float()).cpu()

    def _key(self, kind: str, content: str) -> str:
        return hashlib.sha256(f"{NAME} {self.dtype} {kind} {content}".encode()).hexdigest()[:32]

    def _filled(self, tower: nn.Module, prefix: str) -> nn.Module:
        tower.load_state_dict(self.files.tower(prefix), assign=True)
        return tower.to(self.device, self.dtype).eval()

    @cached_property
    def _picture_tower(self) -> nn.Module:
        import timm

        with torch.device("meta"):
            tower = timm.create_model("vit_base_patch16_siglip_224", num_classes=0)
        return self._filled(tower, "visual.trunk.")

    @cached_property
    def _text_tower(self) -> nn.Module:
        from open_clip.transformer import TextTransformer

        with torch.device("meta"):
            tower = TextTransformer(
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
        return self._filled(tower, "text.")

    @cached_property
    def _tokenizer(self) -> "CompiledTokenizer":
        from tokenizers import Padding, Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(self.files.path(TOKENIZER)))
        # The tower reads its answer at the last position, so any other padding ruins it.
        tokenizer.padding = Padding(length=CONTEXT_LENGTH)
        tokenizer.truncation = Truncation(CONTEXT_LENGTH)
        return tokenizer.compile()


def _rows(vectors: dict[str, Tensor], keys: list[str]) -> Tensor:
    return torch.stack([vectors[key] for key in keys]) if keys else torch.empty(0, VECTOR_SIZE)
