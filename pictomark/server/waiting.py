"""Requests that wait for results. One task looks for all of them, so they hold no thread."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Event

from pictomark.errors import PictomarkError
from pictomark.exams.exam import Exam
from pictomark.exams.queueing import mark_awaited, unscored_among

QUICKEST_POLL, SLOWEST_POLL = 0.004, 0.5


@dataclass(eq=False)
class _Waiter:
    exam: Exam
    names: set[str]  # Those not yet known to be scored.
    started: float = field(default_factory=time.monotonic)
    due: float = 0  # When to look for it next.
    over: asyncio.Event = field(default_factory=asyncio.Event)


class WaitingRoom:
    def __init__(
        self, stopping: Event, in_turn: Callable[[str, Callable[[], None]], Awaitable[None]]
    ) -> None:
        self._stopping, self._in_turn = stopping, in_turn
        self._waiters: set[_Waiter] = set()
        self._watcher: asyncio.Task[None] | None = None

    async def wait(self, exam: Exam, names: Sequence[str], seconds: float) -> None:
        """Until none of these responses waits, the time is up, or the server stops."""
        await self._in_turn(exam.organisation, lambda: mark_awaited(exam, names))
        self._waiters.add(waiter := _Waiter(exam, set(names)))
        if not self._watcher or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            async with asyncio.timeout(seconds):
                await waiter.over.wait()
        except TimeoutError:
            pass
        finally:
            self._waiters.remove(waiter)

    async def _watch(self) -> None:
        """The longer a request has waited, the less often it is looked for."""
        while self._waiters:
            began = time.monotonic()
            due = [each for each in self._waiters if each.due <= began]
            wanted: dict[Exam, set[str]] = defaultdict(set)
            for waiter in due:
                wanted[waiter.exam] |= waiter.names
            left = await asyncio.to_thread(self._unscored, wanted)
            for waiter in due:
                waiter.names &= left.get(waiter.exam, set())
                waiter.due = began + min((began - waiter.started) / 10, SLOWEST_POLL)
                if not waiter.names:
                    waiter.over.set()
            await asyncio.sleep(max(QUICKEST_POLL, time.monotonic() - began))

    def _unscored(self, wanted: Mapping[Exam, set[str]]) -> dict[Exam, set[str]]:
        if self._stopping.is_set():
            return {}
        try:
            return {exam: unscored_among(exam, names) for exam, names in wanted.items()}
        except PictomarkError:
            return {}  # Each request then reads its own state, and reports what it finds.
