"""`pictomark worker` and `pictomark serve`."""

from typing import Annotated

from typer import Option

from pictomark.cli.settings_options import BROKER, DATABASE, READERS, with_settings
from pictomark.cli.storage import open_database
from pictomark.logs import configure_logs, event_log
from pictomark.settings import QueueSettings
from pictomark.workers.systems import require_posix

Processes = Annotated[
    int | None, Option(metavar="N", help="By default, one for each GPU, or one on a CPU.")
]
log = event_log("worker")


@with_settings(READERS, DATABASE, BROKER)
def worker(settings: QueueSettings, processes: Processes = None) -> None:
    """Run this machine's Celery workers, which score what is submitted.

    Ctrl-C or SIGTERM stops them after the current batch.
    """
    require_posix()
    from pictomark.workers.supervisor import stop_on_signals, supervise

    stopping = stop_on_signals()
    _start_logging(settings)
    with open_database(settings) as database:
        database.require_writable()
        supervise(database, settings, stopping)


@with_settings(READERS, DATABASE, BROKER)
def serve(
    settings: QueueSettings,
    port: Annotated[
        int,
        Option(min=0, max=65_535, metavar="N", envvar="PICTOMARK_PORT", help="The HTTP port."),
    ] = 8_000,
    host: Annotated[
        str,
        Option(
            metavar="ADDRESS",
            envvar="PICTOMARK_HOST",
            help="The address to listen on; 0.0.0.0 for every network.",
        ),
    ] = "127.0.0.1",
    with_worker: Annotated[
        bool, Option("--worker/--no-worker", help="Whether this machine scores too.")
    ] = True,
    processes: Processes = None,
) -> None:
    """Run everything for one machine: console, HTTP API, workers, deliveries and nightly run."""
    require_posix()
    from pictomark.server.services import services
    from pictomark.workers.supervisor import stop_on_signals, supervise

    stopping = stop_on_signals()
    _start_logging(settings)
    with services(settings, host, port) as context:
        if with_worker:
            supervise(context.database, settings, stopping)
        stopping.wait()


def _start_logging(settings: QueueSettings) -> None:
    configure_logs(settings)
    if settings.model_fields_set & {"model", "calibration", "word_threshold"}:
        log.warning(
            "settings_ignored",
            "Workers score each exam with its own model, calibration and word threshold, and not "
            "those in PICTOMARK_* variables. `pictomark activate` changes an exam's.",
        )
