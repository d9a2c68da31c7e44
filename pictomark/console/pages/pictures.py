"""A prompt's picture, as the model sees it and as any browser can show it."""

import io
import math
from functools import lru_cache

from PIL import Image
from starlette.responses import Response

from encoders.errors import NotFoundError
from encoders.pictures import THUMBNAIL
from pictomark.console.headers import NEVER_CHANGES
from pictomark.console.routing import Pages
from pictomark.console.visit import Visit
from workers.prompts import has_had_picture, stored_picture
from workers.store.database import Database

LARGE = (1_400, 1_400)
FRAMES_IN_A_ROW, GAP = 3, 8
pages = Pages("/exams/{exam}/pictures")


@pages.get("/{digest}")
def picture(visit: Visit) -> Response:
    digest = visit.request.path_params["digest"]
    if not (digest.isascii() and digest.isalnum() and has_had_picture(visit.exam, digest)):
        raise NotFoundError("This exam has had no such picture.")
    content = _as_jpeg(visit.database, digest, THUMBNAIL if visit.asked("small") else LARGE)
    return Response(content, headers=NEVER_CHANGES, media_type="image/jpeg")


@lru_cache(128)
def _as_jpeg(database: Database, digest: str, size: tuple[int, int]) -> bytes:
    """A clip's sampled frames stand side by side, in order."""
    frames = []
    for frame in stored_picture(database, digest, "The picture").frames():
        frame.thumbnail(size)
        frames.append(frame)
    across = min(len(frames), FRAMES_IN_A_ROW)
    width, height = frames[0].width + GAP, frames[0].height + GAP
    whole = across * width - GAP, math.ceil(len(frames) / across) * height - GAP
    sheet = Image.new("RGB", whole, "white")
    for place, frame in enumerate(frames):
        sheet.paste(frame, (place % across * width, place // across * height))
    sheet.thumbnail(size)
    sheet.save(stream := io.BytesIO(), "JPEG", quality=88)
    return stream.getvalue()
