"""The results, or a run's changes, as a file."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse

from pictomark.errors import NotFoundError
from pictomark.exams.cohort.findings import all_pairs
from pictomark.exams.gradebook import gradebook_of, has_candidates
from pictomark.exams.outcomes import outcomes
from pictomark.exams.prompts import PromptPictures
from pictomark.formats.gradebook.book import ExamGradebook
from pictomark.formats.result_files import Scored, write_results
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.pages.overview import backlog_of
from pictomark.server.console.pages.runs import run_of
from pictomark.server.console.routing import Pages

FORMATS = {
    "xlsx": ("Excel workbook", "A row for each response, the gradebook, and a summary by prompt."),
    "csv": ("CSV", "A row for each response, for any spreadsheet."),
    "html": ("Web page", "The gradebook and every response, to read without the console."),
    "moodle.csv": (
        "Grades for Moodle",
        "For Grades > Import. Each candidate's total is out of 100, like a new grade item in "
        "Moodle.",
    ),
    "canvas.csv": ("Grades for Canvas", "For Grades > Import. It makes one new assignment."),
    "jsonl": ("JSON Lines", "The full records, for programs."),
    "zip": ("QTI 2.1", "A results document for each candidate, for an assessment platform."),
    "qti3.zip": ("QTI 3.0", "The same, in the later version."),
}
pages = Pages("/exams/{exam}")


@pages.get("/export")
def export_page(request: PageRequest) -> Response:
    named = has_candidates(request.exam)
    formats = {end: its for end, its in FORMATS.items() if named or not end.endswith(".csv")}
    return request.page("export", formats=formats, has_candidates=named, **backlog_of(request))


@pages.get("/export/{ending}")
def export(request: PageRequest) -> Response:
    if (ending := request.http.path_params["ending"]) not in FORMATS:
        raise NotFoundError("Results can't be exported in that format.")
    book = gradebook_of(request.exam, request.artifacts)
    return _download(request, outcomes(request.exam), f"results.{ending}", book)


@pages.get("/runs/{run}/changes.xlsx")
def export_changes(request: PageRequest) -> Response:
    run = run_of(request)
    return _download(request, run.changes(), f"run-{run.row.id}-changes.xlsx")


def _download(
    request: PageRequest, scored: Scored, name: str, book: ExamGradebook | None = None
) -> Response:
    # The file has lost its name before the first byte is sent, so none can be left behind.
    with TemporaryDirectory() as folder:
        path, pairs = Path(folder, name), all_pairs(request.exam) if book else ()
        write_results(scored, path, PromptPictures(request.exam), book, pairs)
        size, stream = path.stat().st_size, path.open("rb")
    theirs = quote(f"{request.exam.name[:80]} {name}", safe="")
    headers = {
        "Content-Disposition": f"attachment; filename=\"{name}\"; filename*=UTF-8''{theirs}",
        "Content-Length": str(size),
    }
    return StreamingResponse(_blocks(stream), 200, headers, "application/octet-stream")


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    with stream:
        yield from iter(lambda: stream.read(2**20), b"")
