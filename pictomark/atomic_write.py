"""Writing a file so that a failure leaves the old one whole."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir

from pictomark.errors import InputError


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a draft to write, which takes the path's place when the block ends well.

    Only its owner can read a new `private` file. One that exists keeps its permissions.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name}.{os.getpid()}.draft"
    try:
        if target.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(0o600 if private else 0o666)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = f" Make room in its folder, and in {gettempdir()}." if full else ""
        raise InputError(f"Can't write {path}: {error.strerror}.{remedy}") from error
    finally:
        with suppress(OSError):
            draft.unlink()
