"""Stories, comparisons and creative writing, in which only some sentences are about a picture.

A sentence's evidence for a picture is its likeness to it, less the sentence's likeness to pictures
in general and the picture's to sentences in general. It is pointwise mutual information, in nats.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pictomark.calibration.arrays import Floats
from pictomark.relevance.baseline import Baseline
from pictomark.scoring.tasks.tables import NATS, TaskTables

# How far a picture's rivals are photos and not drawings: for a drawing, and for a photo.
PHOTO_SHARES = 0.25, 0.9
# A story's sentence is most likely about the picture at its own place, but may be about any.
ORDER_WIDTH, OUT_OF_ORDER = 0.08, 0.1
# A sentence is about each picture with this much evidence, and not much less than its best has.
MENTION, BELOW_BEST = 1.0, 3.0
USUAL_WORDS = 55


class Matches(NamedTuple):
    """A row for each sentence, and in the first two a column for each picture."""

    likeness: Floats
    evidence: Floats
    prose: Floats  # The chance that it describes no scene.

    def rows(self, chosen: list[int] | slice) -> "Matches":
        return Matches._make(column[chosen] for column in self)


class SceneSignals(NamedTuple):
    evidence: float  # Each picture's, from the sentences that suit it best; then their mean.
    further_evidence: float  # The same without the one best sentence, which is easily added.
    likeness: float
    prose: float
    length: float


class Scenes:
    """A prompt's pictures, in order."""

    @torch.no_grad()
    def __init__(self, views: Tensor, tables: TaskTables, baseline: Baseline) -> None:
        self._views, self._drawings, self._baseline = views, tables.drawings, baseline
        photo, drawing = tables.kind_logits(views[:, 0])[:, -2:].T
        self._photo_shares = torch.where(photo > drawing, PHOTO_SHARES[1], PHOTO_SHARES[0])
        usual = self._likeness(tables.sentences) - self._rivalry(tables.sentences)
        self._usual = usual.logsumexp(dim=0) - math.log(len(usual))

    @torch.no_grad()
    def matches(self, sentences: Tensor) -> Matches:
        likeness = self._likeness(sentences)
        evidence = likeness - self._rivalry(sentences) - self._usual
        prose = self._baseline.is_prose(sentences)
        return Matches(*(each.double().cpu().numpy() for each in (likeness, evidence, prose)))

    def _likeness(self, sentences: Tensor) -> Tensor:
        by_view = NATS * torch.einsum("sd,pvd->spv", sentences, self._views)
        return (by_view[..., 0] + by_view.logsumexp(dim=-1)) / 2

    def _rivalry(self, sentences: Tensor) -> Tensor:
        drawings = (NATS * sentences @ self._drawings.T).logsumexp(dim=1, keepdim=True)
        photos = (NATS * self._baseline.rivals(sentences)).logsumexp(dim=1, keepdim=True)
        return torch.lerp(drawings - math.log(len(self._drawings)), photos, self._photo_shares)


def scene_signals(matches: Matches, lengths: Floats, *, story: bool) -> SceneSignals:
    """A story follows its pictures in order. In other tasks only the best sentences need fit."""
    length = math.log(lengths.sum() / USUAL_WORDS)
    if not story:
        best = (-matches.evidence.max(axis=1)).argsort(kind="stable")
        kept = best[: max(np.searchsorted(lengths[best].cumsum(), USUAL_WORDS) + 1, 2)].tolist()
        matches, lengths, length = matches.rows(kept), lengths[kept], max(length, 0)
    shares, pictures = lengths / lengths.sum(), matches.evidence.shape[1]
    weights = np.repeat(shares[:, None], pictures, axis=1)
    if story:
        places = (shares.cumsum() - shares / 2)[:, None] - (np.arange(pictures) + 0.5) / pictures
        near = np.exp(-np.square(places) / ORDER_WIDTH)
        weights *= (1 - OUT_OF_ORDER) * near / near.sum(1, keepdims=True) + OUT_OF_ORDER / pictures
    odds = np.exp(matches.evidence)

    def evidence(weights: Floats) -> float:
        return float(np.log((weights * odds).sum(axis=0) / weights.sum(axis=0)).mean())

    rest = weights.copy()
    rest[(weights * odds).sum(axis=1).argmax()] *= len(rest) == 1
    return SceneSignals(
        evidence(weights),
        evidence(rest),
        float(shares @ matches.likeness.max(axis=1)),
        float(shares @ matches.prose),
        length,
    )


def pictures_mentioned(evidence: Floats) -> list[tuple[int, ...]]:
    """For each sentence, the pictures that it is about, counted from 0 and the best first.

    Pictures can be much alike, so a further one counts only if it has no sentence of its own.
    """
    least = np.maximum(evidence.max(axis=1) - BELOW_BEST, MENTION)
    order, counts = (-evidence).argsort(axis=1), (evidence >= least[:, None]).sum(axis=1)
    found = [row[:count] for row, count in zip(order.tolist(), counts.tolist(), strict=True)]
    bests = {row[0] for row in found if row}
    return [(*row[:1], *(each for each in row[1:] if each not in bests)) for row in found]
