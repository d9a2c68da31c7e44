"""Models, calibrations and pictures, kept in the database so that workers share no disk."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from sqlalchemy import Connection, exists, select

from pictomark.calibration.calibration import FILE_NAME, Calibration
from pictomark.db import tables
from pictomark.db.database import Database
from pictomark.db.dialects import among, upsert
from pictomark.db.tables import calibrations, model_files
from pictomark.encoders.pictures import Picture
from pictomark.encoders.versions import model_version
from pictomark.errors import ConflictError, ModelError, NotFoundError, ServiceError
from pictomark.exams.prompt_settings import stored_settings
from pictomark.scoring.prompts import Prompt
from pictomark.settings import SHIPPED_MODEL, ScoringSettings

CALIBRATIONS_IN_MEMORY = 16
ERASED = "responses that have since been erased from it"  # As its `fitted_on`.


class PromptVersion(NamedTuple):
    """A stored prompt as it was at one moment."""

    id: int
    picture: str  # Its digest.
    settings: str  # Their version.


class ArtifactStore:
    def __init__(self, database: Database, settings: ScoringSettings) -> None:
        self.database, self.settings = database, settings
        self._folders = {Calibration.load(SHIPPED_MODEL).model: SHIPPED_MODEL}
        self._last_pictures: dict[str, Picture] = {}
        self.calibration = lru_cache(CALIBRATIONS_IN_MEMORY)(self._calibration)

    def read(self, calibration: Path | None, model: Path | None) -> Calibration:
        """A calibration from disk, once its model is known to be at hand. Nothing is stored."""
        path = calibration or (model or SHIPPED_MODEL) / FILE_NAME
        loaded = Calibration.load(path)
        if model and (model != SHIPPED_MODEL or self._folders.get(loaded.model) != model):
            if (version := model_version(model)) != loaded.model:
                raise ModelError(
                    f"{path} was made for model {loaded.model}, not {version}. Use that model, or "
                    "calibrate again with this one."
                )
            self._folders[loaded.model] = model
        elif loaded.model not in self._folders and not self._holds(loaded.model):
            raise ModelError(
                f"{path} was made for model {loaded.model}, which isn't the shipped one. "
                "Name that model's folder with --model."
            )
        return loaded

    def store(self, calibration: Calibration) -> str:
        """With its model, even the shipped one, so that an upgrade changes no exam unasked."""
        model, files = calibration.model, []
        if not self._holds(model):
            folder = self._folders[model]
            weights = sorted(folder.glob("*.safetensors"))
            paths = *weights, *(each.with_suffix(".json") for each in weights), folder / FILE_NAME
            files = [
                {"model": model, "name": path.name, "content": path.read_bytes()}
                for path in paths
                if path.exists()
            ]
        with self.database.transaction() as connection:
            for file in files:
                connection.execute(upsert(connection, model_files).on_conflict_do_nothing(), file)
            store_calibration(connection, calibration)
        return calibration.version

    def models_own(self, calibration: Calibration) -> Calibration:
        """The calibration that came with this one's model."""
        path = self.model_folder(calibration.model) / FILE_NAME
        if path.exists() and (own := Calibration.load(path)).model == calibration.model:
            return own
        # Release 0.1 stored models without it. An exam's has all of it but the words' curve.
        return calibration.model_copy(update={"exam": None, "marker": None})

    def model_folder(self, model: str) -> Path:
        folder = self._folders.get(model) or self.settings.cache_folder / "models" / model
        if not folder.is_dir():
            try:
                self._unpack(model, folder)
            except OSError as error:
                raise ServiceError(f"Can't write {folder}: {error.strerror}.") from error
        return folder

    def prompts(self, versions: Mapping[str, PromptVersion]) -> dict[str, Prompt]:
        pictures = self._pictures({name: each.picture for name, each in versions.items()})
        try:
            with self.database.reading() as connection:
                return {
                    name: Prompt(pictures[name], stored_settings(connection, id_, settings))
                    for name, (id_, _, settings) in versions.items()
                }
        except NotFoundError:
            raise ServiceError("A prompt was erased while its responses were scored.") from None

    def _pictures(self, digests: Mapping[str, str]) -> dict[str, Picture]:
        """By prompt. Successive batches share their pictures, which can weigh megabytes each."""
        known = self._last_pictures
        if new := {digest: name for name, digest in digests.items() if digest not in known}:
            with self.database.reading() as connection:
                wanted = among(connection, tables.pictures.c.digest, new)
                for digest, content in connection.execute(select(tables.pictures).where(wanted)):
                    known[digest] = Picture(content, new.pop(digest))
        if new:
            raise ServiceError("A picture was erased while its responses were being scored.")
        self._last_pictures = {digest: known[digest] for digest in digests.values()}
        return {name: known[digest] for name, digest in digests.items()}

    def _calibration(self, version: str) -> Calibration:
        with self.database.reading() as connection:
            stored = select(calibrations.c.content).where(calibrations.c.version == version)
            if (content := connection.scalar(stored)) is None:
                raise NotFoundError(f"There is no calibration {version!r}.")
        return Calibration.parse(content, f"The stored calibration {version}")

    def _holds(self, model: str) -> bool:
        with self.database.reading() as connection:
            return bool(connection.scalar(select(exists().where(model_files.c.model == model))))

    def _unpack(self, model: str, folder: Path) -> None:
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(mkdtemp(dir=folder.parent, prefix=".draft-"))
        try:
            with self.database.reading() as connection:
                files = connection.execute(select(model_files).where(model_files.c.model == model))
                for file in files:
                    (draft / Path(file.name).name).write_bytes(file.content)
            with suppress(OSError):  # Another worker was first.
                draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def store_calibration(connection: Connection, calibration: Calibration) -> None:
    require_not_erased(connection, calibration.version)
    content = calibration.model_dump_json(exclude_none=True)
    row = {"version": calibration.version, "model": calibration.model, "content": content}
    connection.execute(upsert(connection, calibrations).on_conflict_do_nothing(), row)


def require_not_erased(connection: Connection, version: str) -> None:
    """Nothing may be scored with one whose content is no longer what its version says."""
    its = exists().where(calibrations.c.version == version, calibrations.c.content.contains(ERASED))
    if connection.scalar(select(its)):
        raise ConflictError(
            f"The calibration {version} has been erased, so it can't be used again. "
            "Nothing has changed."
        )


def stored_picture(connection: Connection, digest: str, name: str = "picture") -> Picture:
    content = select(tables.pictures.c.content).where(tables.pictures.c.digest == digest)
    return Picture(connection.execute(content).scalar_one(), name)


def store_picture(connection: Connection, picture: Picture) -> None:
    pictures = tables.pictures
    if not connection.scalar(select(exists().where(pictures.c.digest == picture.digest))):
        row = {"digest": picture.digest, "content": picture.content}
        connection.execute(upsert(connection, pictures).on_conflict_do_nothing(), row)
