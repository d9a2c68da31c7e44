"""Parts of a result in words, as every table and page gives them."""

from collections import defaultdict
from dataclasses import replace

from pictomark.calibration.decisions import Decision
from pictomark.scoring.prompts import Task
from pictomark.scoring.results import Override, Result, SuspectWord

LONGEST_QUOTE = 150
TASK_NAMES = {
    Task.DESCRIBE: "description",
    Task.STORY: "story",
    Task.COMPARE: "comparison",
    Task.CHART: "report on a chart",
    Task.CREATIVE: "creative writing",
}


def as_shown(result: Result) -> Result:
    """In a response that is off topic, any key point or picture was matched by chance."""
    if result.decision != Decision.OFF_TOPIC:
        return result
    sentences = [replace(each, pictures=[]) for each in result.sentences]
    return replace(result, sentences=sentences, points_covered=[], points_missed=[])


def describe_decision(decision: str) -> str:
    return "needs review" if decision == Decision.REVIEW else decision.replace("_", " ")


def describe_covered(text: str, result: Result) -> str:
    """Each point, with the response's own words for it."""
    points = result.points_covered
    return "; ".join(f"{each.name}: {quoted(text[each.start : each.end])}" for each in points)


def describe_pictures(result: Result) -> str:
    """Which sentences are about each of a prompt's several pictures."""
    about: defaultdict[int, list[str]] = defaultdict(list)
    for number, sentence in enumerate(result.sentences, start=1):
        for picture in sentence.pictures:
            about[picture].append(str(number))
    return " ".join(
        f"Picture {picture}: sentence{'s' * (len(numbers) > 1)} {', '.join(numbers)}."
        for picture, numbers in sorted(about.items())
    )


def quoted(text: str) -> str:
    return f"“{text[:LONGEST_QUOTE]}{'…' * (len(text) > LONGEST_QUOTE)}”"


def describe_suspect(word: SuspectWord) -> str:
    better = f" → {', '.join(word.suggestions)}" if word.suggestions else ""
    return f"{word.word}{better} ({word.probability:.0%})"


def describe_override(override: Override) -> str:
    mark = "" if override.model_mark is None else f", mark {override.model_mark}"
    reason = f" Reason: {override.reason}" if override.reason else ""
    return (
        f"Verdict by {override.examiner} on {override.at[:10]}. Pictomark's decision was: "
        f"{describe_decision(override.model_decision)}{mark}.{reason}"
    )
