"""What every picture encoder offers: unit vectors, each computed once and then cached."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import chain
from typing import TypeVar

import torch
from PIL.Image import Image
from torch import Tensor
from torch.nn.functional import normalize

from pictomark.encoders.pictures import Picture
from pictomark.encoders.vector_cache import VectorCache

Item = TypeVar("Item")
IMAGES_AT_ONCE = 16


class PictureEncoder(ABC):
    name: str
    size: int
    cache: VectorCache
    device: torch.device

    @property
    @abstractmethod
    def identity(self) -> str:
        """Differs whenever the vectors would."""

    @abstractmethod
    def _pixels(self, image: Image) -> Tensor:
        """The image as the network takes it in."""

    @abstractmethod
    def _look(self, pixels: Tensor) -> Tensor:
        """(images, views, size). The first view is the whole image; any others are parts."""

    @abstractmethod
    def require_ready(self) -> None:
        """Fail now if a new picture couldn't be encoded."""

    def views(self, pictures: Sequence[Picture]) -> Tensor:
        """For scoring. In batches of one, no vector depends on its neighbours."""
        if not pictures:
            return torch.empty(0, 1, self.size)
        rows = self._cached("views", [(each.digest, each) for each in pictures], self._views, 1)
        return rows.view(len(pictures), -1, self.size)

    def training_views(self, pictures: Sequence[Picture], regions: bool) -> Tensor:
        """In batches. Without regions, they take a tenth of the room."""
        kind, end = ("regions", None) if regions else ("picture", self.size)
        items = [(each.digest, each) for each in pictures]
        rows = self._cached(kind, items, lambda batch: self._views(batch)[:, :end], IMAGES_AT_ONCE)
        return rows.view(len(pictures), -1, self.size)

    @torch.no_grad()
    def _views(self, pictures: Sequence[Picture]) -> Tensor:
        """Each view of a clip is the mean of that view over its frames."""
        frames = [list(map(self._pixels, each.frames())) for each in pictures]
        batches = torch.stack(list(chain.from_iterable(frames))).split(IMAGES_AT_ONCE)
        seen = normalize(torch.cat([self._look(batch) for batch in batches]).float(), dim=-1)
        sums = torch.stack([own.sum(dim=0) for own in seen.split(list(map(len, frames)))])
        return normalize(sums, dim=-1).flatten(1).cpu()

    def _cached(
        self,
        kind: str,
        items: Sequence[tuple[str, Item]],
        encode: Callable[[list[Item]], Tensor],
        batch_size: int,
    ) -> Tensor:
        """A row for each (content, item)."""
        keyed = [
            (hashlib.sha256(f"{self.identity} {kind} {content}".encode()).hexdigest()[:32], item)
            for content, item in items
        ]
        label = "Asking the teacher" if kind == "text" else "Encoding pictures"
        found = self.cache.fetch(dict(keyed), encode, batch_size, label)
        return torch.stack([found[key] for key, _ in keyed]) if keyed else torch.empty(0, self.size)
