"""ImageNet classifiers as picture encoders: the paper's GoogLeNet, or a timm model by name.

Their weights are kept in the model's folder, so that no later download can change its scores.
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor, nn

from pictomark.encoders.picture_encoder import PictureEncoder
from pictomark.encoders.storage import open_part, save_part
from pictomark.encoders.vector_cache import VectorCache
from pictomark.errors import InputError, ModelError

PART = "encoder"
GOOGLENET = "googlenet"


class ImagenetEncoder(PictureEncoder):
    def __init__(self, folder: Path, cache_folder: Path, device: torch.device) -> None:
        self.cache, self.device = VectorCache(cache_folder), device
        with open_part(folder, PART) as part:
            self.name, self.size = part.settings["name"], part.settings["size"]
            self._preprocessing, self._part = part.settings["preprocessing"], part

    @property
    def identity(self) -> str:
        return self._part.digest

    def require_ready(self) -> None:
        _ = self._network

    def _pixels(self, image: Image.Image) -> Tensor:
        return self._preprocess(image)

    def _look(self, pixels: Tensor) -> Tensor:
        features: Tensor = self._network(pixels.to(self.device, memory_format=torch.channels_last))
        return features[:, None]

    @cached_property
    def _network(self) -> nn.Module:
        network = _untrained(self.name)
        network.load_state_dict(self._part.tensors)
        return network.to(self.device).eval()

    @cached_property
    def _preprocess(self) -> Callable[[Image.Image], Tensor]:
        from timm.data.transforms_factory import create_transform

        transform: Callable[[Image.Image], Tensor] = create_transform(**self._preprocessing)
        return transform


def store_encoder(name: str, weights: Path | None, folder: Path) -> None:
    """Put the encoder into a model's folder, from a weights file or else by its usual download."""
    import timm

    name = name.removeprefix("timm/")
    if name != GOOGLENET and (":" in name or not timm.is_model(name)):
        raise InputError(
            f"There is no encoder named {name!r}. Choose siglip2, googlenet, or a timm model such "
            "as timm/resnet50.a1_in1k."
        )
    try:
        network = _untrained(name)
        state = _downloaded(name) if weights is None else _read(weights)
        # A published file also holds classifiers, which aren't needed.
        network.load_state_dict({key: state[key] for key in network.state_dict() if key in state})
    except Exception as error:  # Each library and transport lets errors of its own through.
        cause = f"Can't read {weights} as weights for {name}" if weights else f"Couldn't get {name}"
        raise ModelError(
            f"{cause} ({type(error).__name__}). Check the name and the network, or give its "
            "published .pth or .safetensors file with --encoder-weights."
        ) from error
    preprocessing = _preprocessing(name, network)
    with torch.no_grad():
        size = network.eval()(torch.zeros(1, *preprocessing["input_size"])).shape[-1]
    settings = {"name": name, "size": size, "preprocessing": preprocessing}
    save_part(folder, PART, settings, network.state_dict(), halved=False)


def _untrained(name: str) -> nn.Module:
    import timm
    from torchvision.models import GoogLeNet

    if name != GOOGLENET:
        return timm.create_model(name, num_classes=0)
    # torchvision turns `transform_input` on only when it fetches the weights itself.
    network: nn.Module = GoogLeNet(aux_logits=False, transform_input=True, init_weights=False)
    network.fc = nn.Identity()
    return network


def _downloaded(name: str) -> dict[str, Tensor]:
    import timm
    from torchvision.models import GoogLeNet_Weights

    if name == GOOGLENET:
        return dict(GoogLeNet_Weights.IMAGENET1K_V1.get_state_dict(check_hash=True))
    return timm.create_model(name, pretrained=True, num_classes=0).state_dict()


def _read(weights: Path) -> dict[str, Tensor]:
    if weights.suffix.lower() == ".safetensors":
        return load_file(weights)
    return dict(torch.load(weights, map_location="cpu", weights_only=True))


def _preprocessing(name: str, network: nn.Module) -> dict[str, Any]:
    from timm.data.config import resolve_model_data_config
    from torchvision.models import GoogLeNet_Weights

    if name != GOOGLENET:
        return dict(resolve_model_data_config(network))
    preset = GoogLeNet_Weights.IMAGENET1K_V1.transforms()
    [side], [resized] = preset.crop_size, preset.resize_size
    return {
        "input_size": (3, side, side),
        "crop_pct": side / resized,
        "interpolation": preset.interpolation.value,
        "mean": preset.mean,
        "std": preset.std,
    }
