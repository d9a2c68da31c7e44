"""Stored vectors in SigLIP 2's space, which serve any distilled model."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize

from pictomark.encoders.storage import open_part, save_part

FOLDER, PART = Path(__file__).parent, "tables"
CHART_KINDS = ("bar chart", "line graph", "pie chart", "table", "map", "diagram")
PICTURE_KINDS = (*CHART_KINDS, "photo", "drawing")
NATS = 100  # In a unit of SigLIP 2's cosine.


@dataclass(frozen=True)
class TaskTables:
    drawings: Tensor  # They stand for picture books' drawings in general.
    sentences: Tensor  # They stand for stories' and descriptions' sentences in general.
    kinds: Tensor  # (PICTURE_KINDS, wordings, size)
    digest: str = ""

    def save(self, folder: Path) -> None:
        """Only the vectors' directions matter, so a byte for each number is enough."""
        tables = {"drawings": self.drawings, "sentences": self.sentences, "kinds": self.kinds}
        levels = {
            name: (127 * each / each.abs().amax(-1, keepdim=True)).round().to(torch.int8)
            for name, each in tables.items()
        }
        save_part(folder, PART, {}, levels)

    def kind_logits(self, views: Tensor) -> Tensor:
        """How much each view looks like each of PICTURE_KINDS, in nats."""
        return (NATS * torch.einsum("...d,kwd->...kw", views, self.kinds)).logsumexp(dim=-1)


@cache
def task_tables(device: torch.device) -> TaskTables:
    with open_part(FOLDER, PART) as part:
        units = {name: normalize(e.float(), dim=-1).to(device) for name, e in part.tensors.items()}
        return TaskTables(**units, digest=part.digest)
