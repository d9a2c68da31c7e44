"""From files of on-topic answers to a model's default calibration."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from pictomark.calibration.calibration import FILE_NAME
from pictomark.calibration.fitting import (
    MAX_OFF_TOPIC_PAIRS,
    ScoredSet,
    ScoredWords,
    fit_calibration,
)
from pictomark.encoders.devices import best_device
from pictomark.evaluate.answer_sets import AnswerSet
from pictomark.formats.captions import read_captions, require_columns
from pictomark.scoring.model import Model
from pictomark.scoring.results import Response
from pictomark.settings import ScoringSettings
from pictomark.train.swapping import falsify
from pictomark.vtc.variants import SwapMethod


def make_calibration(
    settings: ScoringSettings, files: list[Path], where: Mapping[str, str], pictures: Path | None
) -> None:
    """For the model that the settings name. Without `pictures`, each file's lie beside it."""
    require_columns(files, where)
    answers = {path: read_captions(path, where) for path in files}
    model = Model(settings, best_device())
    sets = [score_set(model, path, responses, pictures) for path, responses in answers.items()]
    fit_calibration(sets, model.version).save(settings.model / FILE_NAME)


def score_set(
    model: Model, path: Path, responses: list[Response], pictures: Path | None = None
) -> ScoredSet:
    """The first reader's scores. A second reading only narrows their tails, on the same scale."""
    folder = pictures or path.parent / "pictures"
    answers = AnswerSet(model, responses, folder)
    other = answers.other(most_pairs=MAX_OFF_TOPIC_PAIRS)
    name = f"{path.absolute().parent.name}/{path.name}"
    words = _score_words(model, answers, responses, folder) if model.vtc else None
    return ScoredSet(name, answers.own(), other, words)


def _score_words(
    model: Model, answers: AnswerSet, responses: list[Response], folder: Path
) -> ScoredWords:
    """Each answer as it is, and again with a wrong word: which in half of them is fluent."""
    true = answers.findings()
    right = [word.suspicion for words in true for word in words]
    wrong: list[float] = []
    for half, method in enumerate((SwapMethod.NATURAL, SwapMethod.FLUENT)):
        rows = falsify(responses, method, count=1, seed=half)[half::2]
        found = AnswerSet(model, [row.response for row in rows], folder).findings() if rows else []
        for row, words in zip(rows, found, strict=True):
            starts = {word.start for word in row.wrong_words()}
            for word in words:
                (wrong if word.start in starts else right).append(word.suspicion)
    worst = [max(word.suspicion for word in words) for words in true]
    return ScoredWords(np.array(worst), np.array(right), np.array(wrong))
