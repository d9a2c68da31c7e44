"""One request, as a page's function sees it: who asks, what they typed, and the ways to answer."""

import math
import re
import secrets
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from pictomark.accounts.people import Person
from pictomark.calibration.scale import Scale
from pictomark.errors import InputError, NotFoundError
from pictomark.exams.exam import Exam
from pictomark.exams.prompts import StoredPrompt, prompts_of
from pictomark.exams.stats.overview import buckets_of
from pictomark.scoring.results import Override, Versions
from pictomark.server.console import ROOT
from pictomark.server.console.cookies import NEWS, SECRET, Cookies, form_token
from pictomark.server.console.rendering import render
from pictomark.server.context import AppContext
from pictomark.server.media import MediaLayout, layout_of

_NUMBER = re.compile(r"[0-9]{1,18}")


class PageRequest:
    def __init__(self, http: Request) -> None:
        self.http = http
        self.context: AppContext = http.app.state.context
        self.database, self.artifacts = self.context.database, self.context.artifacts
        self.settings = self.context.settings
        self.cookies = Cookies(self.settings.public_url or "")
        # Before sign-in it opens nothing, and serves only for the form's token.
        self.secret = self.cookies.read(http, SECRET) or secrets.token_urlsafe(32)
        self.signed_in: Person | None = None
        self.form = FormData()
        self.status, self.problem = 200, ""  # Set when a form has failed, and is shown again.

    @property
    def person(self) -> Person:
        assert self.signed_in
        return self.signed_in

    @property
    def token(self) -> str:
        return form_token(self.secret)

    @property
    def address(self) -> str:
        return self.http.client.host if self.http.client else ""

    @cached_property
    def exam(self) -> Exam:
        """Every page reaches an exam's data through this, and so only within the organisation."""
        return Exam.numbered(self.database, self.person.organisation, self.number("exam"))

    @cached_property
    def prompts(self) -> dict[int, StoredPrompt]:
        return {each.id: each for each in prompts_of(self.exam)}

    def prompt(self, number: int) -> StoredPrompt:
        if number not in self.prompts:
            raise NotFoundError("This exam has no such prompt.")
        return self.prompts[number]

    def layout_of(self, digest: str) -> MediaLayout:
        return layout_of(self.database, digest)

    def scale_of(self, marked: Versions | Override) -> Scale:
        """The one that the model's mark is on, or an examiner's."""
        scale: Scale = self.artifacts.calibration(marked.calibration).scale_in_force
        return scale

    def number(self, name: str) -> int:
        """From the path."""
        if not _NUMBER.fullmatch(typed := self.http.path_params[name]):
            raise NotFoundError("The console has no such page.")
        return int(typed)

    def asked(self, name: str) -> str:
        return self.http.query_params.get(name, "")

    def asked_number(self, name: str) -> int | None:
        return int(typed) if _NUMBER.fullmatch(typed := self.asked(name)) else None

    def typed(self, name: str, otherwise: object = "") -> str:
        return typed[-1] if (typed := self.typed_list(name)) else str(otherwise)

    def typed_list(self, name: str) -> list[str]:
        typed = self.form.getlist(name)
        return [each.replace("\r\n", "\n") for each in typed if isinstance(each, str)]

    def typed_number(self, name: str, what: str) -> int | None:
        if (typed := self.typed(name).strip()) and not _NUMBER.fullmatch(typed):
            raise InputError(f"{what} should be a whole number.")
        return int(typed) if typed else None

    def typed_decimal(self, name: str, what: str) -> float | None:
        """With a point or a comma."""
        if not (typed := self.typed(name).strip()):
            return None
        with suppress(ValueError):
            if math.isfinite(number := float(typed.replace(",", "."))):
                return number
        raise InputError(f"{what} should be a number.")

    def files(self, name: str) -> list[tuple[str, bytes]]:
        """Each one's name, without any folder, and its content. Browsers send " as %22."""
        return [
            (re.split(r"[/\\]", each.filename)[-1].replace("%22", '"'), each.file.read())
            for each in self.form.getlist(name)
            if isinstance(each, UploadFile) and each.filename
        ]

    def url(self, *parts: object, **query: object) -> str:
        """Within the exam."""
        path = "/".join(map(str, (ROOT, "exams", self.exam.id, *parts)))
        given = {name: value for name, value in query.items() if value not in (None, "")}
        return f"{path}?{urlencode(given, errors='replace')}" if given else path

    def page(self, template: str, **values: Any) -> Response:
        news = self.cookies.read(self.http, NEWS)
        frame: dict[str, Any] = {"exam": None}
        if self.signed_in and "exam" in self.http.path_params:
            frame = {"exam": self.exam, "to_review": buckets_of(self.exam).to_review}
        reply = self._rendered(template, frame | {"news": news} | values)
        if news:
            self.cookies.write(reply, NEWS, "")
        if not self.cookies.read(self.http, SECRET):
            self.cookies.write(reply, SECRET, self.secret)
        return reply

    def refuse(self, status: int, why: str) -> Response:
        self.status, self.problem = status, ""
        return self._rendered("refusal", {"exam": None, "news": "", "why": why})

    def go(self, url: str, news: str = "") -> Response:
        reply = RedirectResponse(url, 303)
        if news:
            self.cookies.write(reply, NEWS, news)
        return reply

    def _rendered(self, template: str, values: dict[str, Any]) -> Response:
        html = render(template, values | {"request": self}).encode(errors="replace")
        return Response(html, self.status, media_type="text/html")
