"""What stands before every page: who may come, how much they may send, and where it came from."""

import hmac
from collections.abc import Awaitable, Callable
from enum import Enum
from typing import NamedTuple, TypeVar
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from pictomark.accounts.passwords import ThrottledError
from pictomark.accounts.sessions import signed_in_with
from pictomark.errors import InputError, PictomarkError
from pictomark.server.api.gate import MAX_UPLOAD_BYTES
from pictomark.server.bodies import at_most
from pictomark.server.console import ROOT
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.replies import shown_at, waiting_reply
from pictomark.server.statuses import told

# It runs in a thread. One that must then wait returns what to await.
Page = Callable[[PageRequest], Response | Awaitable[Response]]
Same = TypeVar("Same", bound=Page)
MAX_STRANGERS_BYTES, MAX_FORM_BYTES = 8_000, 2_000_000
MAX_FILES, MAX_FIELDS = 1_000, 5_000
_OUT_OF_DATE = (
    "That form is out of date or came from another site, so nothing was changed. Go back, reload "
    "the page and try again. The console needs cookies."
)
_SIGNED_OUT = "You had been signed out, so that wasn't saved. Sign in, then go back to your page."
LIVE_HEADER = "pictomark-live"  # A script sent the form, and will show the reply in its own page.
_paths: dict[Page, str] = {}  # Of each page that can be fetched.


class Who(Enum):
    ANYONE, EXAMINERS, ADMINISTRATORS = range(3)


class Pages:
    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self.routes: list[Route] = []

    def get(self, path: str = "", who: Who = Who.EXAMINERS) -> Callable[[Same], Same]:
        return self._adding("GET", path, who, None, 0)

    def post(
        self,
        path: str = "",
        who: Who = Who.EXAMINERS,
        *,
        again: Page | None = None,
        upload: bool = False,
    ) -> Callable[[Same], Same]:
        """`again` is the form's page, which shows any problem beside what was typed."""
        most = MAX_STRANGERS_BYTES if who is Who.ANYONE else MAX_FORM_BYTES
        return self._adding("POST", path, who, again, MAX_UPLOAD_BYTES if upload else most)

    def _adding(
        self, method: str, path: str, who: Who, again: Page | None, most_bytes: int
    ) -> Callable[[Same], Same]:
        def add(page: Same) -> Same:
            door = _Door(page, who, again, most_bytes)
            if method == "GET":
                _paths[page] = self._prefix + path
            self.routes.append(Route(self._prefix + path, door.answer, methods=[method]))
            return page

        return add


class _Door(NamedTuple):
    page: Page
    who: Who
    again: Page | None
    most_bytes: int

    async def answer(self, http: Request) -> Response:
        request = PageRequest(http)
        try:
            if early := await run_in_threadpool(self._admit, request):
                return early
            if http.method == "POST":
                await self._read_form(request)
            show = self._take_form if http.method == "POST" else self.page
            reply = await run_in_threadpool(show, request)
            return reply if isinstance(reply, Response) else await reply
        except HTTPException as error:
            return request.refuse(error.status_code, error.detail)
        except PictomarkError as error:
            return request.refuse(*told(error))
        except ClientDisconnect:
            return Response(status_code=400)
        finally:
            await request.form.close()

    def _admit(self, request: PageRequest) -> Response | None:
        if request.http.method == "GET" and (waiting := waiting_reply(request)):
            return waiting
        if self.who is Who.ANYONE:
            return None
        http, request.signed_in = request.http, signed_in_with(request.database, request.secret)
        if not request.signed_in:
            if http.method == "POST":
                return request.go(f"{ROOT}/sign-in", _SIGNED_OUT)
            asked = http.scope["raw_path"] + b"?" + http.scope["query_string"]
            return request.go(f"{ROOT}/sign-in?{urlencode({'then': asked.rstrip(b'?')})}")
        if self.who is Who.ADMINISTRATORS and not request.person.administers:
            raise HTTPException(403, "Only an administrator can do that.")
        return None

    async def _read_form(self, request: PageRequest) -> None:
        http, most = request.http, self.most_bytes
        limit = f"{most // 10**6} MB" if most >= 10**6 else f"{most // 10**3} KB"
        too_large = f"That is over {limit}, so nothing was changed. Go back, and send less."
        if http.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            raise HTTPException(403, _OUT_OF_DATE)
        limited = at_most(http, most, too_large)
        try:
            request.form = await limited.form(
                max_files=MAX_FILES, max_fields=MAX_FIELDS, max_part_size=MAX_FORM_BYTES
            )
        except ValueError:
            raise HTTPException(400, "That form can't be read.") from None
        sent = request.typed("token").encode(errors="replace")
        if not hmac.compare_digest(sent, request.token.encode()):
            raise HTTPException(403, _OUT_OF_DATE)

    def _take_form(self, request: PageRequest) -> Response | Awaitable[Response]:
        """The browser is always sent onward, so that a reload never repeats the deed."""
        try:
            reply = self._try_form(request)
        except InputError as error:
            reply = request.refuse(*told(error))
        if not isinstance(reply, Response) or reply.media_type != "text/html":
            return reply
        if LIVE_HEADER in request.http.headers:
            return reply
        given = {name: quote(value, safe="") for name, value in request.http.path_params.items()}
        return shown_at(
            request, ROOT + _paths.get(self.again or self.page, "/").format(**given), reply
        )

    def _try_form(self, request: PageRequest) -> Response | Awaitable[Response]:
        try:
            return self.page(request)
        except InputError as error:
            if not self.again:
                raise
            request.status, request.problem = told(error)
            request.status = 429 if isinstance(error, ThrottledError) else request.status
            return self.again(request)
