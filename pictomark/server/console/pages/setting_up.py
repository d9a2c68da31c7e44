"""Giving an exam its prompts."""

from pathlib import PurePosixPath

from starlette.responses import Response

from pictomark.calibration.scale import Scale
from pictomark.encoders.pictures import MAX_BYTES, MOST_PICTURES, SUFFIXES, Picture, natural_order
from pictomark.errors import ConflictError, InputError
from pictomark.exams.activation import activate
from pictomark.exams.prompt_settings import settings_of
from pictomark.exams.prompts import put_prompt
from pictomark.exams.scales import scale_of_exam
from pictomark.exams.stats.overview import stale_in
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.pages.overview import backlog_of
from pictomark.server.console.pages.runs import rescore_now
from pictomark.server.console.routing import MAX_FILES, Pages, Who
from pictomark.server.console.wording import counted

PROBLEMS_TOLD = 5
pages = Pages("/exams/{exam}")
UPLOADS = {
    "suffixes": ",".join(sorted(SUFFIXES)),
    "most_bytes": MAX_BYTES,
    "most_files": MAX_FILES,
    "most_pictures": MOST_PICTURES,
}


@pages.get("/set-up", Who.ADMINISTRATORS)
def set_up_page(request: PageRequest) -> Response:
    return request.page(
        "set_up",
        scale=scale_of_exam(request.artifacts, request.exam),
        settings=settings_of(request.exam),
        **UPLOADS,
        **backlog_of(request),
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


@pages.post("/prompts", Who.ADMINISTRATORS, again=set_up_page, upload=True)
def add_prompt(request: PageRequest) -> Response:
    name = request.typed("name").strip()
    if not (picture := uploaded_picture(request)):
        raise InputError("Choose the prompt's pictures first.")
    if any(each.name == name for each in request.prompts.values()):
        raise ConflictError(f"There is a prompt “{name}” already. Open it below to change it.")
    prompt = put_prompt(request.exam, name, picture, author=request.person.name)
    added = f"Added “{name}”, with {counted(len(picture.parts()), 'picture')}."
    return request.go(request.url("prompts", prompt.id), added)


@pages.post("/scale", Who.ADMINISTRATORS, again=set_up_page)
def set_scale(request: PageRequest) -> Response:
    numbers = [request.typed_decimal(name, f"The {name}") for name in ("lowest", "highest", "step")]
    if len(given := [each for each in numbers if each is not None]) < len(numbers):
        raise InputError("Give the lowest mark, the highest and the step.")
    scale = Scale.of(*given)
    changed = activate(request.exam, request.person.name, None, {}, scale=scale)
    if changed and stale_in(request.exam):
        return rescore_now(request)
    return request.go(request.url("set-up"), f"The scale is {scale}.")


def uploaded_picture(request: PageRequest) -> Picture | None:
    """Several files are one prompt's pictures. A browser keeps no order, so their names give it."""
    files = sorted(request.files("picture"), key=lambda each: natural_order(each[0]))
    parts = [Picture(content, name) for name, content in files]
    return Picture.of(parts, "That choice") if parts else None
