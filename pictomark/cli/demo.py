"""`pictomark demo`."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from encoders.errors import ServiceError
from encoders.progress import stderr
from pictomark.cli import options
from pictomark.cli.output import show_results
from pictomark.cli.storage import open_database
from pictomark.demo import PICTURES, RESPONSES
from workers.settings import QueueSettings

EXAM = "demo"


def demo(encoder_dir: options.EncoderDir = None) -> None:
    """Score a small example exam through a real queue and worker.

    It runs in a temporary folder, apart from your own data.
    """
    from encoders.siglip_files import SiglipFiles
    from pictomark.exam_queue import submit_entries, wait_until_scored
    from pictomark.formats.exam_file import read_exam_file
    from pictomark.formats.file_options import FileOptions
    from workers.outcomes import outcomes

    encoder = QueueSettings.resolve(encoder_dir=encoder_dir).encoder_dir
    SiglipFiles(encoder).checked_weights()
    with TemporaryDirectory(prefix="pictomark-demo-") as home:
        # Neither process may see the variables that point at the user's own database and broker.
        settings = QueueSettings.model_construct(home=Path(home))
        clean = {key: value for key, value in os.environ.items() if "PICTOMARK_" not in key.upper()}
        clean["PICTOMARK_LOG_FORMAT"] = "text"
        entries, pictures = read_exam_file(RESPONSES, FileOptions(PICTURES))[:2]
        # -P keeps a folder such as ./workers from shadowing our package of that name.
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
                exam = submit_entries(database, settings, EXAM, entries, pictures)
                wait_until_scored(exam, require_worker)
            finally:
                worker.terminate()
                worker.wait()
            show_results(outcomes(exam), None, always_table=True)
    stderr.print(
        f"The responses are model-written. They and the pictures are in {RESPONSES.parent}.\n"
        "Next, try your own: pictomark score RESPONSES --pictures DIR"
    )
