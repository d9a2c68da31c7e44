"""A scorer for each calibration in use. Those of one model share its networks."""

from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING

from PIL import Image

from pictomark.calibration.calibration import Calibration
from pictomark.encoders.pictures import Picture
from pictomark.exams.artifacts import CALIBRATIONS_IN_MEMORY, ArtifactStore
from pictomark.scoring.prompts import Prompt
from pictomark.scoring.results import Response

if TYPE_CHECKING:
    from pictomark.scoring.scorer import Scorer

MODELS_IN_MEMORY = 2


class Scorers:
    def __init__(self, artifacts: ArtifactStore) -> None:
        self._artifacts = artifacts
        self._loaded: dict[str, Scorer] = {}  # By calibration, the most recently used last.

    def of(self, calibration: Calibration) -> "Scorer":
        scorer = self._loaded.pop(calibration.version, None) or self._load(calibration)
        self._loaded[calibration.version] = scorer
        recent = list(self._loaded.items())[-CALIBRATIONS_IN_MEMORY:]
        models = list(dict.fromkeys(each.model for _, each in reversed(recent)))[:MODELS_IN_MEMORY]
        self._loaded = {version: each for version, each in recent if each.model in models}
        return scorer

    def _load(self, calibration: Calibration) -> "Scorer":
        from pictomark.scoring.scorer import Scorer

        for each in self._loaded.values():
            if each.model.version == calibration.model:
                return each.recalibrated(calibration)
        # A stored result must follow from its recorded versions, and from no setting of a worker's.
        folder = self._artifacts.model_folder(calibration.model)
        own = {"model": folder, "calibration": None, "word_threshold": None}
        scorer = Scorer(self._artifacts.settings.model_copy(update=own), calibration)
        scorer.model.encoder.require_ready()
        return scorer


def try_out(scorer: "Scorer", prompt: Prompt | None = None) -> None:
    """Score a harmless text, to tell a fault of the machine or the picture from a response's."""
    prompts = {"": prompt or Prompt(_blank_picture())}
    list(scorer.score_responses([Response("", "", "A dog is running.")], prompts))


@lru_cache(1)
def _blank_picture() -> Picture:
    stream = BytesIO()
    Image.new("RGB", (8, 8), "white").save(stream, "BMP")
    return Picture(stream.getvalue(), "the test picture")
