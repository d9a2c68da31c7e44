"""What a question's wording tells about its task."""

import re
from functools import lru_cache
from typing import NamedTuple

from pictomark.encoders.text import words_of
from pictomark.scoring.prompts import Task

_PICTURES = r"(?:picture|photo|photograph|image|drawing|cartoon|panel|scene|frame)s"
_COUNTS = {"both": 2, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "eight": 8, "nine": 9}
_COUNT = re.compile(rf"\b([2-9]|{'|'.join(_COUNTS)}) (?:\w+ )?{_PICTURES}\b")
_SEVERAL = re.compile(rf"\b(?:{_PICTURES}|comic|strip|picture story|each (?:picture|photo))\b")
_CHART = re.compile(
    r"\b(?:(?:flow)?charts?|graphs?|diagrams?|histograms?|infographics?|statistics|data"
    r"|(?:tables?|maps?|plans?|figures?) (?:below|above|show|give|illustrate|describe|compare)s?"
    r"|summari[sz]e the information)\b"
)
_STORY = re.compile(
    r"\b(?:story|stories|tale|narrat\w+|what happened|(?:sequence|order) of events)\b"
)
_CREATIVE = re.compile(
    r"\b(?:suggested by|inspir\w+|imagin\w+|pretend|stimulus|starting point|creative\w*|poem|diary"
    r"|journal|monologue|postcard|point of view|you are (?:one of|the|this|in th)\w*"
    r"|write (?:an? |the )(?:\w+ )?(?:letter|e ?mail|blog|dialogue|conversation))\b"
)
_COMPARE = re.compile(
    r"\b(?:compar\w+|contrast\w*|similar\w*|differen\w+|in common|which|choose|prefer)\b"
)
_DESCRIBE = re.compile(r"\bdescri(?:be|ption)\b")
_BEYOND = re.compile(
    r"\b(?:why|reasons?|opinion|prefer|advantages?|benefits?|your own|about your\w*"
    r"|(?:do|did|would|have) you (?!see)\w+|happen\w* (?:next|before|after|later))\b"
)


class Cues(NamedTuple):
    chart: bool
    story: bool
    creative: bool
    compare: bool
    describe: bool
    # Whether it asks for what no picture shows: opinions, reasons, or the writer's own life.
    beyond_picture: bool
    several_pictures: bool
    picture_count: int | None


@lru_cache(1_024)
def cues_in(question: str) -> Cues:
    line = " ".join(words_of(question))
    kinds = (_CHART, _STORY, _CREATIVE, _COMPARE, _DESCRIBE, _BEYOND, _SEVERAL)
    counted = _COUNT.search(line)
    count = (_COUNTS.get(counted[1]) or int(counted[1])) if counted else None
    return Cues._make([*(bool(each.search(line)) for each in kinds), count])


def inferred_task(cues: Cues, pictures: int, is_chart: bool) -> Task:
    if is_chart:
        return Task.CHART
    if cues.creative:
        return Task.CREATIVE
    if pictures == 1 and not cues.several_pictures:
        return Task.CREATIVE if cues.story else Task.DESCRIBE
    if cues.story:
        return Task.STORY
    if cues.compare:
        return Task.COMPARE
    if cues.describe or pictures == 1:
        return Task.DESCRIBE
    return Task.COMPARE if pictures == 2 else Task.STORY
