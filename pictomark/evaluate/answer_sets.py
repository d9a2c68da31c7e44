"""A set of answers beside its pictures, scored raw for measuring and calibrating."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from pictomark.calibration.arrays import Floats
from pictomark.calibration.calibration import Calibration
from pictomark.encoders.pictures import Picture
from pictomark.errors import InputError
from pictomark.formats.picture_folder import encode_pictures
from pictomark.scoring.model import Model
from pictomark.scoring.prompt_features import PromptFeatures
from pictomark.scoring.prompts import Prompt
from pictomark.scoring.relevance_scores import whole_scores
from pictomark.scoring.results import Response
from pictomark.scoring.second_reader import SecondReader
from pictomark.scoring.suspect_words import Finding, findings
from pictomark.scoring.task_scores import needs_task_score
from pictomark.scoring.text_batch import TextBatch
from pictomark.scoring.windows import Windows

MOST_PAIRS = 5_000_000


class AnswerSet:
    """Blank answers have no score, so they are left out. `kept` numbers the others."""

    def __init__(
        self,
        model: Model,
        responses: Sequence[Response],
        folder: Path,
        calibration: Calibration | None = None,
    ) -> None:
        """Without a calibration, every answer is read as a description of its whole picture."""
        self._model, self._calibration = model, calibration
        self._batch = batch = TextBatch((each.text for each in responses), model.lexicon)
        self.kept = [at for at, each in enumerate(responses) if batch.passages[each.text]]
        if not self.kept:
            raise InputError("Every response in the set is blank.")
        answers = [responses[at] for at in self.kept]
        # A prompt's last question stands for it, since other prompts' answers meet it too.
        questions = iter({each.prompt_id: each.question for each in answers}.values())
        self._prompts: list[PromptFeatures] = []

        def views(pictures: list[Picture]) -> Tensor:
            if calibration is None:
                return model.encoder.views(pictures)
            read = [model.prompts.read(Prompt(e), next(questions), calibration) for e in pictures]
            self._prompts += read
            return torch.stack([each.pictures.overall for each in read])

        rows, pictures = encode_pictures(folder, answers, views)
        self.pictures = pictures.to(model.device)
        self._pairs = [(batch.passages[each.text], rows[each.prompt_id]) for each in answers]
        self._texts = [each.text for each in answers]
        self._by_task = np.array([needs_task_score(each) for each in self._prompts], bool)

    @cached_property
    def _windows(self) -> Windows:
        return Windows(self._model.relevance, self._batch, self._pairs, self.pictures)

    def own(self, second: SecondReader | None = None) -> Floats:
        return self._with_offsets(torch.zeros(1, dtype=torch.long), second)[:, 0]

    def other(self, second: SecondReader | None = None, most_pairs: int = MOST_PAIRS) -> Floats:
        """Each answer's scores with the other pictures, or in a huge set with a sample of them."""
        order = torch.randperm(len(self.pictures) - 1, generator=torch.Generator().manual_seed(0))
        return self._with_offsets(1 + order[: max(most_pairs // len(self._pairs), 1)], second)

    def _with_offsets(self, offsets: Tensor, second: SecondReader | None) -> Floats:
        """Each answer (row) with the prompts these offsets (columns) after its own."""
        rows = (np.array([row for _, row in self._pairs])[:, None] + offsets.numpy()) % len(
            self.pictures
        )
        scores = np.zeros(rows.shape)
        if not (self._calibration and self._by_task.all()):
            scores[:] = self._windows.with_others(offsets.to(self.pictures.device), second).cpu()
        if self._calibration:
            places = self._by_task[rows].nonzero()
            pairs = [
                (self._pairs[answer][0], self._prompts[row])
                for answer, row in zip(places[0], rows[places], strict=True)
            ]
            network = self._model.relevance
            scores[places] = whole_scores(network, second, self._calibration, self._batch, pairs)
        return scores

    def findings(self, blind: bool = False) -> list[list[Finding]]:
        """Every word of each answer, or none if the model has no network for words."""
        pictures = torch.zeros_like(self.pictures) if blind else self.pictures
        suspects = self._model.suspects(self._batch, self._pairs, pictures, -math.inf)
        return [
            list(findings(text, self._batch.sentences[text], found))
            for text, (passage, row) in zip(self._texts, self._pairs, strict=True)
            for found in [[suspects.get((number, row), []) for number in passage]]
        ]
