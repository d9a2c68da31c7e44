"""Emptying the outbox. Each destination has threads of its own, so a slow one delays no other."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from functools import partial
from threading import Event, Thread

from pictomark.errors import PictomarkError
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.background import in_background
from pictomark.exams.delivery.attempts import (
    LEASE_SECONDS,
    Attempt,
    Delivery,
    claim_deliveries,
    destinations_with_work,
    is_still_wanted,
    record_reports,
)
from pictomark.exams.delivery.destinations import Destination
from pictomark.exams.delivery.outbox import DeliveryStage
from pictomark.logs import describe, event_log

Sender = Callable[[Destination, Delivery], Attempt]

DELIVERIES, AT_ONCE = 32, 8
STARTING_SECONDS = LEASE_SECONDS / 4  # So that the last of a claim is through within its lease.
POLL_SECONDS = 0.1
REST_SECONDS = 5  # For a destination that took nothing.
log = event_log("delivery")


class Dispatcher:
    def __init__(self, artifacts: ArtifactStore, senders: Mapping[str, Sender]) -> None:
        """`senders` is keyed by the kind of destination."""
        self._artifacts, self._senders, self._stopped = artifacts, senders, Event()

    def running(self) -> AbstractContextManager[None]:
        return in_background(self._watch, self._stopped)

    def serve(self, destination: Destination) -> bool:
        """Send whatever is due. Return False as soon as a whole claim has gone wrong."""
        with ThreadPoolExecutor(AT_ONCE) as pool:
            while not self._stopped.is_set():
                if (claimed := claim_deliveries(self._artifacts, destination, DELIVERIES)) is None:
                    break
                send = partial(self._send, destination, time.monotonic() + STARTING_SECONDS)
                reports = list(pool.map(send, claimed))
                record_reports(self._artifacts.database, list(zip(claimed, reports, strict=True)))
                # One that is held may say why, but its destination hasn't refused it.
                if errors := [
                    r.error for r in reports if r and r.error and r.stage is not DeliveryStage.HELD
                ]:
                    log.warning(
                        "delivery_failed",
                        "Destination {destination} didn't take {count} results: {reason}",
                        destination=destination.id,
                        count=len(errors),
                        reason=errors[0],
                    )
                    if len(errors) == DELIVERIES:
                        return False
        return True

    def _watch(self) -> None:
        threads: dict[int, Thread] = {}
        while not self._stopped.wait(POLL_SECONDS):
            threads = {id_: thread for id_, thread in threads.items() if thread.is_alive()}
            with suppress(PictomarkError):  # /ready and the workers report a database that is down.
                for each in destinations_with_work(self._artifacts.database):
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

    def _send(self, destination: Destination, until: float, delivery: Delivery) -> Attempt | None:
        """It may have waited long behind the others of its claim, so it is checked again."""
        if self._stopped.is_set() or time.monotonic() > until:
            return None
        try:
            if not is_still_wanted(self._artifacts.database, delivery):
                return None
            return self._senders[destination.kind](destination, delivery)
        except Exception as error:
            return Attempt(DeliveryStage.PENDING, describe(error))
