"""A worker's share of its machine: a GPU of its own, its part of the cores, and memory."""

import ctypes
import os
from functools import lru_cache

import joblib
import torch
from threadpoolctl import threadpool_limits

_LIBC = ctypes.CDLL(None)


def take_gpu(slot: int) -> tuple[str, int]:
    """Hide the other GPUs, before CUDA starts. Return this one's name, and how many there were."""
    if not (count := torch.cuda.device_count()):
        return "cpu", 0
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    ours = (listed.split(",") if listed else list(map(str, range(count))))[slot % count].strip()
    os.environ["CUDA_VISIBLE_DEVICES"] = ours
    return (f"cuda:{ours}", count) if torch.cuda.is_available() else ("cpu", 0)


def give_back_memory() -> None:
    """glibc would keep what the largest batch, or loading the tokenizer, once needed."""
    if trim := getattr(_LIBC, "malloc_trim", None):
        trim(0)


def share_cores(workers: int) -> None:
    """Call it from the thread that will score, because OpenMP counts threads for each."""
    if not os.environ.get("OMP_NUM_THREADS"):
        torch.set_num_threads(_limit_blas(workers))


@lru_cache(1)
def _limit_blas(workers: int) -> int:
    # Unlike torch's, joblib's count knows of a container's quota.
    threads = max(int(joblib.cpu_count(only_physical_cores=True)) // workers, 1)
    threadpool_limits(threads, "blas")
    return threads
