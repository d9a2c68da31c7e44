"""A prompt's picture or clip, as the learners saw it."""

from collections.abc import Awaitable

from starlette.responses import Response

from encoders.errors import NotFoundError
from pictomark.console.routing import Pages
from pictomark.console.visit import Visit
from pictomark.web.media import Media
from workers.prompts import has_had_picture

pages = Pages("/exams/{exam}/pictures")


@pages.get("/{digest}")
def picture(visit: Visit) -> Awaitable[Response]:
    digest = visit.request.path_params["digest"]
    if not (digest.isascii() and digest.isalnum() and has_had_picture(visit.exam, digest)):
        raise NotFoundError("This exam has had no such picture.")
    media: Media = visit.request.app.state.media
    return media.serve(visit.request, digest, bool(visit.asked("small")))
