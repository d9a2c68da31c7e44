"""The marks that an exam can give. Imports no arrays."""

import math
from collections.abc import Collection
from functools import cached_property
from typing import Self

from pydantic import Field, ValidationError, model_validator

from pictomark.calibration.decisions import TOP_MARK, Decision, Stored
from pictomark.errors import InputError

MOST_STEPS, LARGEST_MARK, DECIMALS = 10_000, 1_000_000, 4
_USUAL_HIGHEST = (1, 5, 6, 10, 12, 15, 20, 25, 30, 40, 50, 60, 100)
_USUAL_STEPS = (10, 1, 0.5, 0.25, 0.1, 0.05, 0.01)

Mark = int | float


class Scale(Stored):
    lowest: float = Field(default=0, ge=-LARGEST_MARK)
    highest: float = Field(default=TOP_MARK, le=LARGEST_MARK)
    step: float = Field(default=0.5, ge=10**-DECIMALS)
    lowest_is_best: bool = False  # As with school grades from 1 to 6.

    @model_validator(mode="after")
    def _steps_fit(self) -> Self:
        if self.lowest >= self.highest:
            raise ValueError("the highest mark must be above the lowest")
        steps = (self.highest - self.lowest) / self.step
        if not math.isclose(steps, round(steps)):
            raise ValueError(
                "there must be a whole number of steps from the lowest mark to the highest"
            )
        if steps > MOST_STEPS:
            raise ValueError(f"it may have at most {MOST_STEPS:,} steps")
        return self

    @classmethod
    def of(cls, lowest: float, highest: float, step: float) -> Self:
        """From a user's numbers, with an error that they can act on."""
        try:
            return cls(lowest=lowest, highest=highest, step=step)
        except ValidationError as error:
            problem = error.errors()[0]
            detail = ": ".join([*map(str, problem["loc"]), problem["msg"]])
            raise InputError(
                f"That scale can't be used: {detail.removeprefix('Value error, ')}."
            ) from None

    @classmethod
    def parse(cls, written: str) -> Self:
        """From LOWEST:HIGHEST:STEP."""
        try:
            lowest, highest, step = map(float, written.split(":"))
        except ValueError:
            raise InputError("Write the scale as LOWEST:HIGHEST:STEP, such as 0:20:0.5.") from None
        return cls.of(lowest, highest, step)

    @classmethod
    def inferred(cls, marks: Collection[float]) -> Self:
        """A usual scale that holds these marks, since a sample may lack the best and the worst."""
        lowest, top = min(0, math.floor(min(marks))), max(marks)
        highest = next((each for each in _USUAL_HIGHEST if each >= top), math.ceil(top))
        span = highest - lowest
        steps = [s for s in _USUAL_STEPS if span / s <= 200 or s >= 1]
        steps = [s for s in steps if s <= 1 or (highest % s == lowest % s == 0 and span >= 4 * s)]
        steps = [s for s in steps if span / s <= MOST_STEPS] or [span / 1_000]
        # Means of several marks lie on no usual step, and get the finest.
        fitting = (s for s in steps if all(round(m / s, DECIMALS) % 1 == 0 for m in marks))
        return cls.of(lowest, highest, next(fitting, steps[-1]))

    def __str__(self) -> str:
        return f"{self.worst} to {self.best} in steps of {_plain(self.step)}"

    @cached_property
    def worst(self) -> Mark:
        return _plain(self.highest if self.lowest_is_best else self.lowest)

    @cached_property
    def best(self) -> Mark:
        return _plain(self.lowest if self.lowest_is_best else self.highest)

    def holds(self, mark: float) -> bool:
        """Whether it is in range. An examiner's mark may lie between steps."""
        return self.lowest <= mark <= self.highest

    def rounded(self, value: float) -> Mark:
        """The nearest mark. A tie goes to the better one."""
        value = min(max(value, self.lowest), self.highest)
        steps = math.floor(abs(value - self.worst) / self.step + 0.5 + 1e-9)
        return _plain(self.worst + math.copysign(steps * self.step, self.best - self.worst))

    def share(self, mark: float) -> float:
        """From 0 for the worst mark to 1 for the best."""
        return (mark - self.worst) / (self.best - self.worst)

    def from_share(self, share: float) -> Mark:
        return self.rounded(self.worst + share * (self.best - self.worst))

    def converted(self, mark: float, source: "Scale") -> Mark:
        """A mark that was given on `source`. One on this very scale stays as it is."""
        return _plain(mark) if source == self else self.from_share(source.share(mark))

    def mark(self, share: float, decision: Decision) -> Mark:
        """Off topic gets the worst mark, and doubt never does."""
        if decision is Decision.OFF_TOPIC:
            return self.worst
        one_step = self.step / (self.highest - self.lowest)
        return self.from_share(max(share, one_step) if decision is Decision.REVIEW else share)


def _plain(value: float) -> Mark:
    """Without the dust of floats, and 5 in place of 5.0."""
    value = round(value, DECIMALS)
    return int(value) if value % 1 == 0 else value
