"""Rows that can be gone through again and again without being held in memory."""

import marshal
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO, Generic, TypeVar

Item = TypeVar("Item")
Made = TypeVar("Made")
HELD = 2_000


class Spool(Collection[Item]):
    """Of plain tuples, lists, numbers and text. All but the last few lie in a private file."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._held: list[Item] = []
        self._ends = [0]  # Of the parts in the file.
        self._file: IO[bytes] | None = None
        self._count = 0
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        self._count += 1
        self._held.append(item)
        if len(self._held) == HELD:
            if self._file is None:
                self._file = TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._file.seek(self._ends[-1])
            self._ends.append(self._ends[-1] + self._file.write(marshal.dumps(self._held)))
            self._held = []

    def __iter__(self) -> Iterator[Item]:
        for start, end in zip(self._ends, self._ends[1:], strict=False):
            assert self._file
            self._file.seek(start)
            yield from marshal.loads(self._file.read(end - start))
        yield from self._held

    def __len__(self) -> int:
        return self._count

    def __contains__(self, item: object) -> bool:
        return any(each == item for each in self)


class Derived(Collection[Made], Generic[Item, Made]):
    """What a function makes of each item, made anew on every pass."""

    def __init__(self, make: Callable[[Item], Made], items: Collection[Item]) -> None:
        self._make, self._items = make, items

    def __iter__(self) -> Iterator[Made]:
        return map(self._make, self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __contains__(self, item: object) -> bool:
        return any(each == item for each in self)
