"""Each prompt's rubric, made once for as long as the prompt is remembered."""

from weakref import WeakKeyDictionary

from pictomark.calibration.calibration import Calibration
from pictomark.scoring.key_points.proposing import RubricMaker
from pictomark.scoring.key_points.rubric import Rubric
from pictomark.scoring.model import Model
from pictomark.scoring.prompt_features import PromptFeatures

_MAKERS: WeakKeyDictionary[Model, RubricMaker] = WeakKeyDictionary()
_RUBRICS: WeakKeyDictionary[PromptFeatures, Rubric] = WeakKeyDictionary()


def rubric_of(prompt: PromptFeatures, model: Model, calibration: Calibration) -> Rubric | None:
    """None where the mark is made from relevance alone."""
    wanted = calibration.format > 1 or prompt.settings.key_points
    if not (wanted and model.relevance.settings.distilled):
        return None
    if prompt not in _RUBRICS:
        if model not in _MAKERS:
            _MAKERS[model] = RubricMaker(model)
        seen = prompt.pictures
        _RUBRICS[prompt] = _MAKERS[model].rubric(
            seen.task, prompt.settings, prompt.question, seen.views, seen.printed, prompt.cohort
        )
    return _RUBRICS[prompt]
