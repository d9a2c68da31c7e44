"""The points of one photo or drawing, for each amount that a question can expect."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pictomark.scoring.key_points.points import (
    ANY_VERB,
    Condition,
    Phrasing,
    Point,
    Section,
    any_of,
)
from pictomark.scoring.key_points.shown_words import Shown
from pictomark.scoring.key_points.vocabulary import WordKind
from pictomark.scoring.key_points.word_lists import VAGUE

MOST_MAIN = {WordKind.PERSON: 1, WordKind.ANIMAL: 2, WordKind.ACTION: 1, WordKind.THING: 6}
_ACTORS = (WordKind.PERSON, WordKind.ANIMAL)
LEAST_MAIN, MAIN_ODDS = 3, -1.5
DETAIL_WEIGHT = 0.5
# What earns the whole of a picture's share, where a main point weighs 1.
ENOUGH_FOR_DESCRIPTION, ENOUGH_FOR_PANEL, ENOUGH_FOR_SENTENCE = 7.0, 3.0, 2.0
LEAST_FOR_DESCRIPTION = 5.0
MOST_OF_PANEL, MOST_OF_SENTENCE = 4, 3
WHOLE_PANEL_WEIGHT = 1.5
ACTION_WEIGHT, ACTION_ODDS = 1.5, -4.0
BESIDE_ACTION = 0.3
LINKS, LINK_ODDS = 3, -2.5
_GAZES = frozenset({"stare", "gaze"})
_LOOKING_AT = Phrasing((frozenset({"look"}), frozenset({"at"})), least=2, reach=1)


def picture_points(
    shown: Sequence[Shown], most_main: int = 8, picture: int | None = None
) -> list[Point]:
    """The likeliest few are the main points, and any other that is shown is a detail.

    A doubtful main point earns as much as the others, but isn't listed or expected.
    """
    kinds: Counter[WordKind] = Counter()
    has_actor = any(each.kind in _ACTORS and each.odds >= MAIN_ODDS for each in shown)
    points = []
    for each in shown:
        is_main = (
            kinds.total() < most_main
            and kinds[each.kind] < MOST_MAIN.get(each.kind, 0)
            # An empty bed suggests "sleeping" too.
            and (has_actor or each.kind is not WordKind.ACTION)
            and (each.odds >= MAIN_ODDS or kinds.total() < LEAST_MAIN)
        )
        kinds[each.kind] += is_main
        points.append(
            Point(
                each.name,
                _wordings(each),
                1.0 if is_main else DETAIL_WEIGHT,
                picture,
                condition=Condition.NOT_STRAY,
                extra=not (is_main and (each.sure or kinds.total() == 1)),
                also=tuple(each.also),
            )
        )
    return points


def _wordings(shown: Shown) -> tuple[Phrasing, ...]:
    """Looking counts only with "at", since "it looks nice" fits any picture."""
    own = any_of(frozenset(shown.stems))
    return own if _GAZES.isdisjoint(shown.stems) else (*own, _LOOKING_AT)


def description_section(shown: Sequence[Shown]) -> Section:
    """A plain picture has less to be said of it, so it needs less."""
    points = picture_points(shown)
    main = sum(each.weight for each in points if not each.extra)
    return Section(points, min(ENOUGH_FOR_DESCRIPTION, max(main + 1, LEAST_FOR_DESCRIPTION)))


def link_section(shown: Sequence[Shown]) -> Section:
    """A tale may use anything in its picture, but in more than one sentence that was stuck on."""
    likely = [each for each in shown if each.odds >= LINK_ODDS]
    names = tuple(dict.fromkeys(each.name for each in likely if each.odds >= MAIN_ODDS))
    link = Point("a link to the picture", _any_shown(likely), also=names)
    return Section.needing_all([replace(link, mentions=LINKS, once_a_sentence=True)])


def whole_picture_name(picture: int) -> str:
    return f"picture {picture}"


def panel_section(shown: Sequence[Shown], picture: int) -> Section:
    """A story may tell a picture without naming what is in it."""
    whole = Point(whole_picture_name(picture), (), WHOLE_PANEL_WEIGHT, picture)
    return Section([whole, *picture_points(shown, MOST_OF_PANEL, picture)], ENOUGH_FOR_PANEL)


def action_section(shown: Sequence[Shown]) -> Section:
    """The action is the whole answer. The things around it earn a little without it."""
    things = [each for each in _without_actions(shown) if each.odds >= MAIN_ODDS]
    beside = Point("a thing", _any_shown(things), BESIDE_ACTION, extra=True)
    return Section([_action_point(shown, 1.0), beside], 1.0)


def sentence_section(shown: Sequence[Shown]) -> Section:
    """A lone sentence may call the one who acts "he" or "she"."""
    shown = list(shown)
    if (at := next((n for n, e in enumerate(shown) if e.kind in _ACTORS), None)) is not None:
        shown[at] = replace(shown[at], stems=shown[at].stems | {"he", "she"})
    things = picture_points(_without_actions(shown), MOST_OF_SENTENCE)
    return Section([_action_point(shown, ACTION_WEIGHT), *things], ENOUGH_FOR_SENTENCE)


def fact_section(shown: Sequence[Shown]) -> Section:
    return Section.needing_all([Point("something in the picture", _any_shown(shown))])


def _any_shown(shown: Sequence[Shown]) -> tuple[Phrasing, ...]:
    return any_of(frozenset(stem for each in shown for stem in each.stems))


def _without_actions(shown: Sequence[Shown]) -> list[Shown]:
    return [each for each in shown if each.kind is not WordKind.ACTION]


def _action_point(shown: Sequence[Shown], weight: float) -> Point:
    """An action has many wordings, so any verb will do in a sentence that is surely relevant."""
    actions = [each for each in shown if each.kind is WordKind.ACTION]
    likely = [each for each in actions if each.odds >= ACTION_ODDS]
    wordings = (*_any_shown(likely), Phrasing((frozenset({ANY_VERB}),), when_sure=True))
    name, *also = sorted([e.name for e in likely], key=VAGUE.__contains__) or ["the action"]
    return Point(name, wordings, weight, also=tuple(also))
