"""The second reader: the teacher itself, asked only about what the first reader doubts."""

from collections import OrderedDict
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Self

import torch
from torch import Tensor

from pictomark.calibration.calibration import Calibration
from pictomark.encoders.devices import fast_dtype
from pictomark.encoders.siglip import Siglip
from pictomark.progress import progress_bar
from pictomark.relevance.baseline import PROSE_PENALTY, TEMPERATURE, soft_maximum
from pictomark.relevance.distilled import REGION_WEIGHT, DistilledLstm
from pictomark.relevance.model import GatedLstm, Texts

OFF = "off"
REMEMBERED = 20_000
WEIGHT = 0.75  # The rest stays with the first reader, whose errors are of another kind.
# Longer answers score higher, on topic or off, so doubt reaches further for them.
SHORT_WORDS, LONG_WORDS = 12, 30
FURTHER = {1: 0.015, 2: 0.025}  # By the calibration's format.
PLAIN_WEIGHT, BASELINE_SHARE = 0.8, 0.3
# These keep a plain score level with the first reader's, for answers near the thresholds.
USUAL_BASELINE, USUAL_REGION_GAIN = 0.0475, 0.014


def plain_score(network: DistilledLstm, texts: Texts, views: Tensor) -> Tensor:
    """Close to the teacher's own cosine, which the first reader's corrections can make worse.

    The baseline's rivals are photos of people, and a drawing's regions are mostly blank.
    """
    baseline = network.baseline
    styles = (baseline.styles @ views[0] / TEMPERATURE).softmax(0)
    photo = styles[~baseline.style_shifts.any(dim=1)].sum()
    best_part = soft_maximum(texts.vectors @ views.T) - USUAL_REGION_GAIN
    cosine = GatedLstm.score(network, texts, views).lerp(best_part, REGION_WEIGHT * photo)
    prose = PROSE_PENALTY * baseline.is_prose(texts.vectors)
    return cosine - prose.lerp(texts.baselines, BASELINE_SHARE) - USUAL_BASELINE


class SecondReader:
    def __init__(self, encoder: Siglip, calibration: Calibration) -> None:
        encoder.require_ready()
        self._calibration, self.shows_progress = calibration, False
        self._skips_passes = False
        self._teacher = replace(encoder, dtype=fast_dtype(encoder.device))
        self._teacher.files.checked_tokenizer()
        self.version = f"siglip2-{str(self._teacher.dtype).removeprefix('torch.')}"
        self._batch_size = 64 if encoder.device.type == "cuda" else 4
        self._vectors: OrderedDict[str, Tensor] = OrderedDict()

    def recalibrated(self, calibration: Calibration) -> Self:
        """The same tower and memory."""
        twin = copy(self)
        twin._calibration = calibration
        return twin

    def skipping_passes(self) -> Self:
        """For a caller that will leave out the doubtful passes, and so needn't wait for them."""
        twin = copy(self)
        twin._skips_passes = True
        return twin

    @property
    def reads_plainly(self) -> bool:
        """Format 1 scores the teacher's vector just as it does the first reader's."""
        return self._calibration.format > 1

    def doubts(self, scores: Tensor, other_scores: Tensor, words: Tensor) -> Tensor:
        """From the first reader's raw scores, by two ways of scoring. Either can raise a doubt."""
        low, high = map(self._calibration.score_at, self._calibration.second_reading)
        return (low <= scores) & (scores.minimum(other_scores) < high + self._further(words))

    def needless(
        self, scores: Tensor, other_scores: Tensor, words: Tensor, gains: Tensor | None
    ) -> Tensor:
        """Whether the cohort's `gains` lift both scores to a pass. They lift none that fails."""
        failing, passing = map(self._calibration.score_at, self._calibration.straying)
        margins = scores.minimum(other_scores) - passing - self._further(words)
        if gains is None:
            return (margins >= 0) & self._skips_passes
        return (margins + gains >= 0) & (gains > 0) & (scores >= failing)

    def _further(self, words: Tensor) -> Tensor:
        longness = ((words - SHORT_WORDS) / (LONG_WORDS - SHORT_WORDS)).clamp(0, 1)
        return FURTHER[self._calibration.format] * longness

    def read(self, texts: Sequence[str]) -> Tensor:
        known, size = self._vectors, self._batch_size
        found = {text: known[text] for text in texts if text in known}
        new = [text for text in dict.fromkeys(texts) if text not in found]
        with progress_bar("Reading again", len(new) if self.shows_progress else 0) as advance:
            for start in range(0, len(new), size):
                batch = new[start : start + size]
                # In bfloat16, a batch of another shape could round a vector enough to show.
                vectors = self._teacher.encode_texts(batch + [""] * (size - len(batch)))
                found.update(zip(batch, vectors, strict=False))
                advance(len(batch))
        known.update(found)
        while len(known) > REMEMBERED:
            known.popitem(last=False)
        return torch.stack([found[text] for text in texts]).to(self._teacher.device)
