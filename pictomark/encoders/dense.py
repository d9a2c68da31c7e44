"""Linear layers that reach the CPU's full rate outside training.

torch's usual float32 product goes through MKL, which on AMD is less than half as fast as oneDNN.
Only private operators lead there, so any torch that we haven't tested gets the usual product.
"""

import platform

import torch
from torch import Tensor, nn
from torch.nn import functional

FEWEST_ROWS, FEWEST_WEIGHTS = 8, 16_384  # Below these, the call costs more than it saves.
TESTED_TORCH = ("2.13", "2.14")  # To add one, add it here and run tests/test_dense.py on it.


def onednn_is_tested(version: str, machine: str) -> bool:
    release = ".".join(version.split(".")[:2])
    return release in TESTED_TORCH and machine == "x86_64"


USES_ONEDNN = torch.backends.mkldnn.is_available() and onednn_is_tested(
    torch.__version__, platform.machine()
)


def inferring_on_cpu(inputs: Tensor) -> bool:
    return inputs.is_cpu and not (torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"))


def linear(
    inputs: Tensor, weight: Tensor, bias: Tensor | None = None, *, gelu: str | None = None
) -> Tensor:
    """`gelu` applies one too, in the same pass: "tanh" or, for the exact function, "none"."""
    rows = inputs.reshape(-1, inputs.shape[-1])
    worth_it = len(rows) >= FEWEST_ROWS and weight.numel() >= FEWEST_WEIGHTS
    if not (weight.is_mkldnn or (worth_it and USES_ONEDNN and inferring_on_cpu(inputs))):
        plain = functional.linear(inputs, weight, bias)
        return functional.gelu(plain, approximate=gelu) if gelu else plain
    # oneDNN compiles a kernel for each shape, and keeps it. So rows come in a few counts only.
    count = len(rows)
    step = max(1 << count.bit_length() >> (4 if count > 256 else 3), 4)
    rows = functional.pad(rows, (0, 0, 0, -count % step)) if count % step else rows.contiguous()
    outputs: Tensor = torch.ops.mkldnn._linear_pointwise(
        rows, weight, bias, "gelu" if gelu else "none", [], gelu or ""
    )
    return outputs[:count].unflatten(0, inputs.shape[:-1]) if inputs.ndim > 1 else outputs[0]


def prepared(weight: Tensor, rows: int) -> Tensor:
    """A weight that only `linear` will use, laid out once for about that many rows."""
    if not (USES_ONEDNN and weight.is_cpu):
        return weight
    laid_out: Tensor = torch.ops.mkldnn._reorder_linear_weight(weight, rows)
    return laid_out


class Dense(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)
