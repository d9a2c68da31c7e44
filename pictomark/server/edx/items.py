"""A submission as a queue hands it out, and the response that it stands for."""

import hashlib
import json
from typing import Any, NamedTuple, Self

from pictomark.entries import NO_COLUMNS, Entry, require_name
from pictomark.errors import InputError, ServiceError
from pictomark.scoring.results import MAX_TEXT_LENGTH, Response

FULL_LENGTH = "characters_submitted"  # A column of the responses that were cut to the limit.


class Item(NamedTuple):
    number: int  # The server's own.
    header: str  # It holds the key, and goes back as it came.
    body: object
    has_files: bool  # Their addresses are never fetched.

    @classmethod
    def parse(cls, content: str) -> Self:
        fields = _object_in(content)
        header = fields.get("xqueue_header", "")
        if not isinstance(number := _object_in(header).get("submission_id"), int):
            raise ServiceError(
                "Open edX sent a submission without a header, so it can't be graded."
            )
        files = _object_in(fields.get("xqueue_files"))
        return cls(number, header, fields.get("xqueue_body"), bool(files))

    def entry(self, address: str) -> Entry:
        """An error's message is logged, so it quotes nothing of the learner's."""
        body = _object_in(self.body)
        if self.has_files:
            raise InputError("The problem takes a file. It needs a <textbox> instead.")
        if not isinstance(text := body.get("student_response"), str):
            raise InputError("The submission is malformed: it has no text.")
        prompt = _object_in(body.get("grader_payload")).get("grader")
        if not (isinstance(prompt, str) and prompt.strip()):
            raise InputError('The problem\'s <grader_payload> should be {"grader": "PROMPT_ID"}.')
        learner = _learner(body)
        # The key changes with each lease, and the number is unique only until a server is rebuilt.
        identity = json.dumps([address, self.number, learner, prompt, text])
        name = f"edx-{self.number}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
        columns = {FULL_LENGTH: str(len(text))} if len(text) > MAX_TEXT_LENGTH else NO_COLUMNS
        return Entry(Response(name, prompt.strip(), text[:MAX_TEXT_LENGTH]), learner, columns)


def _learner(body: dict[str, Any]) -> str:
    learner = str(_object_in(body.get("student_info")).get("anonymous_student_id") or "")
    try:
        require_name("candidate_id", learner)
    except InputError:
        raise InputError("The submission is malformed: it names no candidate.") from None
    return learner


def _object_in(text: object) -> dict[str, Any]:
    """Empty unless it is the JSON text of an object."""
    try:
        found = json.loads(text) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        found = None
    return found if isinstance(found, dict) else {}
