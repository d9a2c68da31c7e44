"""A prompt: its pictures, and what examiners have said about them. Imports no torch."""

import hashlib
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, StringConstraints

from pictomark.calibration.decisions import Stored
from pictomark.encoders.boxes import Box
from pictomark.encoders.pictures import MOST_PICTURES, Picture

MOST_KEY_POINTS, MOST_WORDINGS, MOST_MODEL_ANSWERS = 100, 30, 100
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Task(StrEnum):
    DESCRIBE = "describe"
    STORY = "story"
    COMPARE = "compare"
    CHART = "chart"
    CREATIVE = "creative"


class KeyPoint(Stored):
    """Something that a good response mentions."""

    name: Phrase
    also: tuple[Phrase, ...] = Field((), max_length=MOST_WORDINGS)  # Other ways to say it.
    weight: float = Field(1, gt=0, le=100)
    picture: int | None = Field(None, ge=1, le=MOST_PICTURES)  # Which of several it is in.


class PromptSettings(Stored):
    """Whatever is None is worked out from the pictures and the question."""

    format: Literal[1] = 1
    task: Task | None = None
    # Where a single file's pictures lie, in order. One box keeps the file whole.
    panels: tuple[Box, ...] | None = Field(None, min_length=1, max_length=MOST_PICTURES)
    key_points: tuple[KeyPoint, ...] | None = Field(None, min_length=1, max_length=MOST_KEY_POINTS)
    model_answers: tuple[str, ...] = Field((), max_length=MOST_MODEL_ANSWERS)

    @cached_property
    def version(self) -> str:
        """Empty if nothing is set."""
        stored = self.model_dump_json(exclude_defaults=True)
        return "" if stored == "{}" else hashlib.sha256(stored.encode()).hexdigest()[:12]


class Prompt(NamedTuple):
    picture: Picture
    settings: PromptSettings = PromptSettings()
