"""A prompt's key points, laid out so that a response is matched by looking up its words."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from pictomark.encoders.text import Sentence
from pictomark.scoring.key_points.denial import denied_places
from pictomark.scoring.key_points.points import (
    ANY_VERB,
    Condition,
    Coverage,
    EarnedPoint,
    MissedPoint,
    Phrasing,
    Point,
    Section,
)
from pictomark.scoring.prompts import MOST_KEY_POINTS, MOST_WORDINGS, KeyPoint

# Of a sentence's own relevance. True details score low alone, so only the very lowest are strays.
STRAY_BELOW, SURE_FROM = 0.1, 0.8
# The first reader misjudges rich language, and two main points are no accident.
VOUCHING_POINTS = 2
ROUNDING = 1e-9
_ARTICLES = frozenset({"a", "an", "the", "his", "their"})

Stems = tuple[str, ...]  # All that one written word may be looked up under. Its own comes first.


class Mention(NamedTuple):
    point: Point
    first: int  # The places of its words in the sentence.
    last: int
    stem: str
    loosely: bool = False  # Whether any word of its kind would have done.
    is_own: bool = False  # Even if the question has the word.


class Rubric:
    def __init__(
        self,
        sections: Sequence[Section],
        given: Collection[str],
        stems: Callable[[str], Stems],
        required: Collection[str] = (),
    ) -> None:
        """A sentence earns nothing if it adds nothing to `given`, the question's stems.

        Those that are `required` are the learner's own, once they stand in a sentence.
        """
        self._required = required
        self.sections = [section for section in sections if section.points]
        self._given, self._stems = given, stems
        self._enough = sum(section.enough for section in self.sections)
        self._section_of = {
            point: number for number, each in enumerate(self.sections) for point in each.points
        }
        self._content = {p for each in self.sections if each.is_content for p in each.points}
        self._whole_pictures = {p.picture: p for p in self._section_of if not p.wordings}
        wordings: defaultdict[str, list[tuple[Point, Phrasing]]] = defaultdict(list)
        for point in self._section_of:
            for wording in point.wordings:
                # If this many slots stay empty, the wording can't be complete.
                for stem in frozenset().union(
                    *wording.slots[: len(wording.slots) - wording.least + 1]
                ):
                    wordings[stem].append((point, wording))
        self._wordings = dict(wordings)

    def key_points(self) -> list[KeyPoint]:
        """As examiners see and edit them."""
        return [
            KeyPoint(name=p.name, also=p.also[:MOST_WORDINGS], weight=p.weight, picture=p.picture)
            for p in self._section_of
            if not p.extra
        ][:MOST_KEY_POINTS]

    def cover(
        self,
        text: str,
        sentences: Sequence[Sentence],
        relevances: Sequence[float],
        panels: Sequence[Sequence[int]] = (),
        flagged: Collection[int] = (),
    ) -> Coverage:
        """Each sentence has its own relevance, and the pictures that it is about, best first.

        `flagged` holds the offset at which each wrong word starts.
        """
        places: dict[Point, tuple[int, int]] = {}
        said: dict[Point, set[str]] = {}
        named = set(self._whole_pictures.values())
        for sentence, relevance, about in zip(
            sentences, relevances, panels or [()] * len(sentences), strict=True
        ):
            spans = sentence.spans(text)
            stems = list(map(self._stems, sentence.words))
            for place, word in enumerate(sentence.words[:-1], 1):
                if word in _ARTICLES and ANY_VERB in stems[place]:  # "The bike" is no action.
                    stems[place] = stems[place][:-1]
            if flagged:
                stems = [
                    () if at in flagged else its for its, (at, _) in zip(stems, spans, strict=True)
                ]
            found = list(
                self._mentions(stems, denied_places(sentence.words), relevance >= SURE_FROM)
            )
            if self._required and any(its[0] not in self._required for its in stems if its):
                found = [e._replace(is_own=e.stem in self._required) for e in found]
            if "i" in sentence.words:  # "I prefer" answers "Which do you prefer?".
                found = [e if e.point in self._content else e._replace(is_own=True) for e in found]
            spent: set[Point] = set()
            for point, first, last, stem, loosely, _ in self._credited(found, relevance, about):
                if not loosely:
                    named.add(point)
                if point not in places:
                    places[point], said[point] = (spans[first][0], spans[last][1]), set()
                if point not in spent and stem not in said[point]:
                    said[point].add(stem)
                    if point.once_a_sentence:
                        spent.add(point)
            for whole in filter(None, map(self._whole_pictures.get, about)):
                places.setdefault(whole, (sentence.start, sentence.end))
                said[whole] = {""}
        return self._coverage(text, places, said, named)

    def _mentions(self, stems: list[Stems], denied: set[int], sure: bool) -> Iterator[Mention]:
        for place, its in enumerate(stems):
            for stem in its:
                for point, wording in self._wordings.get(stem, ()):
                    barred = denied if wording.deniable else ()
                    if place in barred or (wording.when_sure and not sure):
                        continue
                    if len(wording.slots) == 1:
                        yield Mention(point, place, place, its[0], wording.when_sure)
                    elif len(filled := _filled(wording, stems, place, barred)) >= wording.least:
                        words = (stems[each][0] for each in filled)
                        # It is the question's own only if every word is.
                        stem_said = min(words, key=self._given.__contains__)
                        yield Mention(point, min(filled), max(filled), stem_said)

    def _credited(
        self, found: list[Mention], relevance: float, about: Sequence[int]
    ) -> list[Mention]:
        if relevance < STRAY_BELOW and _main_points(found) < VOUCHING_POINTS:
            found = [each for each in found if each.point.condition is not Condition.NOT_STRAY]
        if all(each.stem in self._given and not each.is_own for each in found):
            return []
        if not any(each.point in self._content for each in found):
            return [each for each in found if each.point.condition is not Condition.NAMES_CONTENT]
        # A word counts for one picture: its sentence's if it is there, and else where it is main.
        owners = {
            e.first: panel for panel in about[::-1] for e in found if e.point.picture == panel
        }
        return [
            each
            for each in found
            if (picture := each.point.picture) is None
            or (picture in about and owners[each.first] == picture)
            or (not each.point.extra and owners.setdefault(each.first, picture) == picture)
        ]

    def _coverage(
        self,
        text: str,
        places: dict[Point, tuple[int, int]],
        said: dict[Point, set[str]],
        named: set[Point],
    ) -> Coverage:
        """A detail, and a point that isn't `named`, go by the learner's own word."""
        # An opinion or an overview earns nothing where nothing of the pictures is covered.
        if self._content and self._content.isdisjoint(places):
            places = {}
        room = [section.enough for section in self.sections]
        covered = []
        for point in sorted(places, key=lambda point: point.extra):
            section = self._section_of[point]
            earned = min(room[section], point.weight * min(1, len(said[point]) / point.mentions))
            room[section] -= earned
            if earned or not point.extra:
                start, end = places[point]
                name = point.name if point in named and not point.extra else text[start:end].lower()
                covered.append(EarnedPoint(name, point.picture, start, end, earned / self._enough))
        covered.sort(key=lambda each: each.start)
        missed = list(self._missed(places, said, room))
        return Coverage(1 - sum(room) / self._enough if room else 0.0, covered, missed)

    def _missed(
        self, covered: Collection[Point], said: dict[Point, set[str]], room: list[float]
    ) -> Iterator[MissedPoint]:
        """Whatever accounts for the marks that were lost, and nothing where none were."""
        for section, left in zip(self.sections, room, strict=True):
            if left > ROUNDING:
                yield from [
                    MissedPoint(_more_of(p.name) if p in covered else p.name, p.picture)
                    for p in section.points
                    if not p.extra and (p not in covered or len(said[p]) < p.mentions)
                ] or [MissedPoint("more details", section.points[0].picture)]


def _more_of(name: str) -> str:
    return f"more of {name}" if name.split()[0] in (*_ARTICLES, "where") else f"more {name}"


def _main_points(found: list[Mention]) -> int:
    gated = (each for each in found if each.point.condition is Condition.NOT_STRAY)
    return len({each.stem for each in gated if not each.point.extra})


def _filled(wording: Phrasing, stems: list[Stems], place: int, barred: Collection[int]) -> set[int]:
    """The places of the words that fill its slots, as near to `place` as can be."""
    near = range(max(0, place - wording.reach), min(len(stems), place + wording.reach + 1))
    filled: set[int] = set()
    for slot in wording.slots:
        fitting = [
            at
            for at in near
            if not slot.isdisjoint(stems[at]) and at not in filled and at not in barred
        ]
        if fitting:
            filled.add(min(fitting, key=lambda at: abs(at - place)))
    return filled
