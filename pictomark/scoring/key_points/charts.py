"""A chart's points: its subject, its labels, and what any report on its kind of chart needs."""

import re
from collections import Counter
from collections.abc import Sequence

from pictomark.encoders.text import words_of
from pictomark.scoring.key_points.cohort_words import CohortWords
from pictomark.scoring.key_points.phrases import PHRASE_SHARE, loose_wording
from pictomark.scoring.key_points.points import Point, Section, any_of, exact_wording
from pictomark.scoring.key_points.questions import request_point
from pictomark.scoring.key_points.vocabulary import Vocabulary
from pictomark.scoring.key_points.word_lists import CHART_TALK, MONTHS, VAGUE
from pictomark.scoring.word_lists import FUNCTION_WORDS

LONGEST_LABEL, MOST_LABELS = 5, 30
# A report selects, so this share of the labels is enough, and never more than so many.
LABELS_SHARE, ENOUGH_LABELS = 0.8, 10
LABELS_WEIGHT = 4.0  # Of all together. No one label weighs more than 1.
MENTIONS = 3  # Of the subject's words, and of the years.
LEAST_FIGURES = 5
YEAR = re.compile(r"(1[89]|20)\d\d")
_RANGE = re.compile(r"\d\d? ?[-\u2013] ?\d\d")  # An age group.
_NUMBERING = re.compile(r"^\d+[.)]\s")
_WATERMARK = re.compile(r"www\.|\.(com|net|org)\b|ielts|toefl|\u00a9|^source\b", re.IGNORECASE)
# "How people go to work" and "how much is produced" are about figures.
_PROCESS = re.compile(
    r"\b(process|stages?|steps?|cycle|how (?!many|much).*(made|produced|(?<!to )(?<!at )works?))\b"
)
_MAP = re.compile(r"\b(maps?|plans?|layout)\b")


def chart_sections(
    lines: Sequence[str], question: str, vocabulary: Vocabulary, cohort: CohortWords | None
) -> list[Section]:
    lines = [
        _NUMBERING.sub("", line).strip(" -\u2022*:,.;").rstrip("( ")
        for line in lines
        if not _WATERMARK.search(line)
    ]
    asked = " ".join(words_of(question))
    titles = dict.fromkeys(line for line in lines if _is_title(words_of(line), asked))
    printed = [word for line in lines for word in words_of(line)]
    years = sorted(set(filter(YEAR.fullmatch, [*printed, *asked.split()])))
    subject = [w for w in _specific(" ".join([question, *titles]), vocabulary) if w not in VAGUE]
    content = [_some_of("the subject", subject, vocabulary)] if subject else []
    if len(years) > 1:
        content.append(_some_of("the years", years, vocabulary))
    wanted = [request_point(name, vocabulary) for name in _wanted(asked, printed, len(years))]
    return [
        Section.needing_all(content),
        _label_section([line for line in lines if line not in titles], vocabulary, cohort),
        Section.needing_all(wanted, is_content=False),
    ]


def _is_title(words: Sequence[str], asked: str) -> bool:
    """A title is long, or it is a piece of the question that was printed with the chart."""
    return len(words) > LONGEST_LABEL or (len(words) > 3 and " ".join(words) in asked)


def _specific(text: str, vocabulary: Vocabulary) -> list[str]:
    return [
        word
        for word in words_of(text)
        if word.isalpha()
        and len(word) > 1
        and word not in FUNCTION_WORDS
        and word not in MONTHS
        and CHART_TALK.isdisjoint((word, word.removesuffix("s"), vocabulary.stem(word)))
    ]


def _some_of(name: str, words: Sequence[str], vocabulary: Vocabulary) -> Point:
    stems = set(map(vocabulary.stem, words))
    wordings, also = any_of(vocabulary.with_stand_ins(stems)), tuple(dict.fromkeys(words))
    return Point(name, wordings, mentions=min(MENTIONS, len(stems)), also=also)


def _label_section(
    lines: Sequence[str], vocabulary: Vocabulary, cohort: CohortWords | None
) -> Section:
    """A label that the whole cohort left out still earns its weight, but isn't expected."""
    labels: dict[frozenset[str], tuple[str, list[str]]] = {}
    for line in lines:
        words = words_of(line) if _RANGE.fullmatch(line) else _specific(line, vocabulary)
        if words and len(labels) < MOST_LABELS:
            labels.setdefault(frozenset(map(vocabulary.stem, words)), (line, words))
    uses = Counter(stem for stems in labels for stem in stems)
    ignored = {line for line, words in labels.values() if cohort and cohort.ignores(words)}
    if len(ignored) == len(labels):
        labels = {}
    enough = min(ENOUGH_LABELS, max(1, round(LABELS_SHARE * (len(labels) - len(ignored)))))
    weight = min(1.0, round(LABELS_WEIGHT / enough, 2))
    points = []
    for line, words in labels.values():
        # "Water" doesn't name "Water pipe" on a chart that has "Cool water" too.
        if _RANGE.fullmatch(line):
            wording = exact_wording(line, vocabulary)
        elif own := [word for word in words if uses[vocabulary.stem(word)] == 1]:
            wording = loose_wording(own, vocabulary, share=0.5)
        else:
            wording = loose_wording(words, vocabulary, PHRASE_SHARE)
        points.append(Point(line[:80], (wording,), weight, extra=line in ignored))
    return Section(points, weight * enough)


def _wanted(asked: str, printed: Sequence[str], years: int) -> list[str]:
    if _MAP.search(asked):
        return ["an overview", "where things are"]
    if _PROCESS.search(asked):
        return ["an overview", "the order of the stages"]
    if sum(word.isdigit() and not YEAR.fullmatch(word) for word in printed) < LEAST_FIGURES:
        return ["an overview"]
    over_time = years > 1 or len(MONTHS.intersection(printed)) > 2
    return ["an overview", "comparisons", "figures", *["changes over time"] * over_time]
