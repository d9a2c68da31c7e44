"""The HTTP side of `pictomark serve`."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn
from fastapi import FastAPI, HTTPException

from encoders.errors import ServiceError
from workers.jobs import JobQueue

HOST = "127.0.0.1"
log = logging.getLogger("pictomark.http")


def create_app(queue: JobQueue) -> FastAPI:
    app = FastAPI(title="Pictomark", openapi_url=None)

    @app.get("/health")
    def health() -> dict[str, str | bool]:
        try:
            return {"status": "ok", "backlog": queue.has_work()}
        except ServiceError as error:
            raise HTTPException(503, "The database can't be reached.") from error

    return app


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise ServiceError(
            f"Can't listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another with --port."
        ) from error


@contextmanager
def serving(listener: socket.socket, queue: JobQueue) -> Iterator[None]:
    """Serve from a thread, which leaves the main one, and its signals, to Celery."""
    server = uvicorn.Server(uvicorn.Config(create_app(queue), log_config=None, access_log=False))
    thread = Thread(target=server.run, args=([listener],), daemon=True)
    log.info("Health check: http://%s:%d/health", *listener.getsockname())
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(timeout=5)
