"""What both networks share: settings, a lexicon that they don't own, saving and loading."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, Self

from torch import Tensor, nn

from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.storage import open_part, save_part


class Network(nn.Module):
    name: ClassVar[str]
    settings_type: ClassVar[type]
    word_vectors: Tensor

    def __init__(self, lexicon: Lexicon, settings: Any) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.settings = settings
        self.digest = ""
        self.register_buffer("word_vectors", lexicon.vectors, persistent=False)

    @classmethod
    def load(cls, folder: Path, lexicon: Lexicon) -> Self:
        with open_part(folder, cls.name) as part:
            lexicon.require_digest(part.settings["lexicon"], cls.name)
            network = cls(lexicon, cls.settings_type(**part.settings["network"]))
            network.load_state_dict(part.tensors)
            network.digest = part.digest
        return network.eval().requires_grad_(False)

    def save(self, folder: Path, training: dict[str, Any]) -> None:
        """`training` records how the weights were made; loading doesn't need it."""
        settings = {
            "lexicon": self.lexicon.digest,
            "network": asdict(self.settings),
            "training": training,
        }
        save_part(folder, self.name, settings, self.state_dict())
