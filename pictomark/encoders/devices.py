"""Where the networks run, and in which number format."""

import logging
import warnings

import torch

log = logging.getLogger(__name__)


def best_device() -> torch.device:
    if not _has_working_gpu():
        return torch.device("cpu")
    # cuDNN would round the LSTMs to TF32, and a result would depend on the worker that gave it.
    torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda")


def _has_working_gpu() -> bool:
    """torch calls a GPU available even if it has no kernels for it, so one is tried."""
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            if torch.cuda.is_available():
                return bool(torch.ones(1, device="cuda").add(1).item())
            causes = [str(each.message) for each in warned]
        except RuntimeError as error:
            causes = [str(error)]
    if causes:
        log.warning("%s Using the CPU, which is slower.", _gpu_advice(causes[0]))
    return False


def _gpu_advice(cause: str) -> str:
    build = f"torch {torch.__version__}, built for CUDA {torch.version.cuda}"
    older = "install a torch for an older CUDA from https://pytorch.org/get-started/locally/"
    if "no kernel image" in cause:
        return f"This GPU isn't supported by {build}. If it is an old one, {older}."
    if "too old" in cause or "driver version is insufficient" in cause:
        return f"The NVIDIA driver is too old for {build}. Update the driver, or {older}."
    first_line = cause.partition("\n")[0]
    return f"The GPU can't be used ({first_line}). Check it with nvidia-smi."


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
