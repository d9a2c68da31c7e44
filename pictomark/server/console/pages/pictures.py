"""A prompt's picture or clip, as the learners saw it."""

from collections.abc import Awaitable

from starlette.responses import Response

from pictomark.errors import NotFoundError
from pictomark.exams.prompts import has_had_picture
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.routing import Pages
from pictomark.server.media import Media

pages = Pages("/exams/{exam}/pictures")


@pages.get("/{digest}")
def picture(request: PageRequest) -> Awaitable[Response]:
    digest = request.http.path_params["digest"]
    if not (digest.isascii() and digest.isalnum() and has_had_picture(request.exam, digest)):
        raise NotFoundError("This exam has had no such picture.")
    media: Media = request.http.app.state.media
    small, part = bool(request.asked("small")), request.asked_number("part") or 0
    return media.serve(request.http, digest, small, part)
