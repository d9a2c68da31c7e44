"""Making small clips, and reading them back."""

from fractions import Fraction

import av
import numpy as np
from PIL import Image

from pictomark.encoders.pictures import Picture

CODECS = {".mp4": "libx264", ".mov": "mpeg4", ".webm": "libvpx-vp9", ".avi": "mpeg4"}
ANIMATIONS = (".gif", ".webp", ".png")


def clip(path, images, seconds=0.1, rotation=0, **options):
    """Each image is shown for `seconds`, or for its own number in a list of them."""
    durations = [round(1000 * each) for each in np.broadcast_to(seconds, len(images))]
    if path.suffix in ANIMATIONS:
        images[0].save(path, save_all=True, append_images=images[1:], duration=durations)
        return path
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(CODECS[path.suffix.lower()], rate=10, options={"g": "12"})
        stream.cctx.width, stream.cctx.height = images[0].size
        if rotation:
            stream.set_display_rotation(rotation)
        for image, start in zip(images, np.cumsum([0, *durations]), strict=False):
            frame = av.VideoFrame.from_image(image)
            frame.pts, frame.time_base = int(start), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def greys(levels, size=(32, 16)):
    return [Image.new("RGB", size, (level,) * 3) for level in levels]


def levels_of(path):
    return [np.mean(frame) for frame in Picture.read(path).frames()]
