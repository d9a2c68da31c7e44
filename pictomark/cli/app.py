"""The `pictomark` command."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

from typer import Exit, Option, Typer

from pictomark.cli import (
    calibrate,
    demo,
    destinations,
    edx,
    evaluate,
    exams,
    keys,
    lti,
    operations,
    people,
    prompts,
    records,
    rescoring,
    runs,
    score,
    services,
    train,
    words,
)
from pictomark.errors import PictomarkError
from pictomark.logs import silence_events
from pictomark.progress import stderr

# glibc would keep each scoring thread's peak, and oneDNN 1,024 kernels of 0.3 MB. Only the
# environment can say otherwise, and the processes that we start inherit it.
_LESS_MEMORY = {
    "MALLOC_ARENA_MAX": "1",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "192",
    "LRU_CACHE_CAPACITY": "192",
}

# Typer's own tracebacks can print local variables, and with them learners' text.
app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
_PANELS: dict[str, list[Callable[..., None]]] = {
    "Scoring": [demo.demo, score.score, prompts.prompts, exams.submit, exams.results],
    "Calibrating and re-scoring": [
        *(calibrate.sample, calibrate.calibrate, rescoring.activate, rescoring.rescore)
    ],
    "Records": [records.override, records.history, records.erase],
    "Operating": [
        *(services.serve, services.worker, operations.status, operations.retry),
        *(operations.backup, operations.restore),
    ],
    "Models": [evaluate.evaluate, words.evaluate_words, words.swap_words, evaluate.gate],
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.add_typer(runs.app, name="runs", rich_help_panel="Calibrating and re-scoring")
app.add_typer(people.app, name="people", rich_help_panel="Operating")
app.add_typer(keys.app, name="keys", rich_help_panel="Platforms")
destinations.app.add_typer(edx.app)
destinations.app.command()(lti.add_lti)
app.add_typer(destinations.app, name="destinations", rich_help_panel="Platforms")
app.add_typer(train.app, name="train", rich_help_panel="Models")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"pictomark {version('pictomark')}")
        raise Exit


@app.callback()
def _pictomark(
    _version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Check that candidates' texts are about their pictures, and flag the words that aren't."""


class _AboveProgressBars(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        stderr.print(self.format(record))


def main() -> None:
    for name, value in _LESS_MEMORY.items():
        os.environ.setdefault(name, value)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A table may hold what the terminal can't show.
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(message)s", handlers=[_AboveProgressBars()]
    )
    logging.getLogger("pictomark").setLevel(logging.INFO)
    silence_events()
    # These two only announce what our own error then explains.
    logging.getLogger("bs4").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", "Image size .* exceeds limit")
    try:
        app(prog_name="pictomark")
    except (PictomarkError, OSError) as error:  # OSError: a full disk behind a redirection, say.
        stderr.print(f"Error: {error}")
        sys.exit(1)
