"""The text printed in a picture, read once with RapidOCR and then cached."""

import json
import math
import threading
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from pictomark.encoders.boxes import Box
from pictomark.encoders.crops import cropped
from pictomark.encoders.disk_cache import DiskCache
from pictomark.encoders.pictures import Picture
from pictomark.errors import ModelError

READING = 1  # Raise it with any change here that alters the lines.
MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
READ_PIXELS, SEARCH_PIXELS = 4_000_000, 800_000  # Lines are found on a smaller copy.
# Time grows with the lines' length, counted here in line heights: about 2,500 letters in all.
MOST_LENGTH, MOST_LINE_LENGTH, LEAST_LINE_LENGTH = 1_200, 100, 2
LINE_HEIGHT = 48  # In pixels, as the network takes a line in.
LEAST_CONFIDENCE = 0.5
UPRIGHT_SHAPE = 1.5  # A box this many times as high as wide may hold a turned line.

_ONE_READING = threading.Lock()


class PrintedLine(NamedTuple):
    text: str
    box: Box
    confidence: float


def printed_lines(picture: Picture, cache_folder: Path) -> list[PrintedLine]:
    """From top to bottom. For several pictures, ask about each of their `parts()`."""
    stored = DiskCache(cache_folder).remembered(
        f"printed text {READING} {version('rapidocr')} {picture.digest}",
        lambda: json.dumps(_read(picture.still())).encode(),
    )
    return [PrintedLine(text, Box(*box), sure) for text, box, sure in json.loads(stored)]


def _read(image: Image.Image) -> list[PrintedLine]:
    image = _within(image, READ_PIXELS)
    with _ONE_READING:
        engine = _engine()  # New pictures are rare, so it isn't kept.
        lines = [_line(engine, image, box) for box in _affordable(_boxes(engine, image), image)]
    return [each for each in lines if each.text and each.confidence >= LEAST_CONFIDENCE]


def _engine() -> Any:
    import rapidocr

    # Given a model's path, RapidOCR never tries to download it.
    paths = {step: Path(rapidocr.__file__).with_name("models") / MODELS[step] for step in MODELS}
    if missing := [path.name for path in paths.values() if not path.is_file()]:
        raise ModelError(
            f"The installed rapidocr has no {missing[0]}, which reads the words in pictures. "
            "Install it again: pip install --force-reinstall 'rapidocr>=3.10,<3.11'"
        )
    return rapidocr.RapidOCR(
        params={
            **{f"{step}.model_path": str(path) for step, path in paths.items()},
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "Global.use_preprocess_img": False,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "Det.limit_type": "min",
            "Det.limit_side_len": 32,
            "Rec.rec_img_shape": [3, LINE_HEIGHT, LEAST_LINE_LENGTH * LINE_HEIGHT],
        }
    )


def _within(image: Image.Image, pixels: int) -> Image.Image:
    scale = math.sqrt(pixels / (image.width * image.height))
    if scale >= 1:
        return image
    return image.resize((math.ceil(image.width * scale), math.ceil(image.height * scale)))


def _boxes(engine: Any, image: Image.Image) -> list[Box]:
    small = _within(image, SEARCH_PIXELS)
    found = getattr(engine(small, use_det=True, use_rec=False), "boxes", None)
    shares = [] if found is None else (found / small.size).clip(0, 1).round(4)
    return [Box(*each.min(axis=0).tolist(), *each.max(axis=0).tolist()) for each in shares]


def _affordable(boxes: list[Box], image: Image.Image) -> list[Box]:
    """Of a page full of print, the largest letters are read."""

    def sides(box: Box) -> list[int]:
        return sorted(cropped(image, box).size)

    kept, spent = set(), 0.0
    for box in sorted(boxes, key=lambda box: -sides(box)[0]):
        short, long = sides(box)
        length = max(long / short, LEAST_LINE_LENGTH)
        if length <= MOST_LINE_LENGTH and spent + length <= MOST_LENGTH:
            kept.add(box)
            spent += length
    return [box for box in boxes if box in kept]


def _line(engine: Any, image: Image.Image, box: Box) -> PrintedLine:
    """An axis label may run up or down, and a lone digit is tall too: the surest reading wins."""
    crop = cropped(image, box)
    turns = [0]
    if crop.height >= UPRIGHT_SHAPE * crop.width:
        turns = [-90, 90] if crop.height >= 2 * UPRIGHT_SHAPE * crop.width else [0, -90, 90]
    readings = []
    for turn in turns:
        read = engine(crop.rotate(turn, expand=True), use_det=False, use_rec=True)
        readings.append(PrintedLine(read.txts[0].strip(), box, round(float(read.scores[0]), 3)))
    return max(readings, key=lambda each: each.confidence)
