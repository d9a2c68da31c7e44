"""Uploading a response file, seeing how it was read, and importing it."""

from starlette.responses import Response

from encoders.errors import InputError
from pictomark.console.pages.setting_up import set_up_page
from pictomark.console.routing import Pages, Who
from pictomark.console.visit import Visit
from pictomark.console.wording import counted
from pictomark.formats.previews import EVERY_ROW, Choices, Reading, preview_file
from pictomark.formats.sources import Source
from workers.uploads import discard_upload, keep_upload, read_upload

pages = Pages("/exams/{exam}/uploads")


@pages.post(who=Who.ADMINISTRATORS, again=set_up_page, upload=True)
def upload(visit: Visit) -> Response:
    if not visit.prompts:
        raise InputError("Add the pictures first.")
    if not (files := visit.files("file")):
        raise InputError("Choose a file first.")
    return visit.go(visit.url("uploads", keep_upload(visit.exam, *files[0])))


@pages.get("/{upload}", Who.ADMINISTRATORS)
@pages.post("/{upload}", Who.ADMINISTRATORS)
def preview_page(visit: Visit) -> Response:
    name, reading = _read(visit)
    number = visit.number("upload")
    return visit.page("upload", name=name, number=number, reading=reading, every_row=EVERY_ROW)


@pages.post("/{upload}/import", Who.ADMINISTRATORS, again=preview_page)
def import_file(visit: Visit) -> Response:
    _, reading = _read(visit)
    if reading.problem:
        raise InputError("Nothing was imported, because the file can't be read like this.")
    receipt = visit.gateway.submit(visit.exam, reading.entries, revise=bool(visit.typed("revise")))
    discard_upload(visit.exam, visit.number("upload"))
    news = f"Imported {counted(receipt.new, 'new response')}."
    news += f" Revised {receipt.revised:,}." * bool(receipt.revised)
    news += f" Already here: {receipt.repeated:,}." * bool(receipt.repeated)
    return visit.go(visit.url(), news)


@pages.post("/{upload}/discard", Who.ADMINISTRATORS)
def discard(visit: Visit) -> Response:
    discard_upload(visit.exam, visit.number("upload"))
    return visit.go(visit.url("set-up"), "The file is discarded.")


def _read(visit: Visit) -> tuple[str, Reading]:
    """A browser may alter the spaces in a name, so names travel in a form as hexadecimal."""

    def chosen(kind: str) -> dict[str, str]:
        fields = (field.partition(":") for field in visit.form)
        return {
            _named(name): _named(visit.typed(f"{its}:{name}"))
            for its, _, name in fields
            if its == kind
        }

    source = Source(*read_upload(visit.exam, visit.number("upload")))
    choices = Choices(chosen("file").get("sheet", ""), chosen("column"), chosen("about"))
    prompts = [each.name for each in visit.prompts.values()]
    return source.name, preview_file(source, prompts, choices)


def _named(hexadecimal: str) -> str:
    try:
        return bytes.fromhex(hexadecimal).decode()
    except ValueError:
        return ""
