"""What both networks share: settings, a lexicon that they don't own, saving and loading."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from torch import Tensor, nn

from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.storage import open_part, save_part


class Network(nn.Module):
    name: ClassVar[str]
    settings_type: ClassVar[type]
    saved_as: ClassVar[Mapping[str, str]] = {}  # The layers that have another name in files.
    word_vectors: Tensor

    def __init__(self, lexicon: Lexicon, settings: Any) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.settings = settings
        self.digest = ""
        self.register_buffer("word_vectors", lexicon.vectors, persistent=False)

    def save(self, folder: Path, training: dict[str, Any]) -> None:
        """`training` records how the weights were made; loading doesn't need it."""
        settings = {
            "lexicon": self.lexicon.digest,
            "network": asdict(self.settings),
            "training": training,
        }
        save_part(folder, self.name, settings, _renamed(self.state_dict(), self.saved_as))


AnyNetwork = TypeVar("AnyNetwork", bound=Network)


def load_network(
    kind: type[AnyNetwork],
    build: Callable[[Lexicon, Any], AnyNetwork],
    folder: Path,
    lexicon: Lexicon,
) -> AnyNetwork:
    """`build` makes the variant of `kind` that the saved settings name."""
    with open_part(folder, kind.name) as part:
        lexicon.require_digest(part.settings["lexicon"], kind.name)
        network = build(lexicon, kind.settings_type(**part.settings["network"]))
        layers = {saved: layer for layer, saved in network.saved_as.items()}
        network.load_state_dict(_renamed(part.tensors, layers))
        network.digest = part.digest
    return network.eval().requires_grad_(False)


def _renamed(tensors: Mapping[str, Tensor], layers: Mapping[str, str]) -> dict[str, Tensor]:
    renamed = {}
    for name, tensor in tensors.items():
        layer, dot, rest = name.rpartition(".")
        renamed[layers.get(layer, layer) + dot + rest] = tensor
    return renamed
