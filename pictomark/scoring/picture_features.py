"""All that is worked out once about a prompt's pictures: its task, panels, vectors and print."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize

from pictomark.encoders.boxes import WHOLE, Box
from pictomark.encoders.disk_cache import DiskCache
from pictomark.encoders.panels import find_panels
from pictomark.encoders.picture_encoder import PictureEncoder
from pictomark.encoders.pictures import Picture
from pictomark.encoders.printed_text import PrintedLine, printed_lines
from pictomark.relevance.distilled import DistilledLstm
from pictomark.relevance.model import GatedLstm
from pictomark.scoring.key_points.vocabulary import shipped_vocabulary
from pictomark.scoring.prompts import Prompt, Task
from pictomark.scoring.tasks.questions import Cues, inferred_task
from pictomark.scoring.tasks.scenes import Scenes
from pictomark.scoring.tasks.tables import CHART_KINDS, task_tables

# In nats, by which a picture looks more like a chart than a scene: on its own, and if the question
# speaks of one.
PLAINLY_CHART, MAYBE_CHART, FEWEST_LABELS = 1.5, -1.5, 3
# Print that covers this share of a scene outweighs it for the encoder, which can read.
LARGE_PRINT, FEWEST_LETTERS = 0.02, 3
SURELY_PRINT = 0.9  # With less confidence, a whole drawing can be taken for a word.
PANELS_METHOD = 1  # Raise it with any change that alters the panels found.


@dataclass(frozen=True, eq=False)
class PictureFeatures:
    digest: str
    task: Task
    views: Tensor  # (pictures, views, size)
    tables: str = ""  # The version of the tables for tasks and key points, if they had a say.
    printed: tuple[str, ...] = ()
    panels: tuple[Box, ...] = (WHOLE,)
    is_clip: bool = False
    scenes: Scenes | None = None  # Where only some of a response need be about the pictures.
    # For a chart, how far each kind is behind the likeliest: in the whole, and in its best view.
    chart_kinds: dict[str, tuple[float, float]] | None = None

    @cached_property
    def overall(self) -> Tensor:
        """The views of all its pictures as one."""
        return normalize(self.views.sum(dim=0), dim=-1) if len(self.views) > 1 else self.views[0]

    @property
    def can_be_judged(self) -> bool:
        return bool(self.tables) or self.task is Task.DESCRIBE


class PictureReader:
    def __init__(self, encoder: PictureEncoder, network: GatedLstm, cache_folder: Path) -> None:
        self._encoder, self._network, self._cache_folder = encoder, network, cache_folder

    def whole(self, picture: Picture, task: Task = Task.DESCRIBE) -> PictureFeatures:
        views = self._encoder.views([picture]).to(self._encoder.device)
        return PictureFeatures(picture.digest, task, views)

    def read(self, prompt: Prompt, cues: Cues) -> PictureFeatures:
        (picture, settings), network = prompt, self._network
        parts, task = picture.parts(), settings.task
        if not isinstance(network, DistilledLstm):  # The tables aren't in its space.
            return self.whole(picture, task or inferred_task(cues, len(parts), cues.chart))
        tables = task_tables(self._encoder.device)
        print_ = [[] if each.is_clip else printed_lines(each, self._cache_folder) for each in parts]
        lines, digest = [line for its in print_ for line in its], picture.digest
        # Both kinds of table are shipped with the code, and not with the model.
        version = tables.digest[:6] + shipped_vocabulary().digest[:6]
        views = self._views(parts, [WHOLE], [[]] * len(parts))
        logits = tables.kind_logits(views)
        if task is Task.CHART or (task is None and _is_chart(logits[:, 0], len(lines), cues)):
            printed = tuple(line.text for line in lines)
            kinds = _kinds_behind(logits[..., : len(CHART_KINDS)])
            return PictureFeatures(digest, Task.CHART, views, version, printed, chart_kinds=kinds)
        panels: tuple[Box, ...] = (WHOLE,)
        if len(parts) == 1 and not picture.is_clip:
            several = cues.several_pictures or task in (Task.STORY, Task.COMPARE)
            panels = settings.panels or self._panels(picture, cues.picture_count, several)
        views = self._views(parts, panels, list(map(_large_print, print_)))
        task = task or inferred_task(cues, len(views), is_chart=False)
        literal = task is Task.DESCRIBE and len(views) == 1 and not cues.beyond_picture
        scenes = None if literal else Scenes(views, tables, network.baseline)
        printed = tuple(line.text for line in lines if _is_surely_print(line))
        return PictureFeatures(
            digest, task, views, version, printed, panels, picture.is_clip, scenes
        )

    def _views(
        self, parts: list[Picture], panels: Sequence[Box], hidden: list[list[Box]]
    ) -> Tensor:
        views_of = self._encoder.views_of
        seen = [views_of(part, panels, its) for part, its in zip(parts, hidden, strict=True)]
        return torch.cat(seen).to(self._encoder.device)

    def _panels(self, picture: Picture, expected: int | None, several: bool) -> tuple[Box, ...]:
        stored = DiskCache(self._cache_folder).remembered(
            f"panels {PANELS_METHOD} {expected} {several} {picture.digest}",
            lambda: json.dumps(find_panels(picture.still(), expected, several)).encode(),
        )
        return tuple(map(Box._make, json.loads(stored)))


def _is_chart(logits: Tensor, labels: int, cues: Cues) -> bool:
    charts, scenes = logits.tensor_split([len(CHART_KINDS)], dim=1)
    lead = float((charts.logsumexp(dim=1) - scenes.logsumexp(dim=1)).mean())
    if cues.chart:
        return lead > MAYBE_CHART
    return lead > PLAINLY_CHART and labels >= FEWEST_LABELS and not (cues.story or cues.creative)


def _kinds_behind(logits: Tensor) -> dict[str, tuple[float, float]]:
    behind = (logits.amax(dim=-1, keepdim=True) - logits).amin(dim=0)
    pairs = zip(behind[0].tolist(), behind.amin(dim=0).tolist(), strict=True)
    return dict(zip(CHART_KINDS, pairs, strict=True))


def _is_surely_print(line: PrintedLine) -> bool:
    """Lines in a drawing can be read as letters."""
    return line.confidence >= SURELY_PRINT and sum(map(str.isalpha, line.text)) >= FEWEST_LETTERS


def _large_print(lines: list[PrintedLine]) -> list[Box]:
    boxes = [line.box for line in lines if _is_surely_print(line)]
    return [box for box in boxes if (box.right - box.left) * (box.bottom - box.top) >= LARGE_PRINT]
