"""What goes into scoring, and what comes out. Offsets count code points in the submitted text."""

from dataclasses import dataclass
from typing import Any

from pictomark.calibration.decisions import Decision
from pictomark.errors import InputError

MAX_TEXT_LENGTH = 50_000
MAX_MIN_WORDS = 10_000
PICTURE_VERSION_LENGTH = 12

Record = dict[str, Any]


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
                'not str. Give a blank answer as "".'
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


@dataclass(frozen=True)
class SuspectWord:
    start: int
    end: int
    word: str
    probability: float
    suggestions: list[str]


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


@dataclass(frozen=True)
class Result:
    response_id: str
    prompt_id: str
    decision: Decision
    relevance: float | None
    mark: int | float | None
    sentences: list[SentenceScore]
    suspect_words: list[SuspectWord]
    advisories: list[Advisory]
    read_twice: bool
    versions: Versions

    def to_dict(self) -> Record:
        """The documented JSON form. It avoids `dataclasses.asdict`, which copies every value."""
        return {
            **vars(self),
            "decision": self.decision.value,
            "sentences": [dict(vars(sentence)) for sentence in self.sentences],
            "suspect_words": [dict(vars(word)) for word in self.suspect_words],
            "advisories": [dict(vars(advisory)) for advisory in self.advisories],
            "versions": dict(vars(self.versions)),
        }
