"""The style sheet, the script and the icon. Each kind's files are joined, and named by digest."""

import hashlib
from functools import cache
from importlib.resources import files

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from pictomark.server.console import ROOT

_NEVER_CHANGES = {"Cache-Control": "max-age=604800, immutable"}
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


@cache
def asset_address(kind: str) -> str:
    return f"{ROOT}/static/{hashlib.sha256(_content(kind)).hexdigest()[:12]}.{kind}"


async def serve_asset(http: Request) -> Response:
    if (kind := http.path_params["name"].rpartition(".")[2]) not in _TYPES:
        raise HTTPException(404)
    return Response(_content(kind), headers=_NEVER_CHANGES, media_type=_TYPES[kind])


@cache
def _content(kind: str) -> bytes:
    folders = files("pictomark.formats.results"), files(__package__) / "static"
    parts = (each for folder in folders for each in sorted(folder.iterdir(), key=str))
    return b"\n".join(each.read_bytes() for each in parts if each.name.endswith(f".{kind}"))
