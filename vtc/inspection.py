"""Running the detector over many sentences, and the corrector on the words that it flags."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from encoders.batching import length_sorted_batches, padded
from encoders.devices import token_budget
from encoders.lexicon import PADDING
from vtc.model import Reading, VtcNetwork

MAX_SUGGESTIONS = 3
# A runner-up is offered only if it is at least this likely, next to the best suggestion.
RUNNER_UP_RATIO = 0.1


class Suspect(NamedTuple):
    place: int
    probability: float
    suggestions: list[str]

    def among(self, sentences: int) -> "Suspect":
        """The detector expects a wrong word per sentence; spread that prior over a whole response.

        Otherwise every sentence of an honest essay would be a fresh chance of a false flag.
        """
        chance = self.probability
        return self._replace(probability=chance / (chance + sentences * (1 - chance)))


class Inspection(NamedTuple):
    """A sentence and the pictures, by row, that it was written for."""

    words: Sequence[str]
    ids: Sequence[int]
    pictures: Iterable[int]


@torch.no_grad()
def find_suspects(
    model: VtcNetwork, inspections: Sequence[Inspection], pictures: Tensor, threshold: float
) -> dict[tuple[int, int], list[Suspect]]:
    """The words at or above the threshold, in order, by (inspection, picture)."""
    device, seen = pictures.device, model.see(pictures)
    index = model.lexicon.index
    suspects: dict[tuple[int, int], list[Suspect]] = {}
    sentences = [inspection.ids for inspection in inspections]
    for numbers, ids in length_sorted_batches(sentences, token_budget(device)):
        reading = model.read(ids.to(device))
        listed = padded([_may_flag(inspections[n].words, index) for n in numbers]).to(device)
        pairs = [
            (row, picture)
            for row, number in enumerate(numbers)
            for picture in inspections[number].pictures
        ]
        for start in range(0, len(pairs), len(numbers)):
            chunk = torch.tensor(pairs[start : start + len(numbers)], device=device)
            rows, owners = chunk.T
            paired = Reading(*(tensor[rows] for tensor in reading))
            chances = model.detect(paired, seen[owners]).softmax(dim=1)[:, 1:] * listed[rows]
            flagged = (chances >= threshold) & (paired.ids != PADDING)
            pair, place = flagged.nonzero().T
            suggestions = _suggest(
                model, paired.rebuilt[flagged], paired.ids[flagged], seen[owners[pair]]
            )
            found = map(Suspect, place.tolist(), chances[flagged].tolist(), suggestions)
            for (row, picture), suspect in zip(chunk[pair].tolist(), found, strict=True):
                suspects.setdefault((numbers[row], picture), []).append(suspect)
    return suspects


def _may_flag(words: Sequence[str], index: dict[str, int]) -> list[bool]:
    """A respelt word is only our guess, and a lone letter says nothing about a picture."""
    return [word in index and (len(word) > 1 or word.isdigit()) for word in words]


def _suggest(model: VtcNetwork, rebuilt: Tensor, written: Tensor, seen: Tensor) -> list[list[str]]:
    logits = model.correct(model.questions(rebuilt), seen)
    candidates = torch.arange(model.frequent_words, device=logits.device)
    best = logits.masked_fill(candidates == written[:, None], -torch.inf).topk(MAX_SUGGESTIONS)
    counts = ((best.values - best.values[:, :1]).exp() >= RUNNER_UP_RATIO).sum(dim=1)
    return [
        [model.lexicon.words[word] for word in words[:count]]
        for words, count in zip(best.indices.tolist(), counts.tolist(), strict=True)
    ]
