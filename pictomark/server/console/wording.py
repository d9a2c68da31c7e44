"""Results in an examiner's words."""

from dataclasses import replace

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.decisions import Decision
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.review.items import ReviewItem
from pictomark.scoring.explanation import explanation
from pictomark.scoring.results import Result

DECISIONS = {
    Decision.ON_TOPIC.value: "On topic",
    Decision.REVIEW.value: "Needs review",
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


def summary(result: Result) -> str:
    """The model's own explanation, less the key points and words, which a page lists in full."""
    by_model = replace(result, decision=result.model_decision, override=None)
    brief = replace(by_model, points_covered=[], points_missed=[], suspect_words=[])
    # After a verdict, it must not say that an examiner has yet to read the response.
    return " ".join(explanation(brief, can_wait=not result.override))


def reasons(result: Result, calibration: Calibration, picture: str) -> list[str]:
    """The figures behind the model's decision. `picture` is the digest of the one that it saw."""
    if (relevance := result.relevance) is None:
        return []
    limits, decision = calibration.thresholds(picture), result.model_decision
    its = f"Its relevance is {percent(relevance)}"
    if decision == Decision.OFF_TOPIC:
        return [f"{its}. A response below {percent(limits.off_topic_below)} is off topic."]
    if relevance < limits.off_topic_below:
        return [
            f"{its}, which usually means off topic.",
            "Unusual wording or spelling may be the cause.",
        ]
    if relevance < limits.review_below:
        return [f"{its}. A response below {percent(limits.review_below)} needs review."]
    if decision == Decision.REVIEW and not result.advisories:
        return [
            f"{its}.",
            "It is like this exam's good responses. Without that comparison, it fits the picture "
            "less well.",
        ]
    return [f"{its}."]
