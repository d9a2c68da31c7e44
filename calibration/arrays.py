"""Arrays, and how a calibration file holds them: NumPy's own format, in base64."""

import io
from base64 import b64decode, b64encode
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]


def _decoded(value: object) -> NDArray[Any]:
    if isinstance(value, np.ndarray):
        return value
    try:
        array = np.lib.format.read_array(io.BytesIO(b64decode(str(value), validate=True)))
    except (ValueError, EOFError, MemoryError) as error:
        raise ValueError("an array is damaged") from error
    if array.dtype.kind not in "if" or not np.isfinite(array).all():
        raise ValueError("an array holds something other than numbers")
    return array


def _encoded(array: NDArray[Any]) -> str:
    np.save(stream := io.BytesIO(), array)
    return b64encode(stream.getvalue()).decode()


StoredArray = Annotated[NDArray[Any], PlainValidator(_decoded), PlainSerializer(_encoded)]


def unit(vectors: NDArray[Any]) -> Floats:
    floats = vectors.astype(np.float32)
    floats /= np.linalg.norm(floats, axis=1, keepdims=True).clip(min=1e-9)
    return floats


def directions(vectors: Floats) -> NDArray[np.int8]:
    """A byte for each number. `unit` undoes it."""
    largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9)
    rounded: NDArray[np.int8] = (127 * vectors / largest).round().astype(np.int8)
    return rounded
