"""A set of answers beside its pictures, scored raw for measuring and calibrating."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch

from pictomark.calibration.arrays import Floats
from pictomark.errors import InputError
from pictomark.formats.picture_folder import encode_pictures
from pictomark.scoring.model import Model
from pictomark.scoring.results import Response
from pictomark.scoring.second_reader import SecondReader
from pictomark.scoring.suspect_words import Finding, findings
from pictomark.scoring.text_batch import TextBatch
from pictomark.scoring.windows import Windows

MOST_PAIRS = 5_000_000


class AnswerSet:
    """Blank answers have no score, so they are left out. `kept` numbers the others."""

    def __init__(self, model: Model, responses: Sequence[Response], folder: Path) -> None:
        self._model = model
        self._batch = batch = TextBatch((each.text for each in responses), model.lexicon)
        self.kept = [at for at, each in enumerate(responses) if batch.passages[each.text]]
        if not self.kept:
            raise InputError("Every answer in the set is blank.")
        answers = [responses[at] for at in self.kept]
        rows, pictures = encode_pictures(folder, answers, model.encoder.views)
        self.pictures = pictures.to(model.device)
        self._pairs = [(batch.passages[each.text], rows[each.prompt_id]) for each in answers]
        self._texts = [each.text for each in answers]

    @cached_property
    def _windows(self) -> Windows:
        return Windows(self._model.relevance, self._batch, self._pairs, self.pictures)

    def own(self, second: SecondReader | None = None) -> Floats:
        return self._windows.of_pairs(second).values.cpu().numpy()

    def other(self, second: SecondReader | None = None, most_pairs: int = MOST_PAIRS) -> Floats:
        """Each answer's scores with the other pictures, or in a huge set with a sample of them."""
        order = torch.randperm(len(self.pictures) - 1, generator=torch.Generator().manual_seed(0))
        offsets = 1 + order[: max(most_pairs // len(self._pairs), 1)].to(self.pictures.device)
        return self._windows.with_others(offsets, second).cpu().numpy()

    def findings(self, blind: bool = False) -> list[list[Finding]]:
        """Every word of each answer, or none if the model has no network for words."""
        pictures = torch.zeros_like(self.pictures) if blind else self.pictures
        suspects = self._model.suspects(self._batch, self._pairs, pictures, -math.inf)
        return [
            list(findings(text, self._batch.sentences[text], found))
            for text, (passage, row) in zip(self._texts, self._pairs, strict=True)
            for found in [[suspects.get((number, row), []) for number in passage]]
        ]
