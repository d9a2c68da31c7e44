"""A logged-in session with either generation of Open edX's queue server."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from threading import Lock
from typing import NamedTuple
from urllib.parse import urlencode

from pictomark.errors import ServiceError
from pictomark.server.outgoing import request

# An answer is JSON within JSON within JSON, where one character can take a score of bytes.
MOST_BYTES = 32_000_000
LOGGED_OUT = (301, 302, 401, 403)
LOGIN_REST_SECONDS = 60  # After a refusal. An LMS locks an account that keeps failing.
Cookies = dict[str, str]


class Generation(StrEnum):
    XQUEUE = "XQueue"
    SUBMISSIONS = "edx-submissions"


@dataclass(frozen=True)
class Account:
    address: str
    generation: Generation
    username: str
    password: str = field(repr=False)


class QueueReply(NamedTuple):
    status: int
    code: int | None  # None unless the queue itself answered, rather than something before it.
    content: str

    @property
    def ok(self) -> bool:
        return (self.status, self.code) == (200, 0)

    @property
    def logged_out(self) -> bool:
        """A wrong submission key gets a 403 too, but from the queue itself."""
        return self.status in LOGGED_OUT and self.code is None


def generation_at(address: str, cookies: Cookies | None = None) -> Generation:
    """Each greets a visitor in its own way. A wrong guess would give wrong grades."""
    match greeting := _exchange(address, {} if cookies is None else cookies, "GET", "login", {}):
        case QueueReply(200, 0, ""):
            return Generation.SUBMISSIONS
        case QueueReply(200, 1, "login_required"):
            return Generation.XQUEUE
    raise ServiceError(
        f"Its /xqueue/login/ replies as neither XQueue nor edx-submissions (HTTP "
        f"{greeting.status}). Check the address: no redirect is followed."
    )


class Session:
    """Threads can share one."""

    def __init__(self, account: Account) -> None:
        self._account, self._logging_in = account, Lock()
        self._cookies: Cookies | None = None
        self._resting_until = 0.0

    def call(self, method: str, action: str, fields: Mapping[str, str]) -> QueueReply:
        lapsed = None
        for _ in range(2):
            cookies = self._cookies_other_than(lapsed)
            answer = _exchange(self._account.address, cookies, method, action, fields)
            if not answer.logged_out:
                return answer
            lapsed = cookies
        raise ServiceError(
            f"Open edX takes the login, and then refuses the account (HTTP {answer.status}). It "
            "must be in the group `xqueue`, and be allowed more than one session."
        )

    def _cookies_other_than(self, lapsed: Cookies | None) -> Cookies:
        """Of the threads that find a session lapsed, only the first logs in."""
        with self._logging_in:
            if self._cookies is None or self._cookies is lapsed:
                self._cookies = self._log_in()
            return self._cookies

    def _log_in(self) -> Cookies:
        account = self._account
        if time.monotonic() >= self._resting_until:
            cookies: Cookies = {}
            if (found := generation_at(account.address, cookies)) is not account.generation:
                raise ServiceError(
                    f"The server is now {found}, which counts scores in another way. "
                    "Run `pictomark destinations add-edx` for it again."
                )
            login = {"username": account.username, "password": account.password}
            answer = _exchange(account.address, cookies, "POST", "login", login)
            if answer.ok:
                return cookies
            if answer.code is None:
                raise ServiceError(f"Logging in to Open edX failed (HTTP {answer.status}).")
            self._resting_until = time.monotonic() + LOGIN_REST_SECONDS
        raise ServiceError("Open edX refuses the username or the password.")


_sessions, _finding = lru_cache(maxsize=1_000)(Session), Lock()


def session_of(account: Account) -> Session:
    """One for the whole process, because by default an LMS ends an account's other sessions."""
    with _finding:
        return _sessions(account)


def _exchange(
    address: str, cookies: Cookies, method: str, action: str, fields: Mapping[str, str]
) -> QueueReply:
    """`cookies` takes in those that the server sets."""
    url, form, sent = f"{address}/xqueue/{action}/", urlencode(fields), cookies.copy()
    headers, body = {"Accept": "application/json"}, None
    if sent:
        headers["Cookie"] = "; ".join(map("=".join, sent.items()))
    if method == "POST":
        headers |= {"Content-Type": "application/x-www-form-urlencoded", "Referer": url}
        if token := sent.get("edx-csrftoken") or sent.get("csrftoken"):
            headers["X-CSRFToken"] = token
        body = form.encode()
    elif form:
        url += f"?{form}"
    reply = request(method, url, headers, body, MOST_BYTES)
    for cookie in reply.headers.getlist("Set-Cookie"):
        name, _, value = cookie.partition(";")[0].partition("=")
        cookies[name.strip()] = value.strip()
    try:
        said = json.loads(reply.body)
        return QueueReply(reply.status, int(said["return_code"]), str(said["content"]))
    except (ValueError, TypeError, KeyError):
        return QueueReply(reply.status, None, "")
