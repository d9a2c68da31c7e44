"""Pictomark checks that a learner's text is about the picture that they were shown."""

from typing import TYPE_CHECKING

from pictomark.calibration.decisions import Decision
from pictomark.errors import InputError, ModelError, PictomarkError, ServiceError
from pictomark.scoring.results import Response, Result

if TYPE_CHECKING:
    from pictomark.calibrating.from_file import calibrate
    from pictomark.scoring.scorer import Scorer

__all__ = [
    "Decision",
    "InputError",
    "ModelError",
    "PictomarkError",
    "Response",
    "Result",
    "Scorer",
    "ServiceError",
    "calibrate",
]


def __getattr__(name: str) -> object:
    # Importing torch takes seconds, which the commands that only queue or read must not pay.
    if name == "Scorer":
        from pictomark.scoring.scorer import Scorer

        return Scorer
    if name == "calibrate":
        from pictomark.calibrating.from_file import calibrate

        return calibrate
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
