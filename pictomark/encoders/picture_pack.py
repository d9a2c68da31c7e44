"""Several picture files as one: how they are stored, and how they are shown together.

A pack is SIGNATURE, a byte for the format, a byte for the count, each file's length in four bytes,
and then the files. It holds no names or dates, so the same pictures always give the same digest.
"""

import math
import struct
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from PIL import Image, ImageDraw, ImageOps

from pictomark.errors import InputError

SIGNATURE, FORMAT = b"\x89Pictomark pictures\n", 1
CELL, GUTTER, NUMBER_HEIGHT = 512, 16, 56


def is_pack(content: bytes) -> bool:
    return content.startswith(SIGNATURE)


def count_in(opening: bytes) -> int:
    """How many pictures a stored picture holds, from its first bytes."""
    return opening[len(SIGNATURE) + 1] if is_pack(opening) else 1


def packed(files: Sequence[bytes]) -> bytes:
    header = struct.pack(f">BB{len(files)}I", FORMAT, len(files), *map(len, files))
    return b"".join([SIGNATURE, header, *files])


def unpacked(content: bytes, name: str) -> list[bytes]:
    damaged = InputError(f"{name} is a damaged set of pictures. Add its pictures again.")
    try:
        version, count = struct.unpack_from(">BB", content, len(SIGNATURE))
        if version > FORMAT:
            raise InputError(f"{name} was saved by a later release. Upgrade Pictomark.")
        lengths = struct.unpack_from(f">{count}I", content, len(SIGNATURE) + 2)
    except struct.error as error:
        raise damaged from error
    ends = list(accumulate(lengths, initial=len(SIGNATURE) + 2 + 4 * count))
    files = [content[start:end] for start, end in pairwise(ends)]
    if version != FORMAT or count < 2 or ends[-1] != len(content) or any(map(is_pack, files)):
        raise damaged
    return files


def numbered_sheet(images: Iterable[Image.Image]) -> Image.Image:
    """Up to three side by side, and more in a grid."""
    small = [ImageOps.contain(each, (CELL, CELL)) for each in images]
    columns = len(small) if len(small) <= 3 else math.ceil(math.sqrt(len(small)))
    width = max(CELL // 4, *(each.width for each in small)) + GUTTER
    height = max(each.height for each in small) + NUMBER_HEIGHT + GUTTER
    size = (columns * width + GUTTER, math.ceil(len(small) / columns) * height)
    sheet = Image.new("RGB", size, "white")
    for place, image in enumerate(small):
        middle = place % columns * width + (width + GUTTER) // 2
        top = place // columns * height + NUMBER_HEIGHT
        sheet.paste(image, (middle - image.width // 2, top))
        ImageDraw.Draw(sheet).text(
            (middle, top - 8), str(place + 1), "black", anchor="ms", font_size=NUMBER_HEIGHT - 8
        )
    return sheet
