"""Which prompt an activity shows. The platform keeps its names for us, as custom parameters."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self
from urllib.parse import quote, unquote

from pictomark.db.database import Database
from pictomark.errors import NotFoundError
from pictomark.exams.exam import Exam
from pictomark.exams.prompts import StoredPrompt, prompts_of
from pictomark.server.lti.platforms import Platform

PARAMETERS = ("pictomark_exam", "pictomark_prompt")
DEFAULT_TITLE = "Write about the picture"  # A prompt's id could give its answer away.
NO_PROMPT = (
    "This activity has no prompt, or its prompt has been removed. "
    "A teacher can choose one in the activity's settings."
)


class Activity(NamedTuple):
    exam: Exam
    prompt: StoredPrompt

    @classmethod
    def named_in(cls, database: Database, platform: Platform, custom: Mapping[str, Any]) -> Self:
        exam_name, prompt_name = (unquote(str(custom.get(name, ""))) for name in PARAMETERS)
        for exam in platform.exams(database):
            for prompt in prompts_of(exam) if exam.name == exam_name else []:
                if prompt.name == prompt_name:
                    return cls(exam, prompt)
        raise NotFoundError(NO_PROMPT)

    @property
    def parameters(self) -> dict[str, str]:
        """Escaped, since platforms split values at semicolons and expand those with a `$`."""
        names = self.exam.name, self.prompt.name
        return {key: quote(name, safe="") for key, name in zip(PARAMETERS, names, strict=True)}
