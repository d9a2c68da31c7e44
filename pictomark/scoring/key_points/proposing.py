"""From a prompt to its rubric."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import median

from torch import Tensor

from pictomark.calibration.cohort import PictureCohort
from pictomark.encoders.text import split_sentences, words_of
from pictomark.scoring.advisories.required_words import required_words
from pictomark.scoring.key_points import pictures
from pictomark.scoring.key_points.charts import YEAR, chart_sections
from pictomark.scoring.key_points.cohort_words import FEWEST_REFERENCES, CohortWords
from pictomark.scoring.key_points.phrases import examiners_point, word_usage
from pictomark.scoring.key_points.points import ANY_NUMBER, ANY_VERB, Point, Section, any_of
from pictomark.scoring.key_points.questions import (
    Expected,
    expected_by,
    fact_asked,
    given_stems,
    request_point,
    requests_in,
    required_point,
)
from pictomark.scoring.key_points.rubric import Rubric, Stems
from pictomark.scoring.key_points.shown_words import Shown, ShownWords
from pictomark.scoring.key_points.vocabulary import shipped_vocabulary
from pictomark.scoring.key_points.word_lists import VAGUE
from pictomark.scoring.model import Model
from pictomark.scoring.prompts import PromptSettings, Task
from pictomark.scoring.word_lists import FUNCTION_WORDS, PICTURE_TALK

SLIP_RARITY = 10
REMEMBERED_WORDS, REMEMBERED_PICTURES = 100_000, 256
# Each thing that the question asks for weighs this much of what the pictures' content does.
REQUEST_SHARE, LEAST_REQUEST_WEIGHT = 0.15, 1.0
LEAST_SHARE_EXPECTED = 0.5  # However little the model answers say.
_NO_EVENTS = ("do", "doing", "happen", "show", "see", "seem", "think", "know", "be", "have", "like")
_NO_VERBS = FUNCTION_WORDS | {
    word for word in PICTURE_TALK if not re.match("mak|g[ia]ve|look|talk|tell|writ|read|draw", word)
}


class RubricMaker:
    """One serves every prompt of a model."""

    def __init__(self, model: Model) -> None:
        self._lexicon, self._vocabulary = model.lexicon, shipped_vocabulary()
        self._finder = ShownWords(model, self._vocabulary)
        self._verbs = self._vocabulary.verbs
        self._not_verbs = VAGUE | {each.word for each in self._vocabulary.picture_words}
        self._no_events = frozenset(map(self._vocabulary.stem, _NO_EVENTS))
        self._stems = lru_cache(REMEMBERED_WORDS)(self._stems_of)
        self._shown = lru_cache(REMEMBERED_PICTURES)(self._shown_in)

    def rubric(
        self,
        task: Task,
        settings: PromptSettings,
        question: str,
        views: Tensor,
        printed_lines: Sequence[str] = (),
        cohort: PictureCohort | None = None,
    ) -> Rubric:
        """`views` is (panels, views, size)."""
        vocabulary = self._vocabulary
        if settings.key_points:
            points = [examiners_point(each, vocabulary, len(views)) for each in settings.key_points]
            return Rubric([Section.needing_all(points)], (), self._stems)
        used, others = word_usage(settings.model_answers, vocabulary), None
        if cohort and len(cohort.references) >= FEWEST_REFERENCES:
            others = CohortWords(cohort, self._lexicon, vocabulary)
        if task is Task.CHART:
            content = chart_sections(printed_lines, question, vocabulary, others)
        else:
            shown = self._shown(views, tuple(used.items()))
            expected = expected_by(question)
            if others:
                shown = list(map(others.reweighed if len(views) == 1 else others.pruned, shown))
                # With no question to go by, the candidates' lengths tell what they were asked for.
                expected = Expected.SENTENCE if others.is_brief and not question else expected
            content = self._picture_sections(task, question, expected, shown)
        sections = self._with_used_words(content, used)
        if task is not Task.CHART:
            sections.append(self._asked_section(task, question, content))
        given = given_stems(question, vocabulary, self._lexicon.respelt(words_of(question)))
        required = map(vocabulary.stem, words_of(" ".join(required_words(question))))
        sections = self._within_reach(sections, settings.model_answers, given)
        return Rubric(sections, given, self._stems, vocabulary.with_stand_ins(list(required)))

    def _shown_in(self, views: Tensor, used: tuple[tuple[str, float], ...]) -> list[list[Shown]]:
        """Nothing says which of several pictures a model answer's word was used for."""
        by_stem = {self._vocabulary.stem(word): share for word, share in used}
        return [self._finder.shown(each, by_stem if len(views) == 1 else {}) for each in views]

    def _picture_sections(
        self, task: Task, question: str, expected: Expected, shown: list[list[Shown]]
    ) -> list[Section]:
        if task is Task.CREATIVE:
            return [pictures.link_section([each for its in shown for each in its])]
        if len(shown) > 1:
            return [pictures.panel_section(each, number) for number, each in enumerate(shown, 1)]
        if task is Task.STORY:
            return [Section(pictures.picture_points(shown[0]), pictures.ENOUGH_FOR_PANEL)]
        match expected:
            case Expected.ACTION:
                return [pictures.action_section(shown[0])]
            case Expected.SENTENCE:
                return [pictures.sentence_section(shown[0])]
            case Expected.FACT if kind := fact_asked(question):
                return [Section.needing_all([request_point(kind, self._vocabulary)])]
            case Expected.FACT:
                return [pictures.fact_section(shown[0])]
        return [pictures.description_section(shown[0])]

    def _asked_section(self, task: Task, question: str, content: list[Section]) -> Section:
        names = [] if task is Task.CREATIVE else requests_in(question)
        if task is Task.COMPARE:
            names = list(dict.fromkeys(["a comparison", *names]))
        if task is Task.STORY and len(content) == 1:
            names.append("events")
        enough = sum(section.enough for section in content)
        weight = round(max(LEAST_REQUEST_WEIGHT, REQUEST_SHARE * enough), 1)
        points = [
            request_point(name, self._vocabulary, enough if name == "events" else weight)
            for name in names
        ]
        points += [required_point(each, self._vocabulary) for each in required_words(question)]
        return Section.needing_all(points, is_content=False)

    def _with_used_words(self, sections: list[Section], used: Mapping[str, float]) -> list[Section]:
        """What good answers say is true, even where it can't be seen or has no picture word."""
        known = {
            stem
            for section in sections
            for point in section.points
            for wording in point.wordings
            for slot in wording.slots
            for stem in slot
        }
        extras = []
        for word in used:
            if (stem := self._vocabulary.stem(word)) not in known:
                stems = self._vocabulary.with_stand_ins([stem]) - known
                known |= stems
                extras.append(Point(word, any_of(stems), pictures.DETAIL_WEIGHT, extra=True))
        return [
            section._replace(
                points=section.points
                + [
                    replace(p, weight=p.weight / len(sections))
                    for p in extras
                    if section.is_content
                ]
            )
            for section in sections
        ]

    def _within_reach(
        self, sections: list[Section], model_answers: Sequence[str], given: frozenset[str]
    ) -> list[Section]:
        """No more of a single picture is expected than the middle model answer covers."""
        first, *others = sections
        if not model_answers or any(each.is_content for each in others):
            return sections
        rubric = Rubric([first], given, self._stems)
        earned = median(
            rubric.cover(answer, found := split_sentences(answer), [1.0] * len(found)).earned
            for answer in model_answers
        )
        return [first._replace(enough=first.enough * max(earned, LEAST_SHARE_EXPECTED)), *others]

    def _stems_of(self, word: str) -> Stems:
        if word[0].isdigit():
            return (word,) if YEAR.fullmatch(word) else (word, ANY_NUMBER)
        meant, ranks = self._lexicon.respelt([word]), self._lexicon.index
        # A doubled letter can make a slip that is common enough to be listed, such as "smilling".
        single = re.sub(r"(.)\1", r"\1", word)
        if SLIP_RARITY * ranks.get(single, math.inf) < ranks.get(word, math.inf):
            meant.append(single)
        stems = tuple(dict.fromkeys(map(self._vocabulary.stem, (*meant, word))))
        # The vocabulary lacks rarer verbs, which "-ing" gives away.
        is_rare_verb = word.endswith("ing") and word not in self._not_verbs
        is_verb = (is_rare_verb or stems[0] in self._verbs) and stems[0] not in self._no_events
        return (*stems, ANY_VERB) if is_verb and word not in _NO_VERBS else stems
