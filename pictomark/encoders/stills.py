"""Decoding a photo, a drawing or an animation as a person sees it, in bounded memory."""

import io
import math
import re
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

import pillow_heif
from PIL import ExifTags, Image, ImageChops, ImageFilter, ImageOps, ImageSequence

from pictomark.encoders import video
from pictomark.errors import InputError

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
ANIMATED = ("GIF", "WEBP", "PNG", "AVIF")
SUFFIXES = frozenset({
    ".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif",
    ".heic", ".heif",
})  # fmt: skip
# Teachers have pictures in these too. They are found, so that their error can give the remedy.
UNREAD_SUFFIXES = frozenset({".pdf", ".svg"})
MAX_PIXELS = 80_000_000
MAX_ANIMATION_PIXELS = 2_000_000_000  # In all its frames, each of which must be decoded.
MAX_ELONGATION = 50  # The long side over the short one.
# A picture of more pixels than the first is reduced to at most the second as it is decoded.
LARGE_PIXELS, REDUCED_PIXELS = 13_000_000, 6_000_000
USUAL_MILLISECONDS = 100  # For which browsers show a frame that states no duration.
BAND_ROWS = 64
PALE = 230  # From this level of grey, ink doesn't show on white.
DARK_PAPER = (80, 80, 80)  # Black lines show on it too.

Cropper = Callable[[tuple[int, int, int, int]], Image.Image]
_UNREAD = re.compile(rb"(?P<PDF>%PDF-)|(?P<SVG>(?:\xef\xbb\xbf)?\s*(?=<).*?<svg[\s>])", re.DOTALL)
_ONE_LARGE_DECODE = threading.Lock()

# Memory in blocks this large goes back to the system. Smaller ones stay with each thread.
Image.core.set_block_size(64 * 2**20)  # type: ignore[attr-defined]
pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def still_frames(content: bytes, name: str) -> Iterator[Image.Image]:
    """A still's one image, or an animation's sampled frames."""
    with _opened(content, name) as image:
        large = image.width * image.height > LARGE_PIXELS
        with _ONE_LARGE_DECODE if large else nullcontext():
            frames = [_as_seen(image, place, content) for place in _sampled_places(image, name)]
            image.close()
    del image  # Some decoders keep their own copy of the pixels.
    yield from frames


def animation_format(content: bytes, name: str) -> str | None:
    with _opened(content, name) as image:
        return str(image.format).lower() if _frame_count(image) > 1 else None


def require_usual_shape(image: Image.Image, name: str) -> None:
    if max(image.size) > MAX_ELONGATION * min(image.size):
        raise InputError(
            f"{name} is {image.width:,} by {image.height:,} pixels. One side can be at most "
            f"{MAX_ELONGATION} times as long as the other. Crop it, or cut it into several files."
        )


@contextmanager
def _opened(content: bytes, name: str) -> Iterator[Image.Image]:
    if unread := _UNREAD.match(content[:4_096]):
        raise InputError(
            f"{name} is in {unread.lastgroup} format, which Pictomark doesn't read. "
            "Export the picture as PNG or JPEG, or take a screenshot of it."
        )
    too_large = f"{name} has over {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
    try:
        image = Image.open(io.BytesIO(content), formats=FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise InputError(too_large)
        require_usual_shape(image, name)
        yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(too_large) from error
    except (
        OSError, SyntaxError, ValueError, EOFError, IndexError, RuntimeError, struct.error
    ) as error:  # fmt: skip
        raise InputError(
            f"{name} is damaged or isn't a picture. Save it again as JPEG or PNG."
        ) from error


def _frame_count(image: Image.Image) -> int:
    # A JPEG's or TIFF's further images are previews or pages, and not later moments.
    return getattr(image, "n_frames", 1) if image.format in ANIMATED else 1


def _sampled_places(image: Image.Image, name: str) -> list[int]:
    if (count := _frame_count(image)) == 1:
        return [image.tell()]
    pixels = image.width * image.height
    if count > video.MAX_PACKETS or count * pixels > MAX_ANIMATION_PIXELS:
        raise InputError(f"{name} is too long an animation. Save it as MP4.")
    if pixels > LARGE_PIXELS:
        raise InputError(f"{name} is an animation larger than 4K. Save a smaller copy.")
    times = [0.0]
    for frame in ImageSequence.Iterator(image):
        frame.load()  # A WebP frame's duration is known only then.
        times.append(times[-1] + (frame.info.get("duration") or USUAL_MILLISECONDS))
    return video.sampled_places(times[:-1], times[-1])


def _as_seen(image: Image.Image, place: int, content: bytes) -> Image.Image:
    image.seek(place)
    if image.width * image.height > LARGE_PIXELS:
        factor = _reduction(image)
        image.draft(None, (image.width // factor, image.height // factor))
        if image.format == "WEBP":
            crop = _webp_cropper(content)
        else:
            image.load()
            crop = image.crop
        seen = _in_colour(image, _reduction(image), crop)
    else:
        image.load()
        seen = _in_colour(image, 1, image.crop)
    seen.info["exif"] = _orientation(image)
    ImageOps.exif_transpose(seen, in_place=True)
    seen.info.clear()
    if seen.mode == "RGB":
        return seen
    paper = Image.new("RGBA", seen.size, DARK_PAPER if _lost_on_white(seen) else "white")
    return Image.alpha_composite(paper, seen).convert("RGB")


def _orientation(image: Image.Image) -> bytes:
    exif = Image.Exif()
    if (turn := image.getexif().get(ExifTags.Base.Orientation, 1)) in range(2, 9):
        exif[ExifTags.Base.Orientation] = int(turn)
    return exif.tobytes()


def _reduction(image: Image.Image) -> int:
    return math.ceil(math.sqrt(image.width * image.height / REDUCED_PIXELS))


def _webp_cropper(content: bytes) -> Cropper:
    """Pillow holds four copies of a WebP's pixels as it decodes them, and OpenCV two."""
    import cv2
    import numpy as np

    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("damaged")
    order = [2, 1, 0, 3][: pixels.shape[2]]
    return lambda box: Image.fromarray(pixels[box[1] : box[3], box[0] : box[2], order])


def _in_colour(image: Image.Image, factor: int, crop: Cropper) -> Image.Image:
    """RGB or RGBA, reduced by the factor. Band by band, so that there is no second full copy."""
    mode, rows = "RGBA" if image.has_transparency_data else "RGB", BAND_ROWS * factor
    bands = [
        (0, top, image.width, min(top + rows, image.height)) for top in range(0, image.height, rows)
    ]
    white = 65_535
    if image.mode == "F":
        white = 255 if any(_brightest(image.crop(edges)) > 1 for edges in bands) else 1
    whole = Image.new(mode, (math.ceil(image.width / factor), math.ceil(image.height / factor)))
    for edges in bands:
        band = crop(edges)
        if band.mode.startswith(("I", "F")):
            band = _eight_bit_grey(band, white)
        whole.paste(band.convert(mode).reduce(factor), (0, edges[1] // factor))
    return whole


def _brightest(image: Image.Image) -> float:
    import numpy as np

    return float(np.nan_to_num(np.asarray(image)).max())


def _eight_bit_grey(image: Image.Image, white: int) -> Image.Image:
    """Unless they are scaled first, Pillow clips 16-bit levels to white, and floats to black."""
    import numpy as np

    levels = np.nan_to_num(np.asarray(image))
    grey = (levels.astype(np.float32) * (255 / white)).clip(0, 255).round().astype(np.uint8)
    if (clear := image.info.get("transparency")) is not None:
        grey[levels == clear] = 255
    return Image.fromarray(grey)


def _lost_on_white(image: Image.Image) -> bool:
    """Whether much of a transparent picture's outline is pale, with nothing darker beside it."""
    factor = math.ceil(max(image.size) / 512)

    def anywhere(mask: Image.Image, reach: int = 0) -> Image.Image:
        small = mask.reduce(factor).point(lambda level: 255 * (level > 0))
        return small.filter(ImageFilter.MaxFilter(2 * reach + 1)) if reach else small

    ink = image.getchannel("A").point(lambda alpha: 255 * (alpha > 32))
    if ink.histogram()[0] < 0.2 * image.width * image.height:
        return False  # Only a margin or the corners are clear.
    dark = image.convert("L").point(lambda level: 255 * (level < PALE))
    outline = ImageChops.darker(anywhere(ink), anywhere(ImageChops.invert(ink), 1))
    lost = ImageChops.subtract(outline, anywhere(ImageChops.darker(ink, dark), 3))
    return lost.histogram()[255] > 0.3 * outline.histogram()[255]
