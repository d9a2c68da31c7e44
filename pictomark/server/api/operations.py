"""For load balancers and monitoring."""

from fastapi import APIRouter, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from pictomark.db.room import write_problem
from pictomark.errors import ServiceError
from pictomark.server.api.errors import ERRORS
from pictomark.server.api.gate import NEEDS_KEY, context_of
from pictomark.server.api.models import Health
from pictomark.workers.metrics import exposition
from pictomark.workers.status import living_workers, read_status

router = APIRouter(tags=["operations"])


@router.get("/health")
async def health() -> Health:
    """The server is running."""
    return Health(status="ok")


@router.get("/ready", responses={503: ERRORS[503] | {"description": "It isn't ready."}})
def ready(request: Request, workers: bool = False) -> Health:
    """The database can be reached and has room. With `workers`, a worker must be running too."""
    database = context_of(request).database
    if problem := write_problem(database):
        raise ServiceError(problem)
    if workers and not living_workers(database):
        raise HTTPException(503, "No worker is running, so responses would wait.")
    return Health(status="ok")


@router.get("/metrics", dependencies=[NEEDS_KEY], responses=ERRORS, response_class=Response)
def metrics(request: Request) -> Response:
    """For Prometheus. It takes a key made with `--metrics`."""
    status = read_status(context_of(request).database)
    return Response(exposition(status), media_type=CONTENT_TYPE_PLAIN_0_0_4)
