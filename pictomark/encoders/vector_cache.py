"""Vectors in the disk cache, encoded in batches."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import torch
from torch import Tensor

from pictomark.encoders.disk_cache import DiskCache
from pictomark.progress import progress_bar

Item = TypeVar("Item")


class VectorCache(DiskCache):
    def fetch(
        self,
        items: Mapping[str, Item],
        encode: Callable[[list[Item]], Tensor],
        batch_size: int,
        label: str,
    ) -> dict[str, Tensor]:
        """Each key's vector, encoding only the new ones. Every batch is kept as it finishes."""
        found = self.read(items)
        missing = [key for key in items if key not in found]
        with progress_bar(label, len(missing)) as advance:
            for start in range(0, len(missing), batch_size):
                keys = missing[start : start + batch_size]
                vectors = encode([items[key] for key in keys]).numpy()
                self.write(fresh := dict(zip(keys, map(bytes, vectors), strict=True)))
                found.update(fresh)
                advance(len(keys))
        return {
            key: torch.frombuffer(bytearray(blob), dtype=torch.float32)
            for key, blob in found.items()
        }
