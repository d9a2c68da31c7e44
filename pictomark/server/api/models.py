"""The API's bodies, as OpenAPI describes them."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from pictomark.calibration.scale import Scale
from pictomark.entries import MAX_NAME_LENGTH, Entry
from pictomark.scoring.prompts import PromptSettings, PromptSummary
from pictomark.scoring.results import (
    MAX_MIN_WORDS,
    MAX_TEXT_LENGTH,
    Response,
    Result,
)

MAX_RESPONSES = 10_000

Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
# Pydantic's own length check refuses half an emoji, and with it the whole body. `entry` checks it.
Text = Annotated[str, Field(json_schema_extra={"maxLength": MAX_TEXT_LENGTH})]
# Some platforms send a learner's "42" or "true" without its quotation marks.
Typed = Annotated[
    Text, BeforeValidator(lambda sent: json.dumps(sent) if isinstance(sent, int | float) else sent)
]
MinWords = Annotated[int, Field(ge=0, le=MAX_MIN_WORDS)]
# Many platforms' ids are numbers.
Id = Annotated[Name, Field(coerce_numbers_to_str=True)]


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    prompt_id: Id
    text: Typed | None = Field(description="Exactly as typed. Null is a blank response.")
    candidate_id: Id | None = Field(None, description="Your id for the candidate, for erasure.")
    question: Text | None = Field(None, description="By default, the prompt's value.")
    min_words: MinWords | None = Field(None, description="By default, the prompt's value.")

    def entry(self, response_id: str) -> Entry:
        texts = self.text or "", self.question or ""
        response = Response(response_id, self.prompt_id, texts[0], texts[1], self.min_words)
        return Entry(response, self.candidate_id or "")


class NamedAnswer(Answer):
    response_id: Id = Field(description="Your id for the response. It is unique in the exam.")


class Submission(BaseModel):
    model_config = ConfigDict(extra="forbid")

    responses: list[NamedAnswer] = Field(max_length=MAX_RESPONSES, fail_fast=True)


class ResponseState(BaseModel):
    response_id: str
    status: Literal["waiting", "scored", "failed", "refused"]
    result: Result | None = Field(description="Null unless it is scored.")


class Refusal(BaseModel):
    response_id: str
    detail: str


class ReceiptBody(BaseModel, title="Receipt"):
    new: int
    revised: int
    repeated: int
    refused: list[Refusal] = Field(description="Not stored, because a text is over the limit.")
    responses: list[ResponseState] | None = Field(description="In the order sent, if you waited.")


class Page(BaseModel):
    responses: list[ResponseState]
    next_cursor: str = Field(
        description="It stays valid. Use it again to get responses that are submitted later."
    )
    has_more: bool


class PromptBody(BaseModel, title="Prompt"):
    prompt_id: str
    picture: str = Field(description="The file's SHA-256, or one for several files together.")
    question: str
    min_words: int | None
    settings: PromptSettings


class SummarisedPrompt(PromptBody):
    summary: PromptSummary | None = Field(description="Null if no worker is free.")


class ScaleBody(BaseModel, title="NewScale"):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    lowest: float
    highest: float
    step: float


class ExamBody(BaseModel, title="Exam"):
    name: str
    model: str
    calibration: str
    worst_mark: float
    best_mark: float
    scale: Scale = Field(description="The scale of all the current marks.")
    next_scale: Scale | None = Field(description="The scale after the next run is published.")
    waiting: int
    prompts: list[PromptBody]


class ExamNames(BaseModel):
    exams: list[str]


class Health(BaseModel):
    status: Literal["ok"]
