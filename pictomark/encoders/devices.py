"""Where the networks run, and in which number format."""

import torch


def best_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    # cuDNN would round the LSTMs to TF32, and a result would depend on the worker that gave it.
    torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda")


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; emulating it is far slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def token_budget(device: torch.device) -> int:
    """Words in a batch: few enough to stay in a CPU's cache, or enough to fill a GPU."""
    return 131_072 if device.type == "cuda" else 4_096
