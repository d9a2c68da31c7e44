"""A prompt's picture or clip, in a form that every browser shows."""

import io
from fractions import Fraction
from typing import Any, NamedTuple

from pictomark.encoders.pictures import THUMBNAIL, Picture
from pictomark.encoders.stills import animation_format
from pictomark.encoders.video import container_of
from pictomark.errors import InputError

LARGEST_STILL = (1_600, 1_600)
LARGEST_CLIP_SIDE = 960
MILLISECOND = Fraction(1, 1_000)
# For each container: its media type, and the codecs of picture and sound that play everywhere.
_PLAYABLE = {
    "mp4": ("video/mp4", {"h264", "aac", "mp3"}),
    "matroska": ("video/webm", {"vp8", "vp9", "opus", "vorbis"}),
}


class Rendition(NamedTuple):
    content: bytes
    media_type: str


def rendition(picture: Picture, small: bool) -> Rendition:
    if not small and (container := container_of(picture.content)):
        return _clip(picture, container)
    if not small and picture.is_clip:
        return Rendition(
            picture.content, f"image/{animation_format(picture.content, picture.name)}"
        )
    # As the model sees it, and without metadata, whose caption could give the answer away.
    still = picture.still()
    still.thumbnail(THUMBNAIL if small else LARGEST_STILL)
    still.info.clear()
    still.save(stream := io.BytesIO(), "JPEG", quality=90)
    return Rendition(stream.getvalue(), "image/jpeg")


def _clip(picture: Picture, container: str) -> Rendition:
    try:
        import av
    except ImportError as error:
        raise InputError("A clip needs another package: pip install '.[video]'") from error
    with av.open(io.BytesIO(picture.content), "r", container) as source:
        video, sound = source.streams.best("video"), source.streams.best("audio")
        streams: list[Any] = [each for each in (video, sound) if each and each.cctx]
        media_type, codecs = _PLAYABLE.get(container, ("", set()))
        if (
            {each.cctx.codec.canonical_name for each in streams} <= codecs
            and streams[0].cctx.pix_fmt in ("yuv420p", "yuvj420p")
            and (container == "mp4" or b"webm" in picture.content[:64])
        ):
            return Rendition(picture.content, media_type)
        with av.open(converted := io.BytesIO(), "w", "mp4") as target:
            _convert(source, streams, target)
    return Rendition(converted.getvalue(), "video/mp4")


def _convert(source: Any, streams: list[Any], target: Any) -> None:
    """To H.264 and AAC. `streams` has the picture first."""
    original = streams[0]
    shrink = min(LARGEST_CLIP_SIDE / max(original.cctx.width, original.cctx.height), 1)
    video = target.add_stream("libx264", options={"preset": "veryfast"}, pix_fmt="yuv420p")
    video.cctx.width, video.cctx.height = (
        max(2 * round(side * shrink / 2), 2) for side in (original.cctx.width, original.cctx.height)
    )
    video.cctx.time_base = MILLISECOND
    sound = target.add_stream("aac", rate=48_000) if len(streams) > 1 else None
    shown_at = -1
    for packet in source.demux(streams):
        for frame in packet.decode():
            if sound and packet.stream.type == "audio":
                frame.pts = None  # The encoder then counts the samples itself.
                target.mux(sound.encode(frame))
                continue
            if shown_at < 0 and frame.rotation:
                video.set_display_rotation(frame.rotation)
            start = (original.start_time or 0) * original.time_base
            shown_at = max(round(((frame.time or 0) - start) / MILLISECOND), shown_at + 1)
            frame.pts, frame.time_base, frame.pict_type = shown_at, MILLISECOND, 0
            target.mux(video.encode(frame))
    for stream in filter(None, (video, sound)):
        target.mux(stream.encode())
