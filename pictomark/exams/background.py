"""Keeping a thread at work for as long as a block of code runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread


@contextmanager
def in_background(work: Callable[[], None], stopped: Event) -> Iterator[None]:
    """`work` must return once `stopped` is set. The end of the block sets it, and waits."""
    thread = Thread(target=work, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
