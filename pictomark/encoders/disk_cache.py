"""Values that were costly to compute, kept on disk and shared between processes."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from pictomark.errors import ServiceError

CHECKSUM_BYTES = 16


class DiskCache:
    """Each value is stored behind a checksum of it and its key. A damaged one counts as missing."""

    def __init__(self, folder: Path) -> None:
        # The files of earlier formats are never read: nothing shows that their vectors are sound.
        self._path = folder / "cache-3.sqlite"

    def read(self, keys: Iterable[str]) -> dict[str, bytes]:
        query = "SELECT CAST(value AS BLOB) FROM entries WHERE key = ? AND value IS NOT NULL"
        with self._opened() as store:
            return {
                key: value
                for key in keys
                for [stored] in store.execute(query, (key,))
                if stored == _sealed(key, value := stored[CHECKSUM_BYTES:])
            }

    def write(self, values: Mapping[str, bytes]) -> None:
        rows = [(key, _sealed(key, value)) for key, value in values.items()]
        with self._opened() as store, store:
            store.executemany("REPLACE INTO entries VALUES (?, ?)", rows)

    def remembered(self, key: str, compute: Callable[[], bytes]) -> bytes:
        if not (found := self.read([key])):
            self.write(found := {key: compute()})
        return found[key]

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=60)) as store:
                store.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value)")
                yield store
        except (OSError, sqlite3.Error) as error:
            raise ServiceError(
                f"Can't use the cache {self._path} ({error}). It is safe to delete; "
                "or set PICTOMARK_HOME to a folder that you can write to."
            ) from error


def _sealed(key: str, value: bytes) -> bytes:
    return hashlib.sha256(key.encode() + value).digest()[:CHECKSUM_BYTES] + value
