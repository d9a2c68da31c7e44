"""Trying a write, which also meets the quotas and limits that a disk's free space doesn't show."""

from pathlib import Path
from tempfile import TemporaryFile


def refusal_in(folder: Path, size: int, offset: int = 0) -> str | None:
    """The system's reason, if a file there can't take that many bytes at that offset."""
    try:
        with TemporaryFile(dir=folder) as trial:
            trial.seek(offset)
            trial.write(bytes(size))
    except OSError as error:
        return error.strerror
    return None
