"""SigLIP 2's two transformers, written out so that they do only the work that we need of them."""

import string
from collections.abc import Callable, Mapping
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import layer_norm, normalize, scaled_dot_product_attention

from pictomark.encoders.dense import linear, prepared

CONTEXT_LENGTH, WIDTH, HEADS, LAYERS = 64, 768, 12, 12
PICTURE_SIDE, GRID_SIDE = 224, 14
THIRDS = (slice(0, 6), slice(4, 10), slice(8, 14))  # Overlapping rows or columns of patches.
USUAL_ROWS = 4 * CONTEXT_LENGTH
_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation) | {"_": " "})

# The weights whose published names start with a prefix, less that prefix. They are read from disk
# as they are used, and leave memory again with their last user.
Load = Callable[[str], Mapping[str, Tensor]]


class _Layout(NamedTuple):
    """What a tower calls the six parts of each block, in order, and its kind of GELU."""

    parts: tuple[str, ...]
    gelu: str


_TEXT = _Layout(
    ("ln_1.", "attn.in_proj_", "attn.out_proj.", "ln_2.", "mlp.c_fc.", "mlp.c_proj."), "tanh"
)
_PICTURE = _Layout(("norm1.", "attn.qkv.", "attn.proj.", "norm2.", "mlp.fc1.", "mlp.fc2."), "none")


class _Weights(dict[str, Tensor]):
    def linear(self, name: str, inputs: Tensor, gelu: str | None = None) -> Tensor:
        return linear(inputs, self[f"{name}weight"], self[f"{name}bias"], gelu=gelu)

    def norm(self, name: str, inputs: Tensor) -> Tensor:
        return layer_norm(inputs, (WIDTH,), self[f"{name}weight"], self[f"{name}bias"], eps=1e-6)

    def block(self, layout: _Layout, states: Tensor, only_last: bool = False) -> Tensor:
        norm, into_heads, from_heads = layout.parts[:3]
        queries, keys, values = self.linear(into_heads, self.norm(norm, states)).chunk(3, dim=-1)
        if only_last:
            states, queries = states[:, -1:], queries[:, -1:]
        return self.feed(layout, states + self.linear(from_heads, _attend(queries, keys, values)))

    def feed(self, layout: _Layout, states: Tensor) -> Tensor:
        norm, widen, narrow = layout.parts[-3:]
        return states + self.linear(
            narrow, self.linear(widen, self.norm(norm, states), layout.gelu)
        )


def _attend(*queries_keys_values: Tensor) -> Tensor:
    queries, keys, values = (
        e.unflatten(-1, (HEADS, -1)).transpose(1, 2) for e in queries_keys_values
    )
    return scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2)


def canonical(text: str) -> str:
    """As the tower met text in training: lower case, with no punctuation."""
    return " ".join(text.translate(_PUNCTUATION).lower().split())


class TextTower:
    def __init__(self, load: Load, device: torch.device, dtype: torch.dtype) -> None:
        def kept(prefix: str) -> _Weights:
            moved = {name: each.to(device, dtype, copy=True) for name, each in load(prefix).items()}
            layers = [name for name, each in moved.items() if each.ndim == 2 and "weight" in name]
            return _Weights(moved | {name: prepared(moved[name], USUAL_ROWS) for name in layers})

        self._load = load
        self._positions = kept("text.positional_")["embedding"]
        self._blocks = [kept(f"text.transformer.resblocks.{layer}.") for layer in range(LAYERS)]
        self._final, self._projection = kept("text.ln_final."), kept("text.text_projection.")

    @torch.no_grad()
    def encode(self, tokens: Tensor) -> Tensor:
        """Unit vectors, from rows of exactly CONTEXT_LENGTH tokens on the CPU."""
        distinct, places = tokens.unique(return_inverse=True)
        # The token table is most of the tower. Only the rows in use leave the disk, and briefly.
        table = self._load("text.token_embedding.")["weight"]
        states = table[distinct].to(self._positions)[places.to(self._positions.device)]
        states += self._positions
        for weights in self._blocks:  # The answer is read at the last position alone.
            states = weights.block(_TEXT, states, only_last=weights is self._blocks[-1])
        return normalize(self._projection.linear("", self._final.norm("", states[:, -1])).float())


class PictureTower:
    """New pictures are rare, so it holds one block's weights at a time, and none in between."""

    def __init__(self, load: Load, device: torch.device, dtype: torch.dtype) -> None:
        self._load, self._device, self._dtype = load, device, dtype

    @torch.no_grad()
    def look(self, pixels: Tensor) -> Tensor:
        """The pooling head sums up all the patches, then each of nine regions."""
        cut = (
            pixels.to(self._device, self._dtype)
            .unflatten(2, (GRID_SIDE, -1))
            .unflatten(4, (GRID_SIDE, -1))
        )
        patches, embed = (
            cut.permute(0, 2, 4, 1, 3, 5).flatten(3).flatten(1, 2),
            self._part("patch_embed.proj."),
        )
        states = (
            linear(patches, embed["weight"].flatten(1), embed["bias"]) + self._part("pos_")["embed"]
        )
        for layer in range(LAYERS):
            states = self._part(f"blocks.{layer}.").block(_PICTURE, states)
        pool = self._part("attn_pool.")
        grid = pool.linear("kv.", self._part("norm.").norm("", states)).unflatten(
            1, (GRID_SIDE, GRID_SIDE)
        )
        query = pool.linear("q.", pool["latent"]).expand(len(pixels), -1, -1)
        regions = [grid, *(grid[:, down, across] for down in THIRDS for across in THIRDS)]
        heard = [_attend(query, *region.flatten(1, 2).chunk(2, dim=-1)) for region in regions]
        head = _Layout(("norm.", *_PICTURE.parts[-2:]), _PICTURE.gelu)
        return pool.feed(head, pool.linear("proj.", torch.cat(heard, dim=1)))

    def _part(self, prefix: str) -> _Weights:
        stored = self._load(f"visual.trunk.{prefix}")
        return _Weights({name: each.to(self._device, self._dtype) for name, each in stored.items()})
