"""GoogLeNet's published weights aren't needed: a seeded file of the same layout stands in."""

from pathlib import Path

import pytest
import timm
import torch
from PIL import Image
from torch.nn.functional import normalize
from torchvision.models import GoogLeNet, GoogLeNet_Weights, googlenet

from pictomark.demo import PICTURES
from pictomark.encoders.imagenet import ImagenetEncoder, store_encoder
from pictomark.encoders.pictures import Picture
from pictomark.errors import ModelError
from tests.support import CAT, pictomark, records

PUBLISHED = GoogLeNet_Weights.IMAGENET1K_V1


@pytest.fixture
def googlenet_file(tmp_path, monkeypatch):
    """It lies where torchvision's own download would put it."""
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    path = tmp_path / "torch/hub/checkpoints" / Path(PUBLISHED.url).name
    path.parent.mkdir(parents=True)
    torch.manual_seed(0)
    network = GoogLeNet(init_weights=False)
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0  # Without real statistics, every picture gives the same features.
    with torch.no_grad():
        pictures = [next(Picture.read(file).frames()) for file in sorted(PICTURES.iterdir())]
        network.transform_input = True
        network(torch.stack(list(map(PUBLISHED.transforms(), pictures))))
    torch.save(network.state_dict(), path)
    return path


def ours(name, weights, folder):
    store_encoder(name, weights, folder)
    return ImagenetEncoder(folder, folder, torch.device("cpu")).views([Picture.read(CAT)])[:, 0]


@pytest.mark.parametrize("from_file", [True, False])
def test_googlenet_sees_as_torchvisions_own_does(googlenet_file, tmp_path, from_file):
    reference = googlenet(weights=PUBLISHED).eval()
    reference.fc = torch.nn.Identity()
    with torch.no_grad(), Image.open(CAT) as image:
        expected = normalize(reference(PUBLISHED.transforms()(image)[None]))
    found = ours("googlenet", googlenet_file if from_file else None, tmp_path)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


def test_a_timm_model_sees_as_timms_own_does(tmp_path):
    reference = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(reference))
    with torch.no_grad(), Image.open(CAT) as image:
        expected = normalize(reference(transform(image)[None]))
    torch.testing.assert_close(ours("timm/resnet18.a1_in1k", None, tmp_path), expected)


def test_another_networks_weights_are_refused(googlenet_file, tmp_path):
    for name, file in (("resnet18", googlenet_file), ("googlenet", CAT)):
        with pytest.raises(ModelError, match=f"as weights for {name}"):
            store_encoder(name, file, tmp_path)


def test_googlenet_goes_from_training_to_scoring(googlenet_file, material, tmp_path, monkeypatch):
    model = tmp_path / "model"
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no hub"))
    encoder = ("--encoder", "googlenet", "--encoder-weights", googlenet_file)
    pictomark("train", "relevance", *material, *encoder, "--steps", 80, "--out", model)
    googlenet_file.unlink()
    calibrate = ("train", "calibration", material[0], "--where", "split=train", "--out", model)
    score = ("score", *material, "--model", model, "--word-threshold", 0)
    pictomark(*calibrate)
    assert "flags no words" in pictomark(*score).stderr
    pictomark("train", "vtc", *material, "--steps", 5, "--out", model)
    pictomark(*calibrate)
    first = records(pictomark(*score).stdout)[0]
    assert (first["relevance"] > 0.9, len(first["suspect_words"])) == (True, 4)
    assert first["versions"]["second_reader"] == "off"
    assert (
        "100.00%"
        in pictomark("evaluate", *material, "--where", "split=train", "--model", model).stdout
    )
