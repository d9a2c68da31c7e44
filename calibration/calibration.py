"""A calibration: how one model's raw scores become probabilities, decisions and marks."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from calibration.decisions import Probability, Thresholds, logistic, logit
from calibration.exam import Exam
from calibration.guarantee import Risk
from calibration.marker import Marker
from encoders.errors import ModelError
from encoders.files import replacing

FILE_NAME = "calibration.json"


class Calibration(Thresholds):
    """Its own curve and thresholds serve any picture that isn't one of `exam`'s."""

    format: Literal[1]
    model: str
    fitted_on: str = ""
    risk: Risk
    slope: float = Field(gt=0)
    intercept: float
    second_reading: tuple[Probability, Probability]  # The first reader's relevance: from, to.
    word_slope: float = Field(gt=0)
    word_intercept: float
    word_threshold: Probability
    exam: Exam | None = None
    marker: Marker | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.second_reading[0] > self.second_reading[1]:
            raise ValueError("second_reading should give its lower end first")
        if self.marker and not self.exam:
            raise ValueError("a marker needs its exam")
        return self

    @classmethod
    def load(cls, path: Path) -> Self:
        """From the file, or from the folder that holds it."""
        path = path / FILE_NAME if path.is_dir() else path
        try:
            return cls.model_validate_json(path.read_bytes())
        except OSError as error:
            raise ModelError(
                f"Can't read the calibration {path}: {error.strerror}. `pictomark calibrate` makes "
                "one for an exam, and `pictomark train calibration` a model's own."
            ) from error
        except ValidationError as error:
            problem = error.errors()[0]
            detail = ": ".join([*map(str, problem["loc"]), problem["msg"]])
            raise ModelError(
                f"{path} isn't a calibration that this release can read ({detail})."
            ) from error

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_text(self.model_dump_json(indent=1, exclude_none=True) + "\n", "utf-8")

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.model_dump_json(exclude_none=True).encode()).hexdigest()[:12]

    def relevance(self, score: float) -> float:
        return logistic(self.slope * score + self.intercept)

    def score_at(self, relevance: float) -> float:
        """The raw score that has this relevance."""
        return (logit(relevance) - self.intercept) / self.slope

    def word_probability(self, suspicion: float) -> float:
        return logistic(self.word_slope * suspicion + self.word_intercept)

    def suspicion_at(self, probability: float) -> float:
        """The raw suspicion of a word that has this probability of being wrong."""
        return (logit(probability) - self.word_intercept) / self.word_slope
