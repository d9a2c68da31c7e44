"""Settings for the queue."""

from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from encoders.errors import ServiceError
from scoring.settings import ScoringSettings


class QueueSettings(ScoringSettings):
    database_url: str | None = Field(default=None, repr=False)
    broker_url: str | None = Field(default=None, repr=False)
    batch_size: int = Field(default=2_048, ge=1, le=20_000)
    lease_seconds: float = Field(default=30, ge=1, le=3_600)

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
