"""The peer as a user would run it: open_clip's SigLIP 2 text tower."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from statistics import median

import torch
from open_clip.transformer import TextTransformer
from torch import Tensor, nn

from pictomark.encoders.devices import fast_dtype
from pictomark.encoders.siglip_towers import CONTEXT_LENGTH, HEADS, WIDTH

TOKENS = 256_000


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def text_tower(tokens: int = TOKENS) -> nn.Module:
    """With random weights."""
    tower: nn.Module = TextTransformer(
        context_length=CONTEXT_LENGTH,
        vocab_size=tokens,
        width=WIDTH,
        heads=HEADS,
        output_dim=WIDTH,
        no_causal_mask=True,
        pool_type="last",
        proj_bias=True,
        act_layer=partial(nn.GELU, approximate="tanh"),
        norm_layer=partial(nn.LayerNorm, eps=1e-6),
    )
    return tower.eval()


class Peer:
    """It is timed from tokens to vectors, so its tokenising is free."""

    def __init__(self, weights: Mapping[str, Tensor], device: torch.device) -> None:
        with torch.device("meta"):
            tower = text_tower(len(weights["token_embedding.weight"]))
        tower.load_state_dict(weights, assign=True)
        self._tower, self._device = tower.to(device, fast_dtype(device)), device

    @torch.inference_mode()
    def encode(self, tokens: Tensor) -> Tensor:
        vectors: Tensor = self._tower(tokens.to(self._device)).cpu()
        return vectors

    def rate(self, tokens: Tensor) -> float:
        """Texts a second, at its best batch size. Every text costs it the same."""
        sizes = (256, 1_024, 4_096) if self._device.type == "cuda" else (8, 16, 32, 64)
        rates = []
        for size in sizes:
            self.encode(batch := tokens[torch.arange(size) % len(tokens)])
            rates += [size / seconds(partial(self.encode, batch)) for _ in range(2)]
        return max(rates)

    def latency(self, tokens: Tensor) -> float:
        """Seconds for one text alone."""
        return median(seconds(partial(self.encode, row[None])) for row in tokens[:31])
