"""Uploading a response file, seeing how it was read, and importing it."""

from starlette.responses import Response

from pictomark.errors import ConflictError, InputError, name_a_few
from pictomark.exams.exam import LockMode
from pictomark.exams.importing.comparison import Comparison
from pictomark.exams.importing.memory import recall_of
from pictomark.exams.importing.storing import FileImport, store_import
from pictomark.exams.prompt_settings import overruled
from pictomark.exams.prompts import register_settings
from pictomark.exams.uploads import discard_upload, keep_upload, read_upload
from pictomark.formats import previews
from pictomark.formats.previews import Choices, FilePreview, preview_file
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
    sent, preview = _read(request)
    found = None
    try:
        found = sent.compared_with(request.exam) if preview.entries else None
    except ConflictError as error:
        preview.problem = str(error)
    shown = {"name": sent.file, "number": request.number("upload"), "found": found}
    return request.page("upload", preview=preview, previews=previews, **shown)


@pages.post("/{upload}/import", Who.ADMINISTRATORS, again=preview_page)
def import_file(request: PageRequest) -> Response:
    (sent, preview), revise = _read(request), bool(request.typed("revise"))
    if preview.problem:
        raise InputError("Nothing was imported, because the file can't be read like this.")

    def require_consent(found: Comparison) -> None:
        if revise and len(found.verdicts) > (request.typed_number("verdicts", "The count") or 0):
            raise ConflictError(
                "Nothing was imported, because this would cancel verdicts that you haven't seen. "
                "Check the changed responses below."
            )

    with request.exam.lock(LockMode.ALONE) as connection:
        register_settings(connection, request.exam.id, preview.settings, sent.author)
        receipt = store_import(connection, request.exam, sent, require_consent, revise=revise)
    request.context.wake(receipt.new + receipt.revised)
    discard_upload(request.exam, request.number("upload"))
    kept = len(sent.entries) - receipt.new - receipt.revised - receipt.repeated
    news = f"Imported {counted(receipt.new, 'new response')}."
    news += f" Replaced {receipt.revised:,}." * bool(receipt.revised)
    news += f" Already here: {receipt.repeated:,}." * bool(receipt.repeated)
    news += f" Changed in the file, and kept as they were: {kept:,}." * bool(kept)
    news += f" Left out: {preview.left_out:,}." * bool(preview.left_out)
    if unused := overruled(request.exam, preview.settings):
        news += f" The file's task was not used for {name_a_few(unused)}. Change it in Set up."
    return request.go(request.url(), news)


@pages.post("/{upload}/discard", Who.ADMINISTRATORS)
def discard(request: PageRequest) -> Response:
    discard_upload(request.exam, request.number("upload"))
    return request.go(request.url("set-up"), "The file is discarded.")


def _read(request: PageRequest) -> tuple[FileImport, FilePreview]:
    """A browser may alter the spaces in a name, so names travel in a form as hexadecimal."""

    def chosen(kind: str) -> dict[str, str]:
        fields = (field.partition(":") for field in request.form)
        return {
            _named(name): _named(request.typed(f"{its}:{name}"))
            for its, _, name in fields
            if its == kind
        }

    source = Source(*read_upload(request.exam, request.number("upload")))
    settings = chosen("file")
    choices = Choices(
        settings.get("sheet", ""),
        chosen("column"),
        chosen("about"),
        settings.get("encoding"),
        settings.get("layout", ""),
    )
    prompts = request.prompts.values()
    recall = recall_of(request.exam, prompts)
    preview = preview_file(source, [each.name for each in prompts], choices, recall)
    read = preview.entries, preview.attempt_title, preview.to_recall()
    return FileImport(source.name, request.person.name, *read), preview


def _named(hexadecimal: str) -> str:
    try:
        return bytes.fromhex(hexadecimal).decode()
    except ValueError:
        return ""
