"""The learner's page. Each learner hands in one text for each activity, and the first stands."""

import hmac
import time
from typing import NamedTuple, Self

from starlette.responses import Response as Reply

from pictomark.db.dialects import AnyRow
from pictomark.encoders.text import words_of
from pictomark.entries import Entry
from pictomark.errors import ConflictError
from pictomark.exams.delivery.outbox import Route
from pictomark.exams.shown_prompts import ShownPrompt
from pictomark.scoring.advisories.length import too_short
from pictomark.scoring.results import MAX_TEXT_LENGTH, Response
from pictomark.server.context import AppContext
from pictomark.server.lti import answers
from pictomark.server.lti.activities import DEFAULT_TITLE, Activity
from pictomark.server.lti.lti_request import LtiRequest, explained, page
from pictomark.server.lti.media import Viewing
from pictomark.server.lti.messages import ActivityRequest
from pictomark.server.lti.platforms import Platform, RefusedError
from pictomark.server.lti.tickets import Ticket
from pictomark.server.media import layout_of

MAX_TITLE_LENGTH = 200


class Writing(Ticket):
    parameters: dict[str, str]
    shown: ShownPrompt
    response_id: str
    user: str
    is_learner: bool  # A gradebook has no row for anyone else.
    line_item: str | None
    titles: dict[str, str]
    opened_at: float


class _WritingPage(NamedTuple):
    platform: Platform
    activity: Activity
    ticket: Writing
    sealed: str

    @classmethod
    def sent_with(cls, lti_request: LtiRequest) -> Self:
        database, sealed = lti_request.context.database, lti_request.ticket()
        platform, ticket = Writing.opened(database, sealed)
        activity = Activity.named_in(database, platform, ticket.parameters)
        return cls(platform, activity, ticket, sealed)

    @property
    def candidate(self) -> str:
        return answers.candidate_id(self.platform, self.ticket.user)

    @property
    def route(self) -> Route | None:
        line_item = self.ticket.line_item
        return answers.route_to(self.platform, line_item, self.ticket.user) if line_item else None

    def standing_answer(self) -> AnyRow | None:
        """After a change of prompt, a page that was left open can't displace the newer answer."""
        exam, route = self.activity.exam, self.route
        own = answers.stored_answer(exam, self.ticket.response_id)
        latest = route and answers.latest_answer(exam, self.candidate, route)
        return latest if latest and (own or latest.submitted_at > self.ticket.opened_at) else own

    def as_it_stands(self, typed: str | None = None) -> Reply:
        if not self.ticket.is_learner:
            return self.render("preview")
        if not (answer := self.standing_answer()):
            return self.render("write", text=typed or "")
        picture = answer.shown_picture or self.ticket.shown.picture
        shown = ShownPrompt(picture, "", answer.question, answer.min_words)
        unsent = None if typed == answer.text else typed
        status = 200 if unsent is None else 409
        return self.render("submitted", status, shown, text=answer.text, unsent=unsent)

    def render(
        self, name: str, status: int = 200, shown: ShownPrompt | None = None, **values: object
    ) -> Reply:
        platform, ticket, shown = self.platform, self.ticket, shown or self.ticket.shown
        is_video, pictures = layout_of(self.activity.exam.database, shown.picture)
        parts = range(1, pictures + 1) if pictures > 1 else [0]
        shared = {
            "title": ticket.titles.get("activity", DEFAULT_TITLE),
            "prompt": shown,
            "media": [Viewing(digest=shown.picture, part=part).path(platform) for part in parts],
            "is_video": is_video,
            "graded": bool(ticket.line_item),
            "ticket": self.sealed,
            "user": self._secret("user", ticket.user),
            "draft": {
                "name": self._secret("draft name", ticket.response_id),
                "key": self._secret("draft key", ticket.response_id),
                "picture": shown.picture,
            },
            "limit": MAX_TEXT_LENGTH,
            "problem": None,
            "is_short": False,
        }
        return page(name, platform, status, **shared | values)

    def _secret(self, purpose: str, subject: str) -> str:
        message = f"{purpose}: {subject}".encode(errors="replace")
        return hmac.digest(self.platform.keys.secret.encode(), message, "sha256").hex()


def open_activity(context: AppContext, platform: Platform, message: ActivityRequest) -> Reply:
    activity = Activity.named_in(context.database, platform, message.custom or {})
    if message.line_item:  # Now, and not once a class has written.
        platform.require_own(message.line_item, "gradebook")
        answers.connect_to_gradebook(platform, activity, message, message.line_item)
    prompt = activity.prompt
    titles = {"course": message.course and message.course.title, "activity": message.link.title}
    ticket = Writing(
        parameters=activity.parameters,
        shown=ShownPrompt(prompt.picture, prompt.settings, prompt.question, prompt.min_words),
        response_id=answers.response_id(platform, message, prompt.name, message.user),
        user=message.user,
        is_learner=message.has_role("Learner"),
        line_item=message.line_item,
        titles={name: _tidied(title) for name, title in titles.items() if title},
        opened_at=time.time(),
    )
    return _WritingPage(platform, activity, ticket, ticket.sealed(platform)).as_it_stands()


def ask_for_ticket(_: LtiRequest) -> Reply:
    """Where a reload leads. A launch works only once, so the tab sends its ticket instead."""
    return page("reopen", None)


def reopen(lti_request: LtiRequest) -> Reply:
    return _WritingPage.sent_with(lti_request).as_it_stands()


def submit(lti_request: LtiRequest) -> Reply:
    """Whatever goes wrong, the answer holds the text."""
    text = lti_request.field("text").replace("\r\n", "\n")
    try:
        return _submit(lti_request, text)
    except Exception as error:
        status, problem = explained(error)
        # Only a fault of ours can pass, so only then is the form offered again.
        ticket = lti_request.field("ticket") if status >= 500 else ""
        again = {"ticket": ticket, "text": text, "limit": MAX_TEXT_LENGTH}
        return page("unsent", None, status, problem=problem, **again)


def _submit(lti_request: LtiRequest, text: str) -> Reply:
    writing = _WritingPage.sent_with(lti_request)
    ticket, (exam, prompt) = writing.ticket, writing.activity
    if not ticket.is_learner:
        raise RefusedError("Only the students of this course can submit a response.")
    if writing.standing_answer():
        return writing.as_it_stands(text)
    if problem := _problem_with(text):
        return writing.render("write", 422, text=text, problem=problem)
    as_asked = Response("", "", text, ticket.shown.question, ticket.shown.min_words)
    if (short := too_short(as_asked, len(words_of(text)))) and not lti_request.field("short"):
        return writing.render("write", 422, text=text, problem=short.message, is_short=True)
    entry = Entry(Response(ticket.response_id, prompt.name, text), writing.candidate, ticket.titles)
    try:
        lti_request.context.submit(exam, [entry], route=writing.route, shown=ticket.shown)
    except ConflictError:  # Another tab was first.
        return writing.as_it_stands(text)
    return writing.render("submitted", text=text, unsent=None)


def _problem_with(text: str) -> str | None:
    if not text.strip():
        return "Write your response before you submit it."
    if len(text) > MAX_TEXT_LENGTH:
        return f"Your response has {len(text):,} characters. Shorten it to {MAX_TEXT_LENGTH:,}."
    return None


def _tidied(title: str) -> str:
    return title[:MAX_TITLE_LENGTH].encode(errors="replace").decode()
