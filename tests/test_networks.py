import json
import shutil

import pytest
import torch

from encoders.batching import padded
from encoders.errors import ModelError
from encoders.lexicon import RESERVED, Lexicon
from relevance.model import GatedLstm, RelevanceSettings
from scoring.model import Model
from scoring.settings import SHIPPED_MODEL
from vtc.model import VtcNetwork, VtcSettings


@pytest.fixture
def lexicon():
    torch.manual_seed(0)
    return Lexicon([*RESERVED, *"abcdefgh"], torch.randn(10, 6), torch.randn(6, 12))


@pytest.fixture
def model_copy(tmp_path):
    return shutil.copytree(SHIPPED_MODEL, tmp_path / "model")


def test_the_score_is_the_papers(lexicon):
    model = GatedLstm(lexicon, RelevanceSettings(hidden_size=8)).eval().requires_grad_(False)
    model.gate.weight.normal_()
    model.map_change.weight.normal_()
    u, x = model.encode(padded([[2, 3, 4]]))[0], torch.randn(12)
    z = torch.sigmoid(u @ model.gate.weight.T + model.gate.bias)
    v = torch.tanh((z * x) @ (torch.eye(12) + model.map_change.weight.T))
    torch.testing.assert_close(model.score(u, x), u @ v)


def test_the_shipped_gate_depends_on_the_text(scorer):
    model = scorer.model.relevance
    first, second = model.encode_all([model.lexicon.ids([word]) for word in ("dog", "beach")])
    assert (model.gate(first) - model.gate(second)).abs().max() > 0.01


def test_the_lstms_rebuild_a_word_without_seeing_it(lexicon):
    model = VtcNetwork(lexicon, VtcSettings(size=8)).eval().requires_grad_(False)
    for convolution in model.n_grams:
        convolution.weight.zero_()
    first, second, _ = model.read(padded([[2, 3, 4], [2, 9, 4], [5] * 6])).rebuilt
    assert [first[at].allclose(second[at]) for at in range(3)] == [False, True, False]


def test_padding_changes_neither_network(lexicon):
    relevance = GatedLstm(lexicon, RelevanceSettings(hidden_size=8)).eval()
    vtc = VtcNetwork(lexicon, VtcSettings(size=8)).eval()
    alone, together = padded([[2, 3]]), padded([[2, 3], [4, 5, 6, 7, 8]])
    seen = vtc.see(torch.randn(2, 12))
    torch.testing.assert_close(relevance.encode(together)[:1], relevance.encode(alone))
    logits = vtc.detect(vtc.read(together), seen)
    torch.testing.assert_close(logits[:1, :3], vtc.detect(vtc.read(alone), seen[:1]))
    assert logits[0, 3:].isneginf().all()


def test_shipped_weights_are_small_and_hold_no_pickle():
    files = [file for file in SHIPPED_MODEL.iterdir() if file.name != "README.md"]
    assert {file.suffix for file in files} == {".json", ".safetensors"}
    assert sum(file.stat().st_size for file in files) < 45_000_000


@pytest.mark.parametrize("name", ["lexicon.json", "relevance.safetensors", "vtc.json"])
def test_a_damaged_or_missing_file_is_reported(model_copy, name):
    path = model_copy / name
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(ModelError, match="damaged"):
        Model(model_copy, torch.device("cpu"))
    path.unlink()
    with pytest.raises(ModelError, match=name):
        Model(model_copy, torch.device("cpu"))


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 2}, "Upgrade"), ({"lexicon": "0"}, "another lexicon")]
)
def test_a_network_that_doesnt_belong_is_refused(model_copy, change, message):
    path = model_copy / "vtc.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        Model(model_copy, torch.device("cpu"))


def test_line_endings_dont_change_the_version(model_copy, scorer):
    for path in model_copy.glob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert Model(model_copy, torch.device("cpu")).version == scorer.model.version
