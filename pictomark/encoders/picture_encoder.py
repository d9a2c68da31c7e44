"""What every picture encoder offers: unit vectors, each computed once and then cached."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, pairwise, product
from typing import TypeVar

import torch
from PIL.Image import Image
from torch import Tensor
from torch.nn.functional import normalize

from pictomark.encoders.boxes import WHOLE, Box
from pictomark.encoders.crops import cropped, painted_out, tiles
from pictomark.encoders.pictures import Picture
from pictomark.encoders.vector_cache import VectorCache

Item = TypeVar("Item")
IMAGES_AT_ONCE = 16
GRID = 3  # The views after the first are a grid of regions, row by row.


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

    def views_of(
        self, picture: Picture, boxes: Sequence[Box], hidden: Sequence[Box] = ()
    ) -> Tensor:
        """(boxes, views, size), with the hidden boxes painted out. A long box is seen in tiles."""
        if not boxes:
            return self.views([])

        @cache
        def frames() -> list[Image]:
            return [painted_out(each, hidden) for each in picture.frames()]

        def encode(batch: list[Box]) -> Tensor:
            [box] = batch
            crops = [cropped(each, box) for each in frames()]
            parts = tiles(*crops[0].size)
            if box == WHOLE and len(parts) == 1 and not hidden:
                return self.views([picture]).flatten(1)
            seen = [self._seen([[cropped(each, part) for each in crops]]) for part in parts]
            return _joined(torch.cat(seen), parts).view(1, -1)

        def content(box: Box) -> str:
            return f"{picture.digest} {[float(at) for each in (box, *hidden) for at in each]}"

        rows = self._cached("box views", [(content(box), box) for box in boxes], encode, 1)
        return rows.view(len(boxes), -1, self.size)

    def training_views(self, pictures: Sequence[Picture], regions: bool) -> Tensor:
        """In batches. Without regions, they take a tenth of the room."""
        kind, end = ("regions", None) if regions else ("picture", self.size)
        items = [(each.digest, each) for each in pictures]
        rows = self._cached(kind, items, lambda batch: self._views(batch)[:, :end], IMAGES_AT_ONCE)
        return rows.view(len(pictures), -1, self.size)

    def _views(self, pictures: Sequence[Picture]) -> Tensor:
        return self._seen([each.frames() for each in pictures]).flatten(1)

    @torch.no_grad()
    def _seen(self, pictures: Sequence[Iterable[Image]]) -> Tensor:
        """Each view of a clip is the mean of that view over its frames."""
        frames = [list(map(self._pixels, each)) for each in pictures]
        batches = torch.stack(list(chain.from_iterable(frames))).split(IMAGES_AT_ONCE)
        seen = normalize(torch.cat([self._look(batch) for batch in batches]).float(), dim=-1)
        sums = torch.stack([own.sum(dim=0) for own in seen.split(list(map(len, frames)))])
        return normalize(sums, dim=-1).cpu()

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


def _joined(views: Tensor, parts: Sequence[Box]) -> Tensor:
    """The tiles' views as one image's. Each is the mean of theirs, weighted by overlap with it."""
    if len(parts) == 1:
        return views[0]
    whole = views[:, :1].sum(dim=0)
    if views.shape[1] == 1:
        return normalize(whole, dim=-1)
    own, theirs = _regions(WHOLE)[:, None], torch.cat([_regions(part) for part in parts])
    shared = own[..., 2:].minimum(theirs[:, 2:]) - own[..., :2].maximum(theirs[:, :2])
    regions = shared.clamp(min=0).prod(dim=-1) @ views[:, 1:].flatten(0, 1)
    return normalize(torch.cat([whole, regions]), dim=-1)


def _regions(box: Box) -> Tensor:
    """A row of edges for each region of the box."""
    across = pairwise(torch.linspace(box.left, box.right, GRID + 1).tolist())
    down = pairwise(torch.linspace(box.top, box.bottom, GRID + 1).tolist())
    return torch.tensor([(x0, y0, x1, y1) for (y0, y1), (x0, x1) in product(down, across)])
