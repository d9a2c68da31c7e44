"""The relevance of whole stories, comparisons, creative pieces and reports on charts.

Each task's weights are a logistic regression's, fitted by `python -m benchmarks.task_weights`.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from torch import Tensor
from torch.nn.functional import normalize

from pictomark.calibration.arrays import Floats
from pictomark.encoders.text import join_words
from pictomark.relevance.model import GatedLstm
from pictomark.scoring import second_reader
from pictomark.scoring.prompt_features import PromptFeatures, stacked_views
from pictomark.scoring.prompts import Task
from pictomark.scoring.second_reader import SecondReader
from pictomark.scoring.tasks.scenes import MENTION, Matches, pictures_mentioned, scene_signals
from pictomark.scoring.tasks.terms import terms_of
from pictomark.scoring.text_batch import Passage, TextBatch
from pictomark.scoring.windows import Windows

# For each signal in turn, and then the intercept.
WEIGHTS = {
    Task.CHART: (42.15, 10.69, 3.99, 4.29, -6.92),
    Task.STORY: (0.59, 0.32, 0.6, -1.61, -0.32, -5.7),
    Task.COMPARE: (0.29, 1.14, 0.82, -2.19, -2.41, -7.35),
}
# A report strays when this share of its words are in sentences with none of the prompt's terms.
STRAYING_SHARE, STRAYING_WORDS = 0.6, 40
# The log odds that get a second reading, sentence by sentence, unless there are too many.
DOUBT, MOST_REREAD = (-3.2, 2.0), 60
PromptPair = tuple[Passage, PromptFeatures]


class TaskScore(NamedTuple):
    signals: tuple[float, ...]
    log_odds: float
    by_sentence: list[float]  # Log odds.
    pictures: list[tuple[int, ...]]  # Those that each sentence is about, counted from 0.
    only_restates: bool
    strays: bool = False
    read_twice: bool = False
    vector: Floats | None = None  # Of a report's body.


def needs_task_score(prompt: PromptFeatures) -> bool:
    return bool(prompt.pictures.scenes or prompt.pictures.chart_kinds)


class TaskScorer:
    def __init__(
        self,
        network: GatedLstm,
        batch: TextBatch,
        second: SecondReader | None = None,
        read_once: Callable[[str], bool] = lambda _: False,
    ) -> None:
        """`read_once` knows by digest the pictures that get no second reader."""
        self._network, self._batch = network, batch
        self._second, self._read_once = second, read_once
        self._terms = cache(lambda n: terms_of(network.lexicon.respelt(batch.words[n])))

    def scores(self, pairs: Sequence[PromptPair]) -> dict[PromptPair, TaskScore]:
        charts = [pair for pair in pairs if pair[1].pictures.chart_kinds]
        scenes = [pair for pair in pairs if pair[1].pictures.scenes]
        return dict(self._of_charts(charts)) | self._of_scenes(scenes)

    def _own_places(self, passage: Passage, prompt: PromptFeatures) -> list[int]:
        """Of the sentences that neither restate the question nor repeat an earlier one."""
        firsts = {number: at for at, number in reversed(list(enumerate(passage)))}
        return sorted(a for n, a in firsts.items() if not prompt.restates_question(self._terms(n)))

    def _of_scenes(self, pairs: list[PromptPair]) -> dict[PromptPair, TaskScore]:
        def first(numbers: list[int]) -> Tensor:
            return self._network.encode_all([self._batch.ids[number] for number in numbers])

        def both(numbers: list[int]) -> Tensor:
            assert self._second
            respelt, words = self._network.lexicon.respelt, self._batch.words
            again = self._second.read([join_words(respelt(words[number])) for number in numbers])
            return normalize(first(numbers).lerp(again, second_reader.WEIGHT))

        found = dict(self._read_scenes(pairs, first))
        doubted = [
            pair
            for pair, each in found.items()
            if self._second and DOUBT[0] <= each.log_odds < DOUBT[1] and self._rereads(pair)
        ]
        again = self._read_scenes(doubted, both)
        return found | {pair: each._replace(read_twice=True) for pair, each in again}

    def _rereads(self, pair: PromptPair) -> bool:
        return len(pair[0]) <= MOST_REREAD and not self._read_once(pair[1].pictures.digest)

    def _read_scenes(
        self, pairs: list[PromptPair], encode: Callable[[list[int]], Tensor]
    ) -> Iterator[tuple[PromptPair, TaskScore]]:
        if not pairs:
            return
        numbers = list(dict.fromkeys(number for passage, _ in pairs for number in passage))
        vectors, rows = encode(numbers), {number: row for row, number in enumerate(numbers)}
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
        signals = scene_signals(matches.rows(counted), lengths, story=task is Task.STORY)
        # Creative writing, and a description with opinions, are weighed as a comparison is.
        log_odds = _weighed(task if task is Task.STORY else Task.COMPARE, signals)
        by_sentence = (matches.evidence.max(axis=1) - MENTION).tolist()
        names_something = np.array([[bool(self._terms(number))] for number in passage])
        # "The end." is like many a picture.
        mentioned = pictures_mentioned(np.where(names_something, matches.evidence, -np.inf))
        return TaskScore(signals, log_odds, by_sentence, mentioned, not own)

    def _of_charts(self, pairs: list[PromptPair]) -> Iterator[tuple[PromptPair, TaskScore]]:
        if not pairs:
            return
        bodies = [self._body(*pair) for pair in pairs]
        rows, views = stacked_views([prompt for _, prompt in pairs])
        read = [(body or pair[0], row) for body, pair, row in zip(bodies, pairs, rows, strict=True)]
        windows = Windows(self._network, self._batch, read, views)
        likenesses, vectors = windows.of_pairs().values.tolist(), windows.vectors().cpu().numpy()
        for pair, body, likeness, vector in zip(pairs, bodies, likenesses, vectors, strict=True):
            passage, chart = pair[0], pair[1].chart_terms
            signals = chart.signals(list(map(self._terms, body or passage)), likeness)
            log_odds = _weighed(Task.CHART, signals)
            apart = [chart.terms.isdisjoint(self._terms(number)) for number in passage]
            by_sentence = [min(log_odds, 0) if each else log_odds for each in apart]
            words = self._batch.length(compress(passage, apart))
            strays = words >= max(STRAYING_WORDS, STRAYING_SHARE * self._batch.length(passage))
            yield (
                pair,
                TaskScore(signals, log_odds, by_sentence, [], not body, strays, vector=vector),
            )

    def _body(self, passage: Passage, prompt: PromptFeatures) -> Passage:
        """What is left of a report without its introduction, which anyone can paraphrase."""
        body = [passage[at] for at in self._own_places(passage, prompt)]
        if len(body) == len(set(passage)):
            shared = prompt.chart_terms.terms.intersection
            opening = max(body[:2], key=lambda number: len(shared(self._terms(number))))
            if len(body) > 2 or prompt.echoes_question(self._terms(opening)):
                body.remove(opening)
        return tuple(body)


def _weighed(task: Task, signals: Sequence[float]) -> float:
    return sum([a * b for a, b in zip(WEIGHTS[task], (*signals, 1), strict=True)])
