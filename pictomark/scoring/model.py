"""A model folder: its picture encoder and networks, which give raw, uncalibrated findings."""

import math
from collections.abc import Collection
from pathlib import Path

import torch
from torch import Tensor

from pictomark.encoders.imagenet import ImagenetEncoder
from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.picture_encoder import PictureEncoder
from pictomark.encoders.siglip import Siglip
from pictomark.encoders.storage import has_part
from pictomark.encoders.versions import model_version
from pictomark.relevance.distilled import load_relevance
from pictomark.scoring.picture_features import PictureReader
from pictomark.scoring.prompt_features import PromptReader
from pictomark.scoring.text_batch import TextBatch
from pictomark.scoring.windows import Pair
from pictomark.settings import ScoringSettings
from pictomark.vtc.inspection import Inspector, Suspect
from pictomark.vtc.learners import load_vtc


def open_encoder(
    name: str, folder: Path, settings: ScoringSettings, device: torch.device
) -> PictureEncoder:
    if name == Siglip.name:
        return Siglip.open(settings.encoder_dir, settings.cache_folder, device)
    return ImagenetEncoder(folder, settings.cache_folder, device)


class Model:
    def __init__(self, settings: ScoringSettings, device: torch.device) -> None:
        folder, self.device = settings.model, device
        self.lexicon = Lexicon.load(folder)
        self.encoder = open_encoder(self.lexicon.encoder, folder, settings, device)
        self.relevance = load_relevance(folder, self.lexicon).to(device)
        self.vtc = load_vtc(folder, self.lexicon).to(device) if has_part(folder, "vtc") else None
        self.inspector = Inspector(self.vtc) if self.vtc else None
        pictures = PictureReader(self.encoder, self.relevance, settings.cache_folder)
        self.prompts = PromptReader(pictures, self.lexicon)
        self.version = model_version(folder)

    def suspects(
        self,
        batch: TextBatch,
        pairs: Collection[Pair],
        pictures: Tensor,
        least: float,
        least_corrected: float = -math.inf,
    ) -> dict[tuple[int, int], list[Suspect]]:
        """The words under at least that much suspicion, by (distinct sentence, picture)."""
        if self.inspector is None or least == math.inf:
            return {}
        rows: list[dict[int, None]] = [{} for _ in batch.ids]
        for passage, picture in pairs:
            for number in passage:
                rows[number][picture] = None
        return self.inspector.suspects(batch.words, rows, pictures, least, least_corrected)
