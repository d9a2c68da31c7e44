"""Structured logs: each line is an event with fields, and none holds a learner's text."""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime
from typing import NamedTuple

from pictomark.errors import PictomarkError
from pictomark.settings import QueueSettings

_EVENTS = logging.getLogger("pictomark.events")


class EventLog(NamedTuple):
    """`message` is a template for the fields."""

    logger: logging.Logger

    def info(self, event: str, message: str, **fields: object) -> None:
        self._emit(logging.INFO, event, message, fields)

    def warning(self, event: str, message: str, **fields: object) -> None:
        self._emit(logging.WARNING, event, message, fields)

    def error(self, event: str, message: str, **fields: object) -> None:
        self._emit(logging.ERROR, event, message, fields)

    def set_aside(self, row: int, reason: str) -> None:
        self.error("set_aside", "Set aside stored response {row}: {reason}", row=row, reason=reason)

    def _emit(self, level: int, event: str, message: str, fields: dict[str, object]) -> None:
        extra = {"fields": {"event": event, **fields}}
        self.logger.log(level, "%s", message.format(**fields), extra=extra)


def event_log(name: str) -> EventLog:
    return EventLog(_EVENTS.getChild(name))


def without_message(error: BaseException) -> str:
    """Its type and place. The message of an error that we didn't expect could quote a learner."""
    places = traceback.extract_tb(error.__traceback__)[-3:]
    trail = " < ".join(f"{each.name}:{each.lineno}" for each in reversed(places))
    return f"{type(error).__name__} in {trail}" if trail else type(error).__name__


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, PictomarkError) else without_message(error)


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        when = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = record.getMessage().strip()
        if record.exc_info and (error := record.exc_info[1]):
            message += f" ({without_message(error)})"
        if not self._as_json:
            return f"{when} {record.levelname} {message}"
        line = {"time": when, "level": record.levelname.lower(), "logger": record.name}
        fields = getattr(record, "fields", {"event": "other"})
        return json.dumps(line | {"pid": record.process, "message": message} | fields, default=str)


def silence_events() -> None:
    """For a passing command, which reports in its own words."""
    _EVENTS.setLevel(logging.CRITICAL)


def configure_logs(settings: QueueSettings) -> None:
    """For a service: text on a terminal, and elsewhere JSON Lines."""
    chosen = settings.log_format or ("text" if sys.stderr.isatty() else "json")
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(chosen == "json"))
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("pictomark").setLevel(logging.INFO)
    _EVENTS.setLevel(logging.INFO)
    logging.captureWarnings(True)
