"""Frames sampled from a video file. Decoding needs the `video` extra."""

import io
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any

from PIL import Image

from pictomark.errors import InputError

if TYPE_CHECKING:
    from av import Packet, VideoStream
    from av.container import InputContainer

SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi"})
SAMPLED_FRAMES = 8
MAX_MINUTES, MAX_PACKETS, MAX_FRAME_PIXELS = 10, 200_000, 9_000_000
# FFmpeg is told the container, or it would also follow a playlist to other files and hosts.
# HEIC and AVIF photos share MP4's.
_CONTAINER = re.compile(
    rb"(?P<mp4>....(?:ftyp(?!hei|mif1|msf1|avi)|moov|mdat|wide))"
    rb"|(?P<matroska>\x1a\x45\xdf\xa3)|(?P<avi>RIFF....AVI )",
    re.DOTALL,
)


def container_of(content: bytes) -> str | None:
    found = _CONTAINER.match(content)
    return found.lastgroup if found else None


def sampled_places(starts: Sequence[float], end: float) -> list[int]:
    """The frames on show at the middles of equal spans, which keeps clear of fades at the ends."""
    span = (end - starts[0]) / SAMPLED_FRAMES
    return [bisect_right(starts, starts[0] + span * (at + 0.5)) - 1 for at in range(SAMPLED_FRAMES)]


def video_frames(content: bytes, name: str) -> Iterator[Image.Image]:
    try:
        import av
    except ImportError as error:
        raise InputError(
            f"{name} is a video, which needs another package. "
            "In the checkout: pip install '.[video]'"
        ) from error
    try:
        with av.open(io.BytesIO(content), "r", container_of(content)) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.cctx is None:
                raise InputError(f"{name} holds no video that we can read. Save it again as MP4.")
            if stream.cctx.width * stream.cctx.height > MAX_FRAME_PIXELS:
                raise InputError(f"{name} is larger than 4K. Save a smaller copy.")
            yield from _sampled(stream, _packets(container, stream, name))
    except (av.FFmpegError, OSError, EOFError, ValueError) as error:
        raise InputError(f"{name} is damaged or cut short. Save it again as MP4.") from error


def _packets(container: "InputContainer", stream: "VideoStream", name: str) -> "list[Packet[Any]]":
    """A browser's recording states no length, so the packets themselves are measured."""
    packets = [each for each in islice(container.demux(), MAX_PACKETS) if each.size]
    ends = [float(_end(each) * (each.time_base or 0)) for each in packets]
    seconds = max(ends, default=0) - min(ends, default=0)
    if seconds > 60 * MAX_MINUTES or len(packets) == MAX_PACKETS:
        raise InputError(f"{name} lasts over {MAX_MINUTES} minutes. Cut a shorter clip from it.")
    own = [each for each in packets if each.stream_index == stream.index]
    promised = (container.duration or 0) / 1e6
    if not own or any(each.is_corrupt for each in own) or max(ends) < 0.9 * promised - 1:
        raise EOFError
    return own


def _sampled(stream: "VideoStream", packets: "list[Packet[Any]]") -> Iterator[Image.Image]:
    """Decoding starts at the key frame before each sample, so a long clip costs little more."""
    # Trimming a clip on a phone leaves in frames that are decoded but never shown.
    kept = [each for each in packets if not each.is_discard]
    end, starts = max(map(_end, kept)), sorted(map(_start, kept))
    wanted = [starts[place] for place in sampled_places(starts, end)]
    keys = [(at, _start(each)) for at, each in enumerate(packets) if each.is_keyframe]
    for key, times in groupby(wanted, lambda t: max([at for at, s in keys if s <= t], default=0)):
        stream.cctx.flush_buffers()
        frames = (frame for each in (*packets[key:], None) for frame in stream.decode(each))
        shown = next(frames, None)
        if shown is None:
            raise EOFError
        for time in times:
            while shown.pts is not None and shown.pts < time and (later := next(frames, None)):
                shown = later
            yield shown.to_image().rotate(shown.rotation, expand=True)


def _start(packet: "Packet[Any]") -> int:
    return packet.pts if packet.pts is not None else packet.dts or 0


def _end(packet: "Packet[Any]") -> int:
    return _start(packet) + (packet.duration or 0)
