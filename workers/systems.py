"""Where the workers and the embedded broker can run."""

import platform

from pictomark.errors import ServiceError


def require_posix() -> None:
    """Celery doesn't support Windows, and a worker is stopped by POSIX signals."""
    if platform.system() == "Windows":
        raise ServiceError(
            "Pictomark's queue, workers and console don't run on Windows itself. Run them in WSL 2 "
            "(`wsl --install` sets it up) or on a Linux machine. `pictomark score`, `pictomark "
            "calibrate` and the Python API need none of them."
        )
