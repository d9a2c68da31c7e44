"""The embedded broker: kombu's folder of files. On Windows, importing it needs pywin32."""

import json
from contextlib import suppress
from queue import Empty
from typing import Any

from kombu.transport import filesystem


class _FolderChannel(filesystem.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        # kombu can take a file before its sender has written it, which would end the worker.
        with suppress(json.JSONDecodeError):
            return super()._get(queue)  # type: ignore[no-untyped-call]
        raise Empty


class FolderTransport(filesystem.Transport):
    Channel = _FolderChannel
