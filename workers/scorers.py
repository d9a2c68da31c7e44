"""A scorer for each calibration in use. Those of one model share its networks."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING

from PIL import Image

from pictomark.calibration.calibration import Calibration
from pictomark.encoders.boxes import WHOLE
from pictomark.encoders.pictures import Picture
from pictomark.exams.artifacts import CALIBRATIONS_IN_MEMORY, ArtifactStore
from pictomark.scoring.prompts import Prompt, PromptSettings
from pictomark.scoring.results import Response

if TYPE_CHECKING:
    from pictomark.scoring.scorer import Scorer

MODELS_IN_MEMORY, PICTURES_REMEMBERED = 2, 4_096
_UNDIVIDED = PromptSettings(panels=(WHOLE,))


class Scorers:
    def __init__(self, artifacts: ArtifactStore) -> None:
        self._artifacts = artifacts
        self._loaded: dict[str, Scorer] = {}  # By calibration, the most recently used last.
        self._seen: deque[str] = deque(maxlen=PICTURES_REMEMBERED)  # Digests.

    def of(self, calibration: Calibration) -> "Scorer":
        scorer = self._loaded.pop(calibration.version, None) or self._load(calibration)
        self._loaded[calibration.version] = scorer
        recent = list(self._loaded.items())[-CALIBRATIONS_IN_MEMORY:]
        models = list(dict.fromkeys(each.model for _, each in reversed(recent)))[:MODELS_IN_MEMORY]
        self._loaded = {version: each for version, each in recent if each.model in models}
        return scorer

    def read_in_steps(self, scorer: "Scorer", prompt: Prompt, question: str) -> Iterator[bool]:
        """Fill the caches a picture at a time, as each takes a second. True marks the end."""
        with suppress(Exception):  # Scoring meets the same fault, and knows whom to blame.
            if (whole := prompt.picture).digest not in self._seen:
                for part in whole.parts():
                    if part is not whole and part.digest not in self._seen:
                        self._seen.append(part.digest)
                        scorer.model.prompts.read(Prompt(part, _UNDIVIDED), "", scorer.calibration)
                        yield False
                self._seen.append(whole.digest)
            scorer.summary(prompt, question)
        yield True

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
