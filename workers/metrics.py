"""The status in Prometheus's format. It covers every worker, and names no exam or response."""

from collections.abc import Iterator
from datetime import UTC, datetime

from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from pictomark.calibration.decisions import Decision
from pictomark.exams.rescoring.states import RunState
from pictomark.workers.status import Status

_COUNTERS = {
    "rescored": ("rescored", "Results made by runs."),
    "batches": ("batches", "Batches stored."),
    "batch_seconds": ("batch_seconds", "Time spent scoring those batches."),
    "lapsed": ("lapsed_leases", "Batches whose worker died or fell silent."),
    "set_aside": ("set_aside", "Responses set aside."),
}


class _StatusCollector(Collector):
    def __init__(self, status: Status) -> None:
        self._status = status

    def collect(self) -> Iterator[Metric]:
        status = self._status
        night = datetime.fromisoformat(status.last_night or "1970-01-01").replace(tzinfo=UTC)
        held = sum(run.state == RunState.AWAITING_APPROVAL for run in status.open_runs)
        troubled = sum(bool(worker.problem) for worker in status.workers)
        for name, meaning, value in (
            ("database_writable", "0 if its disk is full or read-only.", not status.write_problem),
            ("backlog", "Responses without a result yet.", status.backlog),
            ("oldest_wait_seconds", "The longest wait among them.", status.oldest_wait_seconds),
            (
                "rescoring_backlog",
                "Responses that runs have yet to score.",
                status.rescoring_backlog,
            ),
            ("failed_responses", "Responses that are set aside now.", status.failed),
            ("deliveries_pending", "Results yet to reach a platform.", status.deliveries_pending),
            ("deliveries_failed", "Those that have been given up.", status.deliveries_failed),
            (
                "destination_problems",
                "Reasons why platforms' responses can't be fetched or graded.",
                len(status.destination_problems),
            ),
            ("workers", "Living worker processes.", len(status.workers)),
            ("workers_with_problems", "Those that can't score some exam.", troubled),
            ("runs_awaiting_approval", "Runs that wait for a person.", held),
            ("last_night_timestamp_seconds", "The latest nightly run's date.", night.timestamp()),
        ):
            yield GaugeMetricFamily(f"pictomark_{name}", meaning, value)
        scored = CounterMetricFamily("pictomark_results", "First results.", labels=["decision"])
        for decision in Decision:
            scored.add_metric([decision], status.totals.get(decision, 0))
        yield scored
        for tally, (name, meaning) in _COUNTERS.items():
            yield CounterMetricFamily(f"pictomark_{name}", meaning, status.totals.get(tally, 0))


def exposition(status: Status) -> bytes:
    return generate_latest(_StatusCollector(status))
