"""A country, a year or a kind of chart that plainly isn't the one shown."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from rapidfuzz import fuzz

from pictomark.encoders.text import Sentence, words_of
from pictomark.scoring.suspect_words import Finding
from pictomark.scoring.tasks.terms import LAST_YEAR, year_in

SUSPICION = 5.0  # In the detector's log odds: well past any usual threshold.
MOST_SUGGESTIONS = 3
MISREAD = 80  # A printed word this like a country's name, out of 100, may be that name.
SHORT_NAME = 4
YEARS_AROUND = 1  # "Until 2001" is a fair way to say "to the end of 2000".
# A kind is ruled out when it is this many nats behind: in the whole picture, and in every region.
BEHIND_IN_WHOLE, BEHIND_IN_REGIONS = 3.0, 1.5
_YEAR = r"(?P<year>\d{4})\b(?! (?:people|dollars|pounds|euros|tonnes|tons|units|km|kg|litres))"
_YEARS = [
    re.compile(rf"\b(?:in|since|until|during|year) {_YEAR}"),
    re.compile(rf"\b(?:between|from) {_YEAR}(?= (?:and|to|until) (?:19|20)\d\d\b)"),
    re.compile(rf"\b(?:between|from) (?:19|20)\d\d (?:and|to) {_YEAR}"),
]
_OPEN_ENDED = re.compile(r"\b(?:now|nowadays|today|present|current\w*|future|ago|century)\b")
_KINDS = {
    "bar chart": r"(?:bar|column)(?= (?:chart|graph|diagram))",
    "line graph": r"line(?= (?:chart|graph|diagram))",
    "pie chart": r"pie(?= (?:chart|graph|diagram))",
    "table": r"table(?= (?:below |above )?(?:show|give|illustrat|compar|present|provid|depict))",
    "map": r"map(?=s? (?:below |above )?(?:show|give|illustrat|compar|present|provid|depict))",
}
_KIND_PATTERNS = {kind: re.compile(rf"\b{pattern}") for kind, pattern in _KINDS.items()}


class Country(NamedTuple):
    name: str
    names: tuple[str, ...]
    pointers: tuple[str, ...]  # Its people and cities.


class ChartFacts:
    def __init__(self, words: Sequence[str], kinds: Mapping[str, tuple[float, float]]) -> None:
        """`words` are the chart's and the question's.

        `kinds` says how far each kind of chart is behind the likeliest: whole, and at best.
        """
        line = f" {' '.join(words)} "
        self._printed = frozenset(words)
        self._shown = [
            country
            for country in _countries()
            if any(f" {each} " in line for each in (*country.names, *country.pointers))
            or any(_may_be_misread(name, line) for name in country.names)
        ]
        self._named = [c.name for c in self._shown if any(f" {e} " in line for e in c.names)]
        self._years = sorted(set(filter(None, map(year_in, words))))
        self._latest = LAST_YEAR if _OPEN_ENDED.search(line) else max(self._years, default=0)
        self._wrong_kinds = [
            _KIND_PATTERNS[kind]
            for kind, (whole, at_best) in kinds.items()
            if kind in _KINDS and whole >= BEHIND_IN_WHOLE and at_best >= BEHIND_IN_REGIONS
        ]
        likeliest = min(kinds, key=kinds.__getitem__, default="")
        self._kind = likeliest.split()[:1] if " " in likeliest else []

    def findings(self, text: str, sentences: Sequence[Sentence]) -> Iterator[Finding]:
        for number, sentence in enumerate(sentences):
            line = " ".join(sentence.words)
            for found, group, better in sorted(self._wrong_in(line), key=lambda e: e[0].start()):
                first, last = (line.count(" ", 0, at) for at in found.span(group))
                if self._printed.issuperset(sentence.words[first : last + 1]):
                    continue
                spans = sentence.spans(text)
                start, end = spans[first][0], spans[last][1]
                yield Finding(number, start, end, SUSPICION, better[:MOST_SUGGESTIONS])

    def _wrong_in(self, line: str) -> Iterator[tuple[re.Match[str], int | str, list[str]]]:
        """Each match, its group that is wrong, and what could stand there."""
        for pattern in self._wrong_kinds:
            for found in pattern.finditer(line):
                yield found, 0, self._kind if found[0] not in ("table", "map") else []
        for pattern in _YEARS if self._years else ():
            for found in pattern.finditer(line):
                year = year_in(found["year"])
                if year and not -YEARS_AROUND <= year - self._years[0] <= self._span():
                    alike = sorted(self._years, key=lambda e: -fuzz.ratio(str(e), str(year)))
                    yield found, "year", list(map(str, alike))
        for found in _country_pattern().finditer(line) if self._named else ():
            if not any(found[0] in country.names for country in self._shown):
                yield found, 0, self._named

    def _span(self) -> int:
        return self._latest - self._years[0] + YEARS_AROUND


def _may_be_misread(name: str, line: str) -> bool:
    if len(name) > SHORT_NAME:
        return fuzz.partial_ratio(name, line) >= MISREAD
    return bool(re.search(rf" (?:\w{name}|{name}\w) ", line))


@cache
def _countries() -> list[Country]:
    def listed(part: str) -> tuple[str, ...]:
        return tuple(filter(None, (" ".join(words_of(each)) for each in part.split(","))))

    _, *lines = (files(__package__) / "countries.txt").read_text("utf-8").splitlines()
    parts = (line.split("|") for line in lines)
    return [Country(a.split(",")[0].strip(), listed(a), listed(b)) for a, b in parts]


@cache
def _country_pattern() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(e for each in _countries() for e in each.names)})\b")
