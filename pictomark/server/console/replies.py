"""The page that answers a form is shown at an address of its own, so a reload sends nothing again.

It waits in the database, since the browser's next request may reach another server.
"""

import secrets

from sqlalchemy import delete, insert
from starlette.responses import Response

from pictomark.accounts.keys import digest_of
from pictomark.db.dialects import clock
from pictomark.db.people_tables import replies
from pictomark.server.console.page_request import PageRequest

REPLY, KEPT_SECONDS = "reply", 30


def shown_at(request: PageRequest, path: str, page: Response) -> Response:
    """`path` is the form's own page, which is what a reload then shows."""
    ticket = secrets.token_urlsafe(12)
    row = {"digest": _digest(request, ticket), "status": page.status_code, "page": page.body}
    with request.database.transaction() as connection:
        expires_at = clock(connection) + KEPT_SECONDS
        connection.execute(insert(replies).values(**row, expires_at=expires_at))
    query = request.http.url.include_query_params(**{REPLY: ticket}).query
    onward = request.go(f"{path}?{query}")
    for cookie in page.headers.getlist("set-cookie"):
        onward.headers.append("set-cookie", cookie)
    return onward


def waiting_reply(request: PageRequest) -> Response | None:
    """Only once, and only for the browser that sent the form."""
    if not (ticket := request.asked(REPLY)):
        return None
    taken = delete(replies).where(replies.c.digest == _digest(request, ticket))
    with request.database.transaction() as connection:
        row = connection.execute(taken.returning(replies)).one_or_none()
    return row and Response(row.page, row.status, media_type="text/html")


def _digest(request: PageRequest, ticket: str) -> str:
    return digest_of(f"{request.secret} {ticket}")
