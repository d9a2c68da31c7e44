import os
import shutil
from itertools import product
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from pictomark import Scorer
from pictomark.demo import PICTURES
from pictomark.encoders.lexicon import RESERVED, Lexicon
from pictomark.settings import ScoringSettings
from tests.support import SUBJECTS, unavailable, write_csv

pytest_plugins = ["tests.browser", "tests.services"]

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """Keeps the tests away from a developer's own data, and encodes each picture once."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("PICTOMARK_") and name != "PICTOMARK_ENCODER_DIR":
                patch.delenv(name)
        folder = tmp_path_factory.mktemp("home")
        (folder / "cache").mkdir()
        patch.setenv("PICTOMARK_HOME", str(folder))
        yield folder


@pytest.fixture(autouse=True)
def home(shared_home, tmp_path, monkeypatch):
    folder = tmp_path / "data folder"
    folder.mkdir()
    (folder / "cache").symlink_to(shared_home / "cache")
    monkeypatch.setenv("PICTOMARK_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def scorer(shared_home):
    return Scorer(ScoringSettings(home=shared_home))


@pytest.fixture(scope="session")
def every_word_scorer(shared_home):
    return Scorer(ScoringSettings(home=shared_home, word_threshold=0, second_reader=False))


@pytest.fixture
def lexicon():
    torch.manual_seed(0)
    return Lexicon([*RESERVED, *"abcdefgh"], torch.randn(10, 6), torch.randn(6, 12))


@pytest.fixture
def material(tmp_path):
    """Model-written captions for the demo's pictures, and one row that must not be learnt from."""
    rows = [
        (prompt, f"{article} {noun} is {place}.", "train")
        for prompt, nouns in SUBJECTS.items()
        for article, noun, place in product(("A", "The"), nouns, ("here", "in a room", "indoors"))
    ]
    rows = [*rows * 17, ("cat", "A zebra zebra zebra.", "test")]
    header = ("response_id", "prompt_id", "text", "split")
    path = write_csv(tmp_path / "captions.csv", [(n, *row) for n, row in enumerate(rows)], header)
    return path, "--pictures", shutil.copytree(PICTURES, tmp_path / "pictures")


@pytest.fixture(scope="session")
def sails():
    folder = Path(__file__).parents[2] / "shared/data/sails"
    if not folder.is_dir():
        unavailable("the SAILS set isn't in ../shared/data")
    return folder
