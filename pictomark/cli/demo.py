"""`pictomark demo`."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from pictomark.cli.output import show_results
from pictomark.cli.settings_options import with_settings
from pictomark.cli.storage import open_database
from pictomark.demo import ESSAY_PICTURES, ESSAYS, PICTURES, RESPONSES
from pictomark.errors import ServiceError
from pictomark.progress import stderr
from pictomark.settings import QueueSettings

EXAM = "demo"


@with_settings(("encoder_dir",))
def demo(
    settings: QueueSettings,
    console: Annotated[
        bool, Option("--console", help="Then open it in the examiners' console, until Ctrl-C.")
    ] = False,
) -> None:
    """Score a small example exam through a real queue and worker.

    It runs in a temporary folder, and doesn't touch your own data.
    """
    from pictomark.cli.waiting import submit_entries, wait_until_scored
    from pictomark.encoders.siglip_files import WEIGHTS, SiglipFiles
    from pictomark.exams.outcomes import outcomes
    from pictomark.formats.exam_file import read_exam_file
    from pictomark.formats.file_options import FileOptions
    from pictomark.workers.systems import require_posix

    require_posix()
    encoder = settings.encoder_dir
    SiglipFiles(encoder).path(WEIGHTS)
    with TemporaryDirectory(prefix="pictomark-demo-") as home:
        # Neither process may see the variables that point at the user's own database and broker.
        settings = QueueSettings.model_construct(
            home=Path(home), encoder_dir=encoder, log_format="text"
        )
        clean = {key: value for key, value in os.environ.items() if "PICTOMARK_" not in key.upper()}
        clean["PICTOMARK_LOG_FORMAT"] = "text"
        # -P keeps the user's own files in this folder from shadowing a library.
        command = [sys.executable, "-P", "-m", "pictomark", "worker", "--home", home]
        command += ["--encoder-dir", str(encoder)] if encoder else []
        with (
            open_database(settings) as database,
            subprocess.Popen(command, env=clean, stdout=subprocess.DEVNULL) as worker,
        ):

            def require_worker() -> None:
                if worker.poll() is not None:
                    raise ServiceError("The demo's worker stopped. Its message is above.")

            try:
                for path, pictures in ((RESPONSES, PICTURES), (ESSAYS, ESSAY_PICTURES)):
                    read = read_exam_file(path, FileOptions(pictures))
                    exam = submit_entries(database, settings, EXAM, read, path.name)
                wait_until_scored(exam, require_worker)
                show_results(outcomes(exam), None, always_table=True)
                stderr.print(
                    f"The responses are model-written. They and the pictures are in "
                    f"{RESPONSES.parent}."
                )
                if console:
                    _serve_console(settings)
                    return
            finally:
                worker.terminate()
                worker.wait()
    stderr.print(
        "Next, try your own: pictomark score RESPONSES --pictures DIR\n"
        f"Or open this exam in the examiners' console: {_own_command()} demo --console"
    )


def _serve_console(settings: QueueSettings) -> None:
    from pictomark.server.services import services
    from pictomark.workers.supervisor import stop_on_signals

    stopping = stop_on_signals()
    with services(settings, "127.0.0.1", 0):
        stderr.print("Ctrl-C ends the demo, and deletes whatever you did in it.")
        stopping.wait()


def _own_command() -> str:
    """`make demo` runs it from an environment that isn't activated."""
    return (
        "pictomark" if shutil.which("pictomark") else f"{shlex.quote(sys.executable)} -m pictomark"
    )
