"""Giving an exam its pictures, questions and model answers."""

import re
from collections import Counter
from pathlib import PurePosixPath

from starlette.responses import Response

from pictomark.encoders.pictures import MAX_BYTES, SUFFIXES, Picture
from pictomark.errors import ConflictError, InputError
from pictomark.exams.model_answers import checked_model_answers, model_answers_of, set_model_answers
from pictomark.exams.prompts import put_prompt
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.pages.overview import backlog_of
from pictomark.server.console.routing import MAX_FILES, Pages, Who
from pictomark.server.console.wording import counted

PROBLEMS_TOLD = 5
pages = Pages("/exams/{exam}")
_UPLOADS = {"suffixes": ",".join(sorted(SUFFIXES)), "most_bytes": MAX_BYTES}


@pages.get("/set-up", Who.ADMINISTRATORS)
def set_up_page(request: PageRequest) -> Response:
    written = Counter(each.prompt_id for each in model_answers_of(request.exam))
    return request.page(
        "set_up", model_answers=written, most_files=MAX_FILES, **_UPLOADS, **backlog_of(request)
    )


@pages.post("/pictures", Who.ADMINISTRATORS, again=set_up_page, upload=True)
def add_pictures(request: PageRequest) -> Response:
    """One bad file doesn't cost the others."""
    if not (files := request.files("pictures")):
        raise InputError("Choose one or more pictures first.")
    known, problems = {each.name: each for each in request.prompts.values()}, []
    for file_name, content in files:
        name, picture = PurePosixPath(file_name).stem.strip(), Picture(content, file_name)
        try:
            if name not in known:
                known[name] = put_prompt(request.exam, name, picture, author=request.person.name)
            elif known[name].picture != picture.digest:
                raise ConflictError(f"“{name}” has another picture. Open it below to replace that.")
        except InputError as error:
            problems.append(str(error))
    added = f"Added {counted(len(known) - len(request.prompts), 'picture')}."
    if problems:
        del request.prompts  # It is out of date.
        left_out = f"Left out {counted(len(problems), 'file')}:"
        raise InputError(" ".join([added, left_out, *problems[:PROBLEMS_TOLD]]))
    return request.go(request.url("set-up"), added)


@pages.get("/prompts/{prompt}", Who.ADMINISTRATORS)
def prompt_page(request: PageRequest) -> Response:
    prompt = request.prompt(request.number("prompt"))
    written = [
        each.text for each in model_answers_of(request.exam) if each.prompt_id == prompt.name
    ]
    following = next((number for number in request.prompts if number > prompt.id), None)
    return request.page("prompt", prompt=prompt, written=written, following=following, **_UPLOADS)


@pages.post("/prompts/{prompt}", Who.ADMINISTRATORS, again=prompt_page, upload=True)
def save_prompt(request: PageRequest) -> Response:
    prompt = request.prompt(request.number("prompt"))
    picture = next((Picture(content, name) for name, content in request.files("picture")), None)
    wording = (
        request.typed("question").strip(),
        request.typed_number("min_words", "The least length"),
    )
    paragraphs = map(str.strip, re.split(r"\n\s*\n", request.typed("model_answers")))
    written = checked_model_answers(list(filter(None, paragraphs)))
    following = request.typed_number("following", "The next prompt")
    put_prompt(
        request.exam, prompt.name, picture, *wording, author=request.person.name, replace=True
    )
    set_model_answers(request.exam, prompt, written)
    onward = request.url("prompts", following) if following else request.url("set-up")
    return request.go(onward, f"Saved “{prompt.name}”.")
