"""Vectors that were costly to compute, kept on disk and shared between processes."""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor

from pictomark.errors import ServiceError
from pictomark.progress import progress_bar

Item = TypeVar("Item")


class VectorCache:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "vectors-2.sqlite"

    def fetch(
        self,
        items: Mapping[str, Item],
        encode: Callable[[list[Item]], Tensor],
        batch_size: int,
        label: str,
    ) -> dict[str, Tensor]:
        """Each key's vector, encoding only the new ones. Every batch is kept as it finishes."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=60)) as store:
                store.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector)")
                found: dict[str, bytes] = {}
                for key in items:
                    rows = store.execute("SELECT key, vector FROM vectors WHERE key = ?", (key,))
                    found.update(rows)
                missing = [key for key in items if key not in found]
                with progress_bar(label, len(missing)) as advance:
                    for start in range(0, len(missing), batch_size):
                        keys = missing[start : start + batch_size]
                        vectors = encode([items[key] for key in keys]).numpy()
                        fresh = dict(zip(keys, map(bytes, vectors), strict=True))
                        with store:
                            store.executemany("REPLACE INTO vectors VALUES (?, ?)", fresh.items())
                        found.update(fresh)
                        advance(len(keys))
        except (OSError, sqlite3.Error) as error:
            raise ServiceError(
                f"Can't use the cache {self._path} ({error}). It is safe to delete; "
                "or set PICTOMARK_HOME to a folder that you can write to."
            ) from error
        return {
            key: torch.frombuffer(bytearray(blob), dtype=torch.float32)
            for key, blob in found.items()
        }
