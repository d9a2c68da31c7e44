"""What goes into scoring, and what comes out. Offsets count code points in the submitted text."""

import json
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, WithJsonSchema, computed_field

from pictomark.calibration.decisions import Decision
from pictomark.errors import InputError
from pictomark.scoring.explanation import explanation
from pictomark.scoring.prompts import Task

MAX_TEXT_LENGTH = 50_000
MAX_MIN_WORDS = 10_000
PICTURE_VERSION_LENGTH = 12

Mark = Annotated[int | float, WithJsonSchema({"type": "number"})]  # A whole mark stays an int.


@dataclass(frozen=True, slots=True)
class Response:
    response_id: str
    prompt_id: str
    text: str
    question: str = ""
    min_words: int | None = None  # None leaves it to the question.

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise InputError(
                f"The text of response {self.response_id!r} is {type(self.text).__name__}, "
                'not str. Give a blank response as "".'
            )
        if len(self.text) > MAX_TEXT_LENGTH:
            raise InputError(
                f"Response {self.response_id!r} has {len(self.text):,} characters, "
                f"and the limit is {MAX_TEXT_LENGTH:,}."
            )
        if not isinstance(self.question, str) or len(self.question) > MAX_TEXT_LENGTH:
            raise InputError(
                f"The question of response {self.response_id!r} should be text of at most "
                f"{MAX_TEXT_LENGTH:,} characters."
            )
        if self.min_words is not None and self.min_words not in range(MAX_MIN_WORDS + 1):
            raise InputError(
                f"The min_words of response {self.response_id!r} should be a whole number from "
                f"0 to {MAX_MIN_WORDS:,}."
            )


@dataclass(frozen=True)
class SentenceScore:
    start: int
    end: int
    relevance: float
    # The pictures that it is about, counted from 1, where the prompt has several.
    pictures: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class SuspectWord:
    start: int
    end: int
    word: str
    probability: float
    suggestions: list[str]


@dataclass(frozen=True)
class CoveredPoint:
    """A key point, and the words that cover it."""

    name: str
    start: int
    end: int


@dataclass(frozen=True)
class Advisory:
    code: str
    message: str


@dataclass(frozen=True)
class Versions:
    model: str
    calibration: str
    picture: str
    second_reader: str
    task: str = Task.DESCRIBE.value
    prompt: str = ""  # Of the examiners' settings for it, if there are any.
    copies: str = ""  # What the search for copies found about the response, if anything.

    def by_kind(self) -> dict[str, str]:
        return dict(vars(self))


@dataclass(frozen=True)
class Override:
    """An examiner's decision, and what the model had said."""

    examiner: str
    reason: str
    at: str
    calibration: Annotated[str, Field(description="The one whose scale the mark is on.")]
    model_decision: Decision
    model_mark: Mark | None


# The JSON form, the stored form and the API's schema all follow from these fields.
# Give a new field a default, so that the results that were stored without it still load.
@dataclass(frozen=True)
class Result:
    response_id: str
    prompt_id: str
    decision: Decision
    relevance: float | None
    mark: Mark | None
    sentences: list[SentenceScore]
    suspect_words: list[SuspectWord]
    advisories: list[Advisory]
    read_twice: bool
    versions: Versions
    task: Task = Task.DESCRIBE
    pictures_not_mentioned: list[int] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    points_covered: list[CoveredPoint] = field(default_factory=list)
    points_missed: list[str] = field(default_factory=list)
    marks: Annotated[
        dict[str, Mark], Field(description="Present if the calibration learnt further marks.")
    ] = field(default_factory=dict)
    _: KW_ONLY
    # Only a result that is read from an exam has these.
    revision: Annotated[int, Field(description="Present from the second.")] = 1
    override: Annotated[
        Override | None, Field(description="Present if an examiner has decided.")
    ] = None

    @property
    def model_decision(self) -> Decision:
        return self.override.model_decision if self.override else self.decision

    @property
    def model_mark(self) -> Mark | None:
        return self.override.model_mark if self.override else self.mark

    @property
    def is_blank(self) -> bool:
        return any(each.code == "blank" for each in self.advisories)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def explanation(self) -> list[str]:
        """Plain sentences for the candidate. Their wording may change, so don't parse them."""
        return explanation(self)

    def to_dict(self) -> dict[str, Any]:
        """The documented JSON form."""
        return self._fields()

    def _fields(self, without: set[str] | None = None) -> dict[str, Any]:
        kind: type = type(self)  # A subclass adds its own fields.
        fields: dict[str, Any] = _adapter(kind).dump_python(self, exclude=without)
        fields["decision"] = self.decision.value
        fields["task"] = self.task.value
        if not self.marks:
            del fields["marks"]
        if self.revision == 1:
            del fields["revision"]
        if self.override is None:
            del fields["override"]
        return fields

    def to_json(self) -> str:
        """The stored form."""
        return json.dumps(self._fields({"explanation"}), separators=(",", ":"), allow_nan=False)

    @staticmethod
    def from_dict(fields: dict[str, Any]) -> "Result":
        return _adapter(Result).validate_python(fields)

    @staticmethod
    def from_json(stored: str) -> "Result":
        # Pydantic's own parser refuses half a surrogate pair, which a learner's text may hold.
        return Result.from_dict(json.loads(stored))


@cache
def _adapter(kind: type) -> TypeAdapter[Result]:
    return TypeAdapter(kind)
