"""The relevance of whole stories, comparisons, creative pieces and reports on charts.

Each task's weights are a logistic regression's, fitted by `python -m benchmarks.task_weights`.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from pictomark.relevance.model import GatedLstm
from pictomark.scoring.prompt_features import PromptFeatures, stacked_views
from pictomark.scoring.prompts import Task
from pictomark.scoring.tasks.scenes import MENTION, Matches, pictures_mentioned, scene_signals
from pictomark.scoring.tasks.terms import terms_of
from pictomark.scoring.text_batch import Passage, TextBatch
from pictomark.scoring.windows import Windows

# For each signal in turn, and then the intercept.
WEIGHTS = {
    Task.CHART: (56.79, 11.36, 1.39, 3.29, -6.2),
    Task.STORY: (0.9, 0.49, 0.92, -2.48, -0.49, -8.45),
    Task.COMPARE: (0.52, 0.56, 0.85, -2.84, -0.61, -7.39),
    Task.CREATIVE: (0, 1.08, 0.85, -2.84, -0.61, -7.39),
}
# A report strays when this share of its words are in sentences with none of the prompt's terms.
STRAYING_SHARE, STRAYING_WORDS = 0.6, 40
PromptPair = tuple[Passage, PromptFeatures]


class TaskScore(NamedTuple):
    signals: tuple[float, ...]
    log_odds: float
    by_sentence: list[float]  # Log odds.
    pictures: list[tuple[int, ...]]  # Those that each sentence is about, counted from 0.
    only_restates: bool
    strays: bool = False


def needs_task_score(prompt: PromptFeatures) -> bool:
    return bool(prompt.pictures.scenes or prompt.pictures.chart_kinds)


class TaskScorer:
    def __init__(self, network: GatedLstm, batch: TextBatch) -> None:
        self._network, self._batch = network, batch
        self._terms = cache(lambda n: terms_of(network.lexicon.respelt(batch.words[n])))

    def scores(self, pairs: Sequence[PromptPair]) -> dict[PromptPair, TaskScore]:
        charts = [pair for pair in pairs if pair[1].pictures.chart_kinds]
        scenes = [pair for pair in pairs if pair[1].pictures.scenes]
        return dict(self._of_charts(charts)) | dict(self._of_scenes(scenes))

    def _own_places(self, passage: Passage, prompt: PromptFeatures) -> list[int]:
        """Of the sentences that neither restate the question nor repeat an earlier one."""
        firsts = {number: at for at, number in reversed(list(enumerate(passage)))}
        return sorted(a for n, a in firsts.items() if not prompt.restates_question(self._terms(n)))

    def _of_scenes(self, pairs: list[PromptPair]) -> Iterator[tuple[PromptPair, TaskScore]]:
        if not pairs:
            return
        numbers = list(dict.fromkeys(number for passage, _ in pairs for number in passage))
        vectors = self._network.encode_all([self._batch.ids[number] for number in numbers])
        rows = {number: row for row, number in enumerate(numbers)}
        by_prompt: dict[PromptFeatures, list[Passage]] = {}
        for passage, prompt in pairs:
            by_prompt.setdefault(prompt, []).append(passage)
        for prompt, passages in by_prompt.items():
            assert prompt.pictures.scenes
            wanted = [rows[number] for passage in passages for number in passage]
            matches, start = prompt.pictures.scenes.matches(vectors[wanted]), 0
            for passage in passages:
                own = matches.rows(slice(start, start := start + len(passage)))
                yield (passage, prompt), self._of_scene(passage, prompt, own)

    def _of_scene(self, passage: Passage, prompt: PromptFeatures, matches: Matches) -> TaskScore:
        task, own = prompt.pictures.task, self._own_places(passage, prompt)
        counted = own or list(range(len(passage)))
        lengths = np.array([self._batch.lengths[passage[at]] for at in counted], float)
        signals = scene_signals(matches.rows(counted), lengths, ordered=task is Task.STORY)
        # A description that goes beyond its picture is read as a comparison is.
        log_odds = _weighed(Task.COMPARE if task is Task.DESCRIBE else task, signals)
        by_sentence = (matches.evidence.max(axis=1) - MENTION).tolist()
        mentioned = pictures_mentioned(matches.evidence)
        return TaskScore(signals, log_odds, by_sentence, mentioned, not own)

    def _of_charts(self, pairs: list[PromptPair]) -> Iterator[tuple[PromptPair, TaskScore]]:
        if not pairs:
            return
        bodies = [self._body(*pair) for pair in pairs]
        rows, views = stacked_views([prompt for _, prompt in pairs])
        read = [(body or pair[0], row) for body, pair, row in zip(bodies, pairs, rows, strict=True)]
        likenesses = Windows(self._network, self._batch, read, views).of_pairs().values.tolist()
        for pair, body, likeness in zip(pairs, bodies, likenesses, strict=True):
            passage, chart = pair[0], pair[1].chart_terms
            signals = chart.signals(list(map(self._terms, body or passage)), likeness)
            log_odds = _weighed(Task.CHART, signals)
            apart = [chart.terms.isdisjoint(self._terms(number)) for number in passage]
            by_sentence = [min(log_odds, 0) if each else log_odds for each in apart]
            words = self._batch.length(compress(passage, apart))
            strays = words >= max(STRAYING_WORDS, STRAYING_SHARE * self._batch.length(passage))
            yield pair, TaskScore(signals, log_odds, by_sentence, [], not body, strays)

    def _body(self, passage: Passage, prompt: PromptFeatures) -> Passage:
        """What is left of a report without its introduction, which anyone can paraphrase."""
        body = [passage[at] for at in self._own_places(passage, prompt)]
        if len(body) == len(set(passage)) > 2:
            shared = prompt.chart_terms.terms.intersection
            body.remove(max(body[:2], key=lambda number: len(shared(self._terms(number)))))
        return tuple(body)


def _weighed(task: Task, signals: Sequence[float]) -> float:
    return sum([a * b for a, b in zip(WEIGHTS[task], (*signals, 1), strict=True)])
