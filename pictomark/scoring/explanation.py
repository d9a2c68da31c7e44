"""A result in a few plain sentences, which the candidate could read."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pictomark.calibration.decisions import Decision
from pictomark.scoring.prompts import Task

if TYPE_CHECKING:  # A result's JSON form holds its explanation.
    from pictomark.scoring.results import Result, SuspectWord

MOST_NAMED, MOST_WORDS, LONGEST_WORD = 8, 5, 40
_WHOLE_PICTURE = re.compile(r"picture \d+")  # The key point that each of several pictures is.
_SUBJECTS = {Task.CHART: "the chart", Task.COMPARE: "the pictures", Task.STORY: "the pictures"}
_NOT_CHECKED = {
    "trends": "whether the trends are right",
    "values": "whether the numbers are right",
    "words": "whether each word fits the picture",
}


def explanation(result: "Result", *, can_wait: bool = True) -> list[str]:
    """It names no examiner, and leaves out their reason, which is for the record.

    Without `can_wait`, the mark is given at once, so no examiner is promised.
    """
    subject = _SUBJECTS.get(result.task, "the picture")
    if result.override:
        return list(_by_examiner(result, subject))
    return list(_by_computer(result, subject, can_wait))


def _by_examiner(result: "Result", subject: str) -> Iterator[str]:
    """What the computer found is left out, unless it still accounts for the mark."""
    found = {
        Decision.ON_TOPIC: f"it is about {subject}",
        Decision.OFF_TOPIC: f"it is not about {subject}",
        Decision.REVIEW: "it needs another check",
        Decision.UNSCORABLE: "it cannot be marked",
    }
    yield f"An examiner read the response and decided that {found[result.decision]}."
    if result.decision == Decision.ON_TOPIC and result.mark == result.model_mark:
        yield from _key_points(result)


def _by_computer(result: "Result", subject: str, can_wait: bool) -> Iterator[str]:
    advice = [each.message for each in result.advisories]
    if result.decision == Decision.UNSCORABLE:
        if not result.is_blank:
            waits = ", so an examiner needs to read it" if can_wait else ""
            yield f"The computer cannot mark the response{waits}."
        yield from advice
        return
    if result.decision == Decision.OFF_TOPIC:
        yield f"The response does not seem to be about {subject}."
        yield from advice
        return
    if result.decision == Decision.REVIEW:
        if can_wait:
            yield "The mark is not final: an examiner needs to read the response."
        elif advice:
            yield "The computer found a problem with the response."
        yield from advice or [f"The computer is not sure that it is about {subject}."]
    else:
        yield f"The response is about {subject}."
        yield from advice
    yield from _key_points(result)
    yield from _words_to_check(result.suspect_words)
    if unchecked := [_NOT_CHECKED.get(each, f"the {each}") for each in result.not_checked]:
        yield f"The computer did not check {_listed(unchecked, 'or')}."


def points_not_found(result: "Result") -> list[str]:
    """Less any that was covered elsewhere, as a boy who is in two of a story's pictures may be."""
    covered = {each.name for each in result.points_covered}
    return [name for name in dict.fromkeys(result.points_missed) if name not in covered]


def _key_points(result: "Result") -> Iterator[str]:
    covered = [each.name for each in result.points_covered]
    if covered := [name for name in covered if not _WHOLE_PICTURE.fullmatch(name)] or covered:
        yield f"Key points covered: {_listed(covered)}."
    said_below = {f"picture {number}" for number in result.pictures_not_mentioned}
    # The response may say them in a way that we don't know.
    if missed := [name for name in points_not_found(result) if name not in said_below]:
        yield f"Key points not found: {_listed(missed)}."
    if numbers := result.pictures_not_mentioned:
        noun = "picture" if len(numbers) == 1 else "pictures"
        yield f"No sentence seems to be about {noun} {_listed(map(str, numbers), 'or')}."


def _words_to_check(words: Iterable["SuspectWord"]) -> Iterator[str]:
    distinct = list({each.word.lower(): each for each in words}.values())
    for each in distinct[:MOST_WORDS]:
        better = _listed(map(_quoted, each.suggestions), "or")
        hint = f" A better word may be {better}." if better else ""
        yield f"Check the word {_quoted(each.word)}: it may not match the picture.{hint}"
    if rest := [_quoted(each.word) for each in distinct[MOST_WORDS:]]:
        yield f"Also check {_listed(rest)}."


def _listed(names: Iterable[str], joiner: str = "and") -> str:
    shown = list(dict.fromkeys(names))
    if len(shown) > MOST_NAMED + 1:
        shown[MOST_NAMED:] = [f"{len(shown) - MOST_NAMED} more"]
    return f" {joiner} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def _quoted(word: str) -> str:
    return f"“{word[:LONGEST_WORD]}{'…' * (len(word) > LONGEST_WORD)}”"
