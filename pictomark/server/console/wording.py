"""Results in an examiner's words."""

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.decisions import Decision
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.review.items import ReviewItem
from pictomark.scoring.results import Result

DECISIONS = {
    Decision.ON_TOPIC.value: "On topic",
    Decision.REVIEW.value: "In doubt",
    Decision.OFF_TOPIC.value: "Off topic",
    Decision.UNSCORABLE.value: "Unscorable",
}


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """What is nearly none or nearly all isn't rounded to none or all."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def reasons_for(item: ReviewItem, artifacts: ArtifactStore) -> list[str]:
    """By the calibration and the picture that it was scored with. Empty until it is scored."""
    if not (item.outcome and item.picture):
        return []
    result = item.outcome.result
    return reasons(result, artifacts.calibration(result.versions.calibration), item.picture)


def reasons(result: Result, calibration: Calibration, picture: str) -> list[str]:
    """Why the model decided as it did. `picture` is the digest of the one that it saw."""
    advice = [each.message for each in result.advisories]
    if (relevance := result.relevance) is None:
        return advice
    limits, decision = calibration.thresholds(picture), result.model_decision
    its, passing = f"Its relevance is {percent(relevance)}", percent(limits.review_below)
    if decision == Decision.OFF_TOPIC:
        floor = percent(limits.off_topic_below)
        why = f"It doesn't seem to be about the picture. {its}, and below {floor} is off topic."
    elif relevance < limits.off_topic_below:
        why = (
            f"It scores as off topic, but unusual wording or spelling may be to blame. {its}, "
            "so a person should decide."
        )
    elif relevance < limits.review_below:
        why = f"It may not be about the picture. {its}, short of the {passing} that passes."
    elif decision == Decision.REVIEW and not advice:
        why = (
            f"It resembles this exam's good answers, but by itself fits the picture poorly. {its}."
        )
    else:
        return [*advice, f"{'Otherwise it' if advice else 'It'} fits the picture. {its}."]
    return [why, *advice]
