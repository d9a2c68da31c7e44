"""Settings for the queue."""

from datetime import datetime, time
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from encoders.errors import ServiceError
from scoring.settings import ScoringSettings

DEFAULT_ORGANISATION = "default"


class QueueSettings(ScoringSettings):
    organisation: str = Field(default=DEFAULT_ORGANISATION, pattern=r"^\w[\w .-]{0,99}$")
    database_url: str | None = Field(default=None, repr=False)
    broker_url: str | None = Field(default=None, repr=False)
    batch_size: int = Field(default=2_048, ge=1, le=20_000)
    batch_wait_seconds: float = Field(default=0.01, ge=0, le=10)
    batch_timeout_seconds: float = Field(default=900, ge=1)
    lease_seconds: float = Field(default=30, ge=1, le=3_600)
    processes: int | None = Field(default=None, ge=1, le=256)
    nightly_at: time = time(2)
    time_zone: ZoneInfo = ZoneInfo("UTC")
    max_changed: float = Field(default=0.02, ge=0, le=1)
    public_url: str | None = Field(default=None, pattern=r"^https?://[^\s/?#]+/?$")
    requests_per_second: int = Field(default=500, ge=1)
    log_format: Literal["json", "text"] | None = None

    @field_validator("nightly_at", mode="before")
    @classmethod
    def _as_typed(cls, typed: object) -> object:
        if not isinstance(typed, str):
            return typed
        try:
            return datetime.strptime(typed.strip(), "%H:%M").time()
        except ValueError:
            raise ValueError(
                "it should be a time of day on the 24-hour clock, like 02:30"
            ) from None

    @field_validator("broker_url")
    @classmethod
    def _redis_only(cls, url: str | None) -> str | None:
        if url is None:
            return None
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("redis", "rediss") and parts.port != 0
            valid = valid and (parts.path.strip("/") or "0").isdigit()
        except ValueError:
            valid = False
        if not valid:
            raise ValueError("it should look like redis://localhost:6379/0")
        return url

    def private_folder(self, name: str) -> Path:
        """A folder in the data folder that only its owner can open."""
        folder = self.home / name
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise ServiceError(
                f"Can't create {folder}: {error.strerror}. "
                "Set PICTOMARK_HOME to a folder that you can write to."
            ) from error
        return folder
