"""Settings for scoring and for the queue, from arguments or else from PICTOMARK_* variables."""

from datetime import datetime, time
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import parse_qsl, urlencode, urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from pictomark.errors import InputError, ServiceError

SHIPPED_MODEL = Path(__file__).parent / "scoring" / "default_model"
DEFAULT_ORGANISATION = "default"
MAX_LEASE_SECONDS = 3_600
_VERIFIED = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
_CERT_REQS = ("required", "optional", "none", "CERT_REQUIRED", "CERT_OPTIONAL", "CERT_NONE")


class ScoringSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PICTOMARK_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("pictomark", appauthor=False))
    encoder_dir: Path | None = None
    model: Path = SHIPPED_MODEL
    calibration: Path | None = None
    word_threshold: float | None = Field(default=None, ge=0, le=1)
    second_reader: bool = True

    @classmethod
    def resolve(cls, **given: Any) -> Self:
        """Take the arguments that name a setting. None defers to the environment or default."""
        chosen = {name: given[name] for name in cls.model_fields if given.get(name) is not None}
        try:
            return cls(**chosen)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            # The value isn't echoed or chained: a URL may hold a password.
            raise InputError(
                f"Bad setting {name} (PICTOMARK_{name.upper()}): "
                f"{problem['msg'].removeprefix('Value error, ')}."
            ) from None

    @field_validator("home", "encoder_dir", "model", "calibration")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @property
    def cache_folder(self) -> Path:
        return self.home / "cache"


class QueueSettings(ScoringSettings):
    organisation: str = Field(default=DEFAULT_ORGANISATION, pattern=r"^\w[\w .-]{0,99}$")
    database_url: str | None = Field(default=None, repr=False)
    broker_url: str | None = Field(default=None, repr=False)
    batch_size: int = Field(default=2_048, ge=1, le=20_000)
    batch_wait_seconds: float = Field(default=0.01, ge=0, le=10)
    batch_timeout_seconds: float = Field(default=900, ge=1)
    lease_seconds: float = Field(default=30, ge=1, le=MAX_LEASE_SECONDS)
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
        if parts.scheme == "redis":
            return url
        # Left to itself, kombu accepts any certificate.
        options = _VERIFIED | dict(parse_qsl(parts.query))
        if options["ssl_cert_reqs"] not in _CERT_REQS:
            raise ValueError("its ssl_cert_reqs should be required or none")
        return parts._replace(query=urlencode(options)).geturl()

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
