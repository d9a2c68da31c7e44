"""Giving an exam its pictures, questions and model answers."""

import re
from collections import Counter
from pathlib import PurePosixPath

from starlette.responses import Response

from encoders.errors import ConflictError, InputError
from encoders.pictures import MAX_BYTES, SUFFIXES, Picture
from pictomark.console.pages.overview import backlog_of
from pictomark.console.routing import MAX_FILES, Pages, Who
from pictomark.console.visit import Visit
from pictomark.console.wording import counted
from workers.calibrating.model_answers import (
    checked_model_answers,
    model_answers_of,
    set_model_answers,
)
from workers.prompts import put_prompt

PROBLEMS_TOLD = 5
pages = Pages("/exams/{exam}")
_UPLOADS = {"suffixes": ",".join(sorted(SUFFIXES)), "most_bytes": MAX_BYTES}


@pages.get("/set-up", Who.ADMINISTRATORS)
def set_up_page(visit: Visit) -> Response:
    written = Counter(each.prompt_id for each in model_answers_of(visit.exam))
    return visit.page(
        "set_up", model_answers=written, most_files=MAX_FILES, **_UPLOADS, **backlog_of(visit)
    )


@pages.post("/pictures", Who.ADMINISTRATORS, again=set_up_page, upload=True)
def add_pictures(visit: Visit) -> Response:
    """One bad file doesn't cost the others."""
    if not (files := visit.files("pictures")):
        raise InputError("Choose one or more pictures first.")
    known, problems = {each.name: each for each in visit.prompts.values()}, []
    for file_name, content in files:
        name, picture = PurePosixPath(file_name).stem.strip(), Picture(content, file_name)
        try:
            if name not in known:
                known[name] = put_prompt(visit.exam, name, picture, author=visit.person.name)
            elif known[name].picture != picture.digest:
                raise ConflictError(f"“{name}” has another picture. Open it below to replace that.")
        except InputError as error:
            problems.append(str(error))
    added = f"Added {counted(len(known) - len(visit.prompts), 'picture')}."
    if problems:
        del visit.prompts  # It is out of date.
        left_out = f"Left out {counted(len(problems), 'file')}:"
        raise InputError(" ".join([added, left_out, *problems[:PROBLEMS_TOLD]]))
    return visit.go(visit.url("set-up"), added)


@pages.get("/prompts/{prompt}", Who.ADMINISTRATORS)
def prompt_page(visit: Visit) -> Response:
    prompt = visit.prompt(visit.number("prompt"))
    written = [each.text for each in model_answers_of(visit.exam) if each.prompt_id == prompt.name]
    following = next((number for number in visit.prompts if number > prompt.id), None)
    return visit.page("prompt", prompt=prompt, written=written, following=following, **_UPLOADS)


@pages.post("/prompts/{prompt}", Who.ADMINISTRATORS, again=prompt_page, upload=True)
def save_prompt(visit: Visit) -> Response:
    prompt = visit.prompt(visit.number("prompt"))
    picture = next((Picture(content, name) for name, content in visit.files("picture")), None)
    wording = visit.typed("question").strip(), visit.typed_number("min_words", "The least length")
    paragraphs = map(str.strip, re.split(r"\n\s*\n", visit.typed("model_answers")))
    written = checked_model_answers(list(filter(None, paragraphs)))
    following = visit.typed_number("following", "The next prompt")
    put_prompt(visit.exam, prompt.name, picture, *wording, author=visit.person.name, replace=True)
    set_model_answers(visit.exam, prompt, written)
    onward = visit.url("prompts", following) if following else visit.url("set-up")
    return visit.go(onward, f"Saved “{prompt.name}”.")
