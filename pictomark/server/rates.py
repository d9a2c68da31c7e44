"""A limit on how often each caller may come."""

import time
from collections import OrderedDict
from collections.abc import Hashable
from threading import Lock

CALLERS_REMEMBERED = 100_000


class RateLimit:
    """A token bucket for each caller, within this process."""

    def __init__(self, per_second: float, burst: float) -> None:
        self._interval, self._slack = 1 / per_second, (burst - 1) / per_second
        self._free_at: OrderedDict[Hashable, float] = OrderedDict()
        self._lock = Lock()

    def wait_for(self, caller: Hashable) -> float:
        """The seconds until the caller may come. If there are none, this visit is counted."""
        with self._lock:
            now = time.monotonic()
            free_at = max(self._free_at.pop(caller, now), now)
            wait = max(free_at - self._slack - now, 0)
            self._free_at[caller] = free_at if wait else free_at + self._interval
            if len(self._free_at) > CALLERS_REMEMBERED:
                self._free_at.popitem(last=False)
            return wait
