"""Where we showed a learner the prompt ourselves, their response is judged by what they saw.

Replacing the picture then changes nothing for that response, now or in any later run.
"""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, case, func, select, update

from pictomark.db.tables import activations, prompt_settings, prompts, responses
from pictomark.errors import NotFoundError


class ShownPrompt(NamedTuple):
    picture: str  # Its digest.
    settings: str  # Their version.
    question: str
    min_words: int | None


# These take responses joined to their prompts. A new picture's settings don't suit the old one.
JUDGED_PICTURE = func.coalesce(responses.c.shown_picture, prompts.c.picture)
JUDGED_SETTINGS = case(
    (responses.c.shown_picture != prompts.c.picture, responses.c.shown_settings),
    else_=prompts.c.settings,
)


def record_shown(connection: Connection, which: ColumnElement[bool], shown: ShownPrompt) -> None:
    """For responses that are being stored, and so have no result yet."""
    _require_had(connection, which, shown)
    versions = {"shown_picture": shown.picture, "shown_settings": shown.settings}
    wording = {"question": shown.question, "min_words": shown.min_words}
    connection.execute(update(responses).where(which).values(versions | wording))


def _require_had(connection: Connection, which: ColumnElement[bool], shown: ShownPrompt) -> None:
    """The prompt's name may have passed to another prompt since the page was opened.

    No worker could then read what was shown, and the response would hold up its exam's queue.
    """
    its_prompt = select(responses.c.prompt_id).where(which)
    pictures, settings = (
        {*connection.scalars(select(table.c.version).where(table.c.prompt_id.in_(its_prompt)))}
        for table in (activations, prompt_settings)
    )
    if shown.picture not in pictures or shown.settings not in {"", *settings}:
        raise NotFoundError(
            "This prompt has been removed since you opened the page. Open the activity again."
        )


def keep_settings(connection: Connection, prompt_id: int) -> None:
    """Just before a picture is replaced: those who saw it keep the last settings that it had."""
    prompt = connection.execute(select(prompts).where(prompts.c.id == prompt_id)).one()
    saw_it = update(responses).filter_by(prompt_id=prompt_id, shown_picture=prompt.picture)
    connection.execute(saw_it.values(shown_settings=prompt.settings))
