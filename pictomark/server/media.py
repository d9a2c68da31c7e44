"""Serving prompts' pictures and clips to a browser that has shown its right to them."""

import asyncio
import re
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, LargeBinary, func, select
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from pictomark.db.database import Database
from pictomark.db.tables import pictures
from pictomark.encoders.picture_pack import count_in
from pictomark.encoders.pictures import Picture
from pictomark.encoders.video import container_of
from pictomark.errors import NotFoundError
from pictomark.server.renditions import Rendition, rendition

KEPT_BYTES = 300_000_000
LARGEST_PART = 4_000_000  # Or each viewer of a clip would hold a copy of it.


class MediaLayout(NamedTuple):
    is_video: bool
    pictures: int


def layout_of(database: Database, digest: str) -> MediaLayout:
    opening = _read(database, digest, func.substr(pictures.c.content, 1, 32, type_=LargeBinary))
    return MediaLayout(container_of(opening) is not None, count_in(opening))


class Media:
    """Each rendition is made once, and those who wait for it hold no thread."""

    def __init__(self, database: Database, cached_seconds: int) -> None:
        self._database, self._makers = database, ThreadPoolExecutor(4)
        self._made: dict[tuple[str, bool, int], Future[Rendition]] = {}  # The last used is last.
        self._headers = {
            "Accept-Ranges": "bytes",
            "Cache-Control": f"private, max-age={cached_seconds}",
            "X-Content-Type-Options": "nosniff",
        }

    async def serve(self, request: Request, digest: str, small: bool, part: int) -> Response:
        """`part` is one of several pictures, from 1, or else 0."""
        # It may have been erased since it was made.
        await run_in_threadpool(_read, self._database, digest, pictures.c.digest)
        key = digest, small, part
        making = self._made.pop(key, None)
        if making is None or (making.done() and making.exception()):
            making = self._makers.submit(self._make, *key)
            self._forget_the_oldest()
        self._made[key] = making
        made = await asyncio.shield(asyncio.wrap_future(making))
        return _part_of(made, request.headers.get("range", ""), self._headers)

    def _make(self, digest: str, small: bool, part: int) -> Rendition:
        whole = Picture(_read(self._database, digest, pictures.c.content))
        if part > len(parts := whole.parts()):
            raise NotFoundError("This prompt has no such picture.")
        return rendition(parts[part - 1] if part else whole, small)

    def _forget_the_oldest(self) -> None:
        room = KEPT_BYTES
        for key, making in reversed(list(self._made.items())):
            if making.done() and not making.exception():
                room -= len(making.result().content)
                if room < 0:
                    del self._made[key]


def _read(database: Database, digest: str, column: ColumnElement[Any]) -> Any:
    with database.reading() as connection:
        if found := connection.scalar(select(column).where(pictures.c.digest == digest)):
            return found
    raise NotFoundError("That picture has been removed.")


def _part_of(made: Rendition, wanted: str, headers: dict[str, str]) -> Response:
    """Browsers seek in a clip by ranges, and Safari plays none without them."""
    content, size = made.content, len(made.content)
    if not (bounds := re.fullmatch(r"bytes=([0-9]{1,12})-([0-9]{0,12})", wanted)):
        return Response(content, 200, headers, made.media_type)
    first = int(bounds[1])
    last = min(int(bounds[2] or first + LARGEST_PART), size - 1)
    if first > last:
        return Response(None, 416, {"Content-Range": f"bytes */{size}"})
    headers = headers | {"Content-Range": f"bytes {first}-{last}/{size}"}
    return Response(memoryview(content)[first : last + 1], 206, headers, made.media_type)
