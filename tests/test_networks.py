import filecmp
import json
import shutil
from dataclasses import replace

import pytest
import torch

from pictomark.encoders.batching import padded
from pictomark.errors import ModelError
from pictomark.relevance.distilled import DistilledLstm
from pictomark.relevance.model import GatedLstm
from pictomark.relevance.variants import SETTINGS, Variant
from pictomark.scoring.model import Model
from pictomark.settings import SHIPPED_MODEL, ScoringSettings


@pytest.fixture
def model_copy(tmp_path):
    return shutil.copytree(SHIPPED_MODEL, tmp_path / "model")


@pytest.mark.parametrize("variant", list(Variant)[:4])
def test_the_score_is_the_papers(lexicon, variant):
    settings, x = replace(SETTINGS[variant], hidden_size=8), torch.randn(12)
    model = GatedLstm(lexicon, settings).eval().requires_grad_(False)
    u = model.lstm(lexicon.vectors[[2, 3, 4]])[0][-1]
    z = torch.sigmoid(u @ model.gate.weight.T + model.gate.bias) if settings.gating else 1
    v = torch.tanh((z * x) @ model.map.weight.T)
    expected = u @ v if settings.cross_entropy else torch.cosine_similarity(u, v, dim=0)
    texts = model.prepare(model.encode_all([[2, 3, 4]]))
    torch.testing.assert_close(model.score(texts, x[None] / 12**0.5)[0], expected)


def load(folder):
    return Model(ScoringSettings(model=folder), torch.device("cpu"))


def test_the_shipped_gate_depends_on_the_text(scorer):
    model = scorer.model.relevance
    vectors = model.encode_all([model.lexicon.ids([word]) for word in ("dog", "beach")])
    first, second = model.prepare(vectors).gates.logit()
    assert (first - second).abs().max() > 0.01


def test_padding_doesnt_change_the_first_reader(lexicon):
    relevance = DistilledLstm(lexicon, replace(SETTINGS[Variant.DISTILLED], hidden_size=8)).eval()
    alone, together = padded([[2, 3]]), padded([[2, 3], [4, 5, 6, 7, 8]])
    torch.testing.assert_close(relevance.encode(together)[:1], relevance.encode(alone))


def test_shipped_weights_are_small_and_hold_no_pickle():
    files = [file for file in SHIPPED_MODEL.iterdir() if file.name != "README.md"]
    assert {file.suffix for file in files} == {".json", ".safetensors"}
    assert sum(file.stat().st_size for file in files) < 45_000_000


@pytest.mark.parametrize("name", ["lexicon.json", "relevance.safetensors", "vtc.json"])
def test_a_damaged_or_missing_file_is_reported(model_copy, name):
    path = model_copy / name
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(ModelError, match="damaged"):
        load(model_copy)
    path.unlink()
    with pytest.raises(ModelError, match=name):
        load(model_copy)


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 2}, "Upgrade"), ({"lexicon": "0"}, "another lexicon")]
)
def test_a_network_that_doesnt_belong_is_refused(model_copy, change, message):
    path = model_copy / "vtc.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        load(model_copy)


def test_saving_gives_back_the_shipped_files(scorer, tmp_path):
    for network in scorer.model.relevance, scorer.model.vtc:
        network.save(tmp_path, {})
        name = f"{network.name}.safetensors"
        assert filecmp.cmp(tmp_path / name, SHIPPED_MODEL / name, shallow=False)


def test_line_endings_dont_change_the_version(model_copy, scorer):
    for path in model_copy.glob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert load(model_copy).version == scorer.model.version
