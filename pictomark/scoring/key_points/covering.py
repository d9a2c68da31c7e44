"""Matching a scored response with its prompt's key points, and what that says of its decision."""

from collections.abc import Sequence

from pictomark.calibration.calibration import Calibration
from pictomark.encoders.text import Sentence
from pictomark.scoring.description_scores import RelevanceScores
from pictomark.scoring.key_points.points import Coverage
from pictomark.scoring.key_points.rubrics import rubric_of
from pictomark.scoring.model import Model
from pictomark.scoring.prompt_features import PromptFeatures
from pictomark.scoring.results import Advisory
from pictomark.scoring.suspect_words import Finding, WordFlagger

NO_KEY_POINT = Advisory("no_key_point", "The response fits, but none of the key points was found.")
BRIEF_WORDS, BRIEF_SHARE = 3, 0.8


def coverage_of(
    model: Model,
    calibration: Calibration,
    prompt: PromptFeatures,
    text: str,
    sentences: Sequence[Sentence],
    scores: RelevanceScores,
    words: Sequence[Finding],
) -> Coverage | None:
    if not (rubric := rubric_of(prompt, model, calibration)):
        return None
    alone = list(
        map(calibration.relevance, scores.by_sentence or [scores.score + max(scores.gain, 0)])
    )
    several = len(prompt.pictures.views) > 1
    panels = [[n + 1 for n in each] for each in scores.pictures] if several else []
    flagged = WordFlagger(calibration, None).flagged(words) if words else []
    wrong = {each.start for each in flagged}
    coverage = rubric.cover(text, sentences, alone, panels, wrong)
    if scores.strays or not _fits(calibration, scores):
        vouched = rubric.cover(text, sentences, [1.0] * len(alone), panels, wrong)
        return coverage._replace(if_on_topic=vouched.earned)
    return coverage


def earns_nothing(
    calibration: Calibration, scores: RelevanceScores | None, coverage: Coverage | None
) -> bool:
    """A response that fits its picture may have said it in words that we don't know."""
    if not (scores and coverage) or coverage.earned or calibration.marker:
        return False
    return _fits(calibration, scores)


def answers_briefly(
    sentences: Sequence[Sentence], prompt: PromptFeatures, coverage: Coverage | None
) -> bool:
    """A word or two can answer a short question, and still give the reader too little."""
    brief = len(sentences) == 1 and len(sentences[0].words) <= BRIEF_WORDS
    return brief and bool(prompt.question and coverage and coverage.earned >= BRIEF_SHARE)


def _fits(calibration: Calibration, scores: RelevanceScores) -> bool:
    return scores.vouched or calibration.relevance(scores.score) >= calibration.straying[1]
