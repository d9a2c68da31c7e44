"""Emptying the outbox. Each destination has threads of its own, so a slow one delays no other."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from threading import Event, Thread

from encoders.errors import PictomarkError
from workers.delivery.destinations import Destination
from workers.delivery.outbox import Stage
from workers.delivery.parcels import (
    Parcel,
    Report,
    claim_parcels,
    destinations_with_work,
    record_reports,
)
from workers.library import Library
from workers.logs import describe, event_log

Sender = Callable[[Destination, Parcel], Report]

# A claim takes PARCELS / AT_ONCE turns of a sender, and must be through within its lease.
PARCELS, AT_ONCE = 32, 8
POLL_SECONDS = 0.1
REST_SECONDS = 5  # For a destination that took nothing.
log = event_log("delivery")


class Courier:
    def __init__(self, library: Library, senders: Mapping[str, Sender]) -> None:
        """`senders` is keyed by the kind of destination."""
        self._library, self._senders, self._stopped = library, senders, Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = Thread(target=self._watch, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopped.set()
            thread.join()

    def serve(self, destination: Destination) -> bool:
        """Send whatever is due. Return False as soon as a whole claim has gone wrong."""
        with ThreadPoolExecutor(AT_ONCE) as pool:
            while not self._stopped.is_set():
                if (parcels := claim_parcels(self._library, destination, PARCELS)) is None:
                    break
                reports = list(pool.map(partial(self._send, destination), parcels))
                record_reports(self._library.database, list(zip(parcels, reports, strict=True)))
                # One that is held may say why, but its destination hasn't refused it.
                if errors := [r.error for r in reports if r.error and r.stage is not Stage.HELD]:
                    log.warning(
                        "delivery_failed",
                        "Destination {destination} didn't take {count} results: {reason}",
                        destination=destination.id,
                        count=len(errors),
                        reason=errors[0],
                    )
                    if len(errors) == PARCELS:
                        return False
        return True

    def _watch(self) -> None:
        threads: dict[int, Thread] = {}
        while not self._stopped.wait(POLL_SECONDS):
            threads = {id_: thread for id_, thread in threads.items() if thread.is_alive()}
            with suppress(PictomarkError):  # /ready and the workers report a database that is down.
                for each in destinations_with_work(self._library.database):
                    if each.id not in threads:
                        threads[each.id] = Thread(target=self._visit, args=(each,), daemon=True)
                        threads[each.id].start()
        for thread in threads.values():
            thread.join()

    def _visit(self, destination: Destination) -> None:
        try:
            going_well = self.serve(destination)
        except Exception as error:
            log.error("outage", "Can't deliver: {problem}", problem=describe(error))
            going_well = False
        self._stopped.wait(0 if going_well else REST_SECONDS)

    def _send(self, destination: Destination, parcel: Parcel) -> Report:
        try:
            return self._senders[destination.kind](destination, parcel)
        except Exception as error:
            return Report(Stage.PENDING, describe(error))
