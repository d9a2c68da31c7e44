"""The second reader: the teacher itself, asked only about what the first reader doubts."""

from collections import OrderedDict
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Self

import torch
from torch import Tensor

from pictomark.encoders.devices import fast_dtype
from pictomark.encoders.siglip import Siglip
from pictomark.progress import progress_bar

OFF = "off"
WEIGHT = 0.75  # The rest stays with the first reader, whose errors are of another kind.
REMEMBERED = 20_000
# Longer answers score higher, on topic or off, so doubt reaches further for them.
SHORT_WORDS, LONG_WORDS, FURTHER = 12, 30, 0.015


class SecondReader:
    def __init__(self, encoder: Siglip, doubt: tuple[float, float]) -> None:
        """`doubt` is the range of the first reader's raw scores that get a second reading."""
        encoder.require_ready()
        self._doubt, self.shows_progress = doubt, False
        self._teacher = replace(encoder, dtype=fast_dtype(encoder.device))
        self._teacher.files.checked_tokenizer()
        self.version = f"siglip2-{str(self._teacher.dtype).removeprefix('torch.')}"
        self._batch_size = 64 if encoder.device.type == "cuda" else 4
        self._vectors: OrderedDict[str, Tensor] = OrderedDict()

    def doubting(self, doubt: tuple[float, float]) -> Self:
        """The same tower and memory, for another range."""
        twin = copy(self)
        twin._doubt = doubt
        return twin

    def doubts(self, scores: Tensor, words: Tensor) -> Tensor:
        low, high = self._doubt
        longness = ((words - SHORT_WORDS) / (LONG_WORDS - SHORT_WORDS)).clamp(0, 1)
        return (low <= scores) & (scores < high + FURTHER * longness)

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
