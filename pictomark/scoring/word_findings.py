"""Which words of each response are checked, and against which of its prompt's pictures."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import torch

from pictomark.scoring.description_scores import RelevanceScores
from pictomark.scoring.model import Model
from pictomark.scoring.prompt_features import PromptFeatures
from pictomark.scoring.prompts import Task
from pictomark.scoring.suspect_words import Finding, findings
from pictomark.scoring.task_scores import PromptPair
from pictomark.scoring.text_batch import TextBatch
from pictomark.vtc.inspection import Suspect


class WordFinder:
    def __init__(
        self,
        model: Model,
        batch: TextBatch,
        scores: Mapping[PromptPair, RelevanceScores],
        least: float,
        least_corrected: float,
    ) -> None:
        """`least` is the suspicion from which a word is found, and `least_corrected` corrected."""
        self._batch, self._scores = batch, scores
        pictures = list(dict.fromkeys(prompt.pictures for _, prompt in scores))
        starts = accumulate((len(each.views) for each in pictures), initial=0)
        self._rows = {
            each: range(start, start + len(each.views))
            for each, start in zip(pictures, starts, strict=False)
        }
        asked = [
            (checked, row)
            for pair in scores
            if (checked := tuple([n for n in self._checked(pair) if n is not None]))
            for row in self._rows[pair[1].pictures]
        ]
        self._suspects = {}
        if asked:
            views = torch.cat([each.views for each in pictures])
            self._suspects = model.suspects(batch, asked, views, least, least_corrected)

    def words(self, text: str, prompt: PromptFeatures, *, evenly: bool) -> list[Finding]:
        sentences, pair = self._batch.sentences[text], (self._batch.passages[text], prompt)
        pictures = prompt.pictures
        if pictures.chart_kinds:
            return list(prompt.chart_facts.findings(text, sentences))
        rows = self._rows[pictures]
        if not (checked := self._checked(pair)):
            return []
        if not pictures.scenes:
            found = [self._suspects.get((number, rows[0]), []) for number in pair[0]]
        else:
            found = [
                [] if number is None else self._in_every_picture(number, rows[about[0]], rows)
                for number, about in zip(checked, self._scores[pair].pictures, strict=True)
            ]
        evenly = evenly or pictures.task is Task.STORY
        return list(findings(text, sentences, found, evenly=evenly)) if any(found) else []

    def _checked(self, pair: PromptPair) -> Sequence[int | None]:
        """Its sentences, with None for each that claims nothing about a picture."""
        passage, pictures = pair[0], pair[1].pictures
        if pictures.task in (Task.CHART, Task.CREATIVE) or not pictures.can_be_judged:
            return ()
        if not pictures.scenes:
            return passage
        about = self._scores[pair].pictures
        return [number if its else None for number, its in zip(passage, about, strict=True)]

    def _in_every_picture(self, number: int, own: int, rows: range) -> list[Suspect]:
        """A sentence can speak of two pictures, so a word is only as suspect as it is in each."""
        by_row = [
            {each.place: each.suspicion for each in self._suspects.get((number, row), [])}
            for row in rows
        ]
        return [
            each._replace(suspicion=min(its[each.place] for its in by_row))
            for each in self._suspects.get((number, own), [])
            if all(each.place in its for its in by_row)
        ]
