"""The Celery app. Its messages hold no work: they only tell a worker to look for some."""

from celery import Celery
from kombu.exceptions import KombuError
from redis.exceptions import RedisError

from pictomark.settings import QueueSettings
from pictomark.workers.systems import require_posix

QUEUE = "pictomark"
WAKE_TASK = "pictomark.score_waiting"
NIGHT_TASK = "pictomark.start_night"
MAX_WORKERS_WOKEN = 32


def celery_app(settings: QueueSettings) -> Celery:
    app = Celery("pictomark", set_as_current=False)
    options: dict[str, object]
    if url := settings.broker_url:
        options = {"socket_timeout": 10, "socket_connect_timeout": 3, "socket_keepalive": True}
    else:
        require_posix()
        url, folder = "filesystem://localhost", str(settings.private_folder("broker"))
        options = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), folder)
        options["polling_interval"] = 0.02
        app.conf.broker_transport = f"{__package__}.folder_transport:FolderTransport"
    app.conf.update(
        # Unlike broker_url, these two outrank a host platform's own CELERY_BROKER_URL.
        broker_read_url=url,
        broker_write_url=url,
        broker_transport_options=options,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        result_expires=None,  # Or beat would add a nightly entry of its own.
        task_default_queue=QUEUE,
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=True,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
    )
    return app


def wake_workers(app: Celery, count: int = 1) -> bool:
    """Whether the broker took the messages. If not, a worker's sweep still finds the work."""
    try:
        with app.producer_or_acquire() as producer:
            producer.connection.ensure_connection(max_retries=0)
            # A busy worker reads no messages, and would meet thousands of needless ones afterwards.
            _, unread, _ = producer.channel.queue_declare(QUEUE)
            for _ in range(min(count, MAX_WORKERS_WOKEN - unread)):
                app.send_task(WAKE_TASK, producer=producer, retry=False, ignore_result=True)
    except (KombuError, RedisError, OSError):
        return False
    return True
