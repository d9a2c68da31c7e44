"""A prompt: its pictures, and what examiners have said about them. Imports no torch."""

import hashlib
import os
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, Field, StringConstraints

from pictomark.calibration.decisions import Stored
from pictomark.encoders.boxes import Box
from pictomark.encoders.pictures import MOST_PICTURES, Picture
from pictomark.errors import InputError

MOST_KEY_POINTS, MOST_WORDINGS, MOST_MODEL_ANSWERS = 100, 30, 100
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Task(StrEnum):
    DESCRIBE = "describe"
    STORY = "story"
    COMPARE = "compare"
    CHART = "chart"
    CREATIVE = "creative"

    @classmethod
    def named(cls, name: str) -> Self:
        try:
            return cls(str(name).strip().lower())
        except ValueError:
            raise InputError(f"There is no task {name!r}. Choose {', '.join(cls)}.") from None


class KeyPoint(Stored):
    """Something that a good response mentions."""

    name: Phrase
    also: tuple[Phrase, ...] = Field(default=(), max_length=MOST_WORDINGS)  # Other ways to say it.
    weight: float = Field(default=1, gt=0, le=100)
    picture: int | None = Field(default=None, ge=1, le=MOST_PICTURES)  # Which of several it is in.


class PromptSettings(Stored):
    """Whatever is None is worked out from the pictures and the question."""

    format: Literal[1] = 1
    task: Task | None = None
    # Where a single file's pictures lie, in order. One box keeps the file whole.
    panels: tuple[Box, ...] | None = Field(default=None, min_length=1, max_length=MOST_PICTURES)
    key_points: tuple[KeyPoint, ...] | None = Field(
        default=None, min_length=1, max_length=MOST_KEY_POINTS
    )
    model_answers: tuple[str, ...] = Field(default=(), max_length=MOST_MODEL_ANSWERS)

    @cached_property
    def version(self) -> str:
        """Empty if nothing is set."""
        stored = self.model_dump_json(exclude_defaults=True)
        return "" if stored == "{}" else hashlib.sha256(stored.encode()).hexdigest()[:12]


class Prompt(NamedTuple):
    picture: Picture
    settings: PromptSettings = PromptSettings()


def as_prompt(given: str | os.PathLike[str] | Picture | Prompt) -> Prompt:
    if isinstance(given, Prompt):
        return given
    return Prompt(given if isinstance(given, Picture) else Picture.read(given))


class PromptSummary(BaseModel):
    """What scoring makes of a prompt and its question."""

    task: Task
    pictures: int
    panels: tuple[Box, ...]
    printed: tuple[str, ...]
    key_points: tuple[KeyPoint, ...] = ()
