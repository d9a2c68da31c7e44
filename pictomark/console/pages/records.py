"""One response's history, and the results as a file."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse

from encoders.errors import NotFoundError
from pictomark.console.pages.overview import backlog_of
from pictomark.console.pages.runs import run_of
from pictomark.console.routing import Pages
from pictomark.console.visit import Visit
from pictomark.console.wording import reasons
from pictomark.formats.result_files import Scored, write_results
from workers.history import history
from workers.outcomes import models_decision, outcomes
from workers.prompts import PromptPictures
from workers.reviewing.scripts import script_of

FORMATS = {
    "xlsx": ("Excel workbook", "A row for each response, with your own columns beside it."),
    "csv": ("CSV", "The same rows, for any spreadsheet or import."),
    "html": ("Web page", "Every response with its highlights, to read without the console."),
    "jsonl": ("JSON Lines", "The full records, for programs."),
    "zip": ("QTI 2.1", "A results document for each learner, for an assessment platform."),
    "qti3.zip": ("QTI 3.0", "The same, in the later version."),
}
pages = Pages("/exams/{exam}")


@pages.get("/history/{response}")
def history_page(visit: Visit) -> Response:
    with visit.database.reading() as connection:
        script = script_of(connection, visit.exam, visit.number("response"))
    why, by_model = [], ""
    if script.outcome and script.picture:
        record = script.outcome.record
        calibration = visit.library.calibration(record["versions"]["calibration"])
        why, by_model = reasons(record, calibration, script.picture), models_decision(record)
    events = history(visit.exam, script.name)
    return visit.page("history", script=script, events=events, reasons=why, by_model=by_model)


@pages.get("/export")
def export_page(visit: Visit) -> Response:
    return visit.page("export", formats=FORMATS, **backlog_of(visit))


@pages.get("/export/{ending}")
def export(visit: Visit) -> Response:
    if (ending := visit.request.path_params["ending"]) not in FORMATS:
        raise NotFoundError("Results can't be exported in that format.")
    return _download(visit, outcomes(visit.exam), f"results.{ending}")


@pages.get("/runs/{run}/changes.xlsx")
def export_changes(visit: Visit) -> Response:
    run = run_of(visit)
    return _download(visit, run.changes(), f"run-{run.row.id}-changes.xlsx")


def _download(visit: Visit, scored: Scored, name: str) -> Response:
    # The file has lost its name before the first byte is sent, so none can be left behind.
    with TemporaryDirectory() as folder:
        write_results(scored, path := Path(folder, name), PromptPictures(visit.exam))
        size, stream = path.stat().st_size, path.open("rb")
    theirs = quote(f"{visit.exam.name[:80]} {name}", safe="")
    headers = {
        "Content-Disposition": f"attachment; filename=\"{name}\"; filename*=UTF-8''{theirs}",
        "Content-Length": str(size),
    }
    return StreamingResponse(_blocks(stream), 200, headers, "application/octet-stream")


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    with stream:
        yield from iter(lambda: stream.read(2**20), b"")
