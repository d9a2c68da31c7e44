"""SigLIP 2's text tower, written out so that it does only the work that its answer needs."""

import string
from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn.functional import layer_norm, normalize, scaled_dot_product_attention

from encoders.dense import linear, prepared

CONTEXT_LENGTH, WIDTH, HEADS, LAYERS = 64, 768, 12, 12
USUAL_ROWS = 4 * CONTEXT_LENGTH
_TABLE = "token_embedding.weight"
_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation) | {"_": " "})


def canonical(text: str) -> str:
    """As the tower met text in training: lower case, with no punctuation."""
    return " ".join(text.translate(_PUNCTUATION).lower().split())


class TextTower:
    def __init__(
        self, weights: Mapping[str, Tensor], device: torch.device, dtype: torch.dtype
    ) -> None:
        """The weights have open_clip's names."""
        # The token table is most of the tower. Left as stored, only its used rows leave the disk.
        self._table, self._device, self._dtype = weights[_TABLE], device, dtype
        self._weights = {}
        for name in weights.keys() - {_TABLE}:
            weight = weights[name].to(device, dtype, copy=True)
            is_layer = weight.ndim == 2 and name.endswith("weight")
            self._weights[name] = prepared(weight, USUAL_ROWS) if is_layer else weight

    @torch.no_grad()
    def encode(self, tokens: Tensor) -> Tensor:
        """Unit vectors, from rows of exactly CONTEXT_LENGTH tokens on the CPU."""
        distinct, places = tokens.unique(return_inverse=True)
        states = self._table[distinct].to(self._device, self._dtype)[places.to(self._device)]
        states += self._weights["positional_embedding"]
        for layer in range(LAYERS):
            states = self._block(f"transformer.resblocks.{layer}.", states, layer == LAYERS - 1)
        answer = self._linear("text_projection.", self._norm("ln_final.", states[:, -1]))
        return normalize(answer.float())

    def _block(self, name: str, states: Tensor, is_last: bool) -> Tensor:
        parts = self._linear(f"{name}attn.in_proj_", self._norm(f"{name}ln_1.", states))
        queries, keys, values = parts.unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        if is_last:  # The answer is read at the last position alone.
            states, queries = states[:, -1:], queries[:, :, -1:]
        heard = scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2)
        states = states + self._linear(f"{name}attn.out_proj.", heard)
        wide = self._linear(f"{name}mlp.c_fc.", self._norm(f"{name}ln_2.", states), "tanh")
        return states + self._linear(f"{name}mlp.c_proj.", wide)

    def _linear(self, name: str, inputs: Tensor, gelu: str | None = None) -> Tensor:
        return linear(inputs, *self._pair(name), gelu=gelu)

    def _norm(self, name: str, inputs: Tensor) -> Tensor:
        return layer_norm(inputs, (WIDTH,), *self._pair(name), eps=1e-6)

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}weight"], self._weights[f"{name}bias"]
