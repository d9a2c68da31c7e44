"""Uploading a response file, seeing how it was read, and importing it."""

from starlette.responses import Response

from pictomark.errors import InputError, name_a_few
from pictomark.exams.prompt_settings import overruled
from pictomark.exams.uploads import discard_upload, keep_upload, read_upload
from pictomark.formats.previews import EVERY_ROW, Choices, FilePreview, preview_file
from pictomark.formats.sources import Source
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.pages.setting_up import set_up_page
from pictomark.server.console.routing import Pages, Who
from pictomark.server.console.wording import counted

pages = Pages("/exams/{exam}/uploads")


@pages.post(who=Who.ADMINISTRATORS, again=set_up_page, upload=True)
def upload(request: PageRequest) -> Response:
    if not request.prompts:
        raise InputError("Add the pictures first.")
    if not (files := request.files("file")):
        raise InputError("Choose a file first.")
    return request.go(request.url("uploads", keep_upload(request.exam, *files[0])))


@pages.get("/{upload}", Who.ADMINISTRATORS)
@pages.post("/{upload}", Who.ADMINISTRATORS)
def preview_page(request: PageRequest) -> Response:
    name, preview = _read(request)
    number = request.number("upload")
    return request.page("upload", name=name, number=number, preview=preview, every_row=EVERY_ROW)


@pages.post("/{upload}/import", Who.ADMINISTRATORS, again=preview_page)
def import_file(request: PageRequest) -> Response:
    _, preview = _read(request)
    if preview.problem:
        raise InputError("Nothing was imported, because the file can't be read like this.")
    revise = bool(request.typed("revise"))
    receipt = request.context.submit(
        request.exam, preview.entries, revise=revise, prompt_settings=preview.settings
    )
    discard_upload(request.exam, request.number("upload"))
    news = f"Imported {counted(receipt.new, 'new response')}."
    news += f" Revised {receipt.revised:,}." * bool(receipt.revised)
    news += f" Already here: {receipt.repeated:,}." * bool(receipt.repeated)
    if kept := overruled(request.exam, preview.settings):
        news += f" The file's task was not used for {name_a_few(kept)}. Change it in Set up."
    return request.go(request.url(), news)


@pages.post("/{upload}/discard", Who.ADMINISTRATORS)
def discard(request: PageRequest) -> Response:
    discard_upload(request.exam, request.number("upload"))
    return request.go(request.url("set-up"), "The file is discarded.")


def _read(request: PageRequest) -> tuple[str, FilePreview]:
    """A browser may alter the spaces in a name, so names travel in a form as hexadecimal."""

    def chosen(kind: str) -> dict[str, str]:
        fields = (field.partition(":") for field in request.form)
        return {
            _named(name): _named(request.typed(f"{its}:{name}"))
            for its, _, name in fields
            if its == kind
        }

    source = Source(*read_upload(request.exam, request.number("upload")))
    choices = Choices(chosen("file").get("sheet", ""), chosen("column"), chosen("about"))
    prompts = [each.name for each in request.prompts.values()]
    return source.name, preview_file(source, prompts, choices)


def _named(hexadecimal: str) -> str:
    try:
        return bytes.fromhex(hexadecimal).decode()
    except ValueError:
        return ""
