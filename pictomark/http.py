"""The HTTP side of `pictomark serve`."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from encoders.errors import ServiceError
from workers.logs import event_log
from workers.metrics import exposition
from workers.status import living_workers, read_status
from workers.store.database import Database

HOST = "127.0.0.1"
log = event_log("http")


def create_app(database: Database) -> FastAPI:
    app = FastAPI(title="Pictomark", openapi_url=None)

    @app.get("/health")
    def health() -> dict[str, str | int]:
        return {"status": "ok", "workers": len(living_workers(database))}

    @app.get("/metrics")
    def metrics() -> Response:
        return Response(exposition(read_status(database)), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.exception_handler(ServiceError)
    def unavailable(_request: Request, _error: ServiceError) -> Response:
        return JSONResponse({"detail": "The database can't be reached."}, 503)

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
def serving(listener: socket.socket, database: Database) -> Iterator[None]:
    """Serve from a thread, which leaves the main one, and its signals, to the supervisor."""
    server = uvicorn.Server(uvicorn.Config(create_app(database), log_config=None, access_log=False))
    thread = Thread(target=server.run, args=([listener],), daemon=True)
    log.info("listening", "Listening on {url}.", url="http://{}:{}".format(*listener.getsockname()))
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(timeout=5)
