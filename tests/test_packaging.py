"""What a user gets from the wheel, from the sdist and from git. Nothing is downloaded."""

import os
import shutil
import subprocess
import sys
from configparser import ConfigParser
from filecmp import cmpfiles
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
LINKED = ("calibration", "relevance", "vtc", "workers")
BUILD_FILES = ("setup.*", "pyproject.toml", "MANIFEST.in", "LICENSE", "README.md", "CHANGELOG.md")
WITHOUT_LINKS = {  # As git checks out on Windows.
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "core.symlinks",
    "GIT_CONFIG_VALUE_0": "false",
}
USERS_PROGRAM = """
import pictomark.workers.loop
from pictomark import Scorer
from pictomark.demo import PICTURES

[result] = Scorer.load().score(PICTURES / "cat.jpg", ["A cat is looking at the camera."])
print(pictomark.workers.loop.__file__, result.decision, sep="\\n")
"""


def run(*command, folder, **variables):
    done = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the working tree, so that no build leaves anything in ours."""
    folder = tmp_path_factory.mktemp("checkout")
    listing = "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"
    for name in run(*listing, "pictomark", *LINKED, *BUILD_FILES, folder=ROOT).split("\0")[:-1]:
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    git = "git", "-c", "user.name=Test", "-c", "user.email=test@example.org"
    run(*git, "init", folder=folder)
    run(*git, "-c", "core.compression=0", "add", ".", folder=folder)
    run(*git, "commit", "--no-gpg-sign", "--message", "Test", folder=folder)
    return folder


@pytest.fixture(scope="module")
def built(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    options = "--no-isolation", "--wheel", "--sdist", "--outdir", folder
    run(sys.executable, "-m", "build", *options, checkout, folder=folder)
    return {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}


@pytest.fixture(scope="module")
def installed(checkout, built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    pip = sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index"
    for kind, source in (built | {"git": f"git+{checkout.as_uri()}"}).items():
        options = "--no-compile", "--no-cache-dir", "--target", kind
        run(*pip, *options, source, folder=folder, **WITHOUT_LINKS)
    return folder


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_install_holds_every_file_under_one_name(checkout, installed, kind):
    target = installed / kind
    assert {path.name for path in target.iterdir() if path.suffix != ".dist-info"} == {
        "bin",
        "pictomark",
    }
    expected = files_in(checkout / "pictomark")
    expected |= {name / file for name in LINKED for file in files_in(checkout / name)}
    assert files_in(target / "pictomark") == expected
    _, changed, unread = cmpfiles(checkout / "pictomark", target / "pictomark", expected, False)
    assert changed == unread == []


def test_the_git_install_had_no_links(checkout, tmp_path):
    run("git", "clone", checkout, "clone", folder=tmp_path, **WITHOUT_LINKS)
    assert (tmp_path / "clone/pictomark/workers").read_text() == "../workers"


def test_the_archives_hold_the_weights_once(checkout, built):
    weights = sum(path.stat().st_size for path in checkout.glob("pictomark/**/*.safetensors"))
    for archive in built.values():
        assert 0.6 * weights < archive.stat().st_size < 1.1 * weights


def test_a_users_own_modules_dont_get_in_the_way(installed, tmp_path):
    """The three installs hold the same bytes, so one stands for all."""
    for name in "scoring", "encoders", *LINKED:
        (tmp_path / f"{name}.py").write_text("raise SystemExit('This is not Pictomark.')")
    target = installed / "git"
    output = run(sys.executable, "-c", USERS_PROGRAM, folder=tmp_path, PYTHONPATH=str(target))
    assert output.splitlines() == [str(target / "pictomark/workers/loop.py"), "on_topic"]


def test_the_constraints_pin_every_requirement_within_its_range():
    text, config = (ROOT / "constraints.txt").read_text(), ConfigParser()
    assert "/" not in text  # So no index address, and no path.
    pins = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
    config.read(ROOT / "setup.cfg")
    lines = config["options"]["install_requires"] + "\n" + config["options.extras_require"]["dev"]
    for wanted in map(Requirement, filter(None, lines.splitlines())):
        name = canonicalize_name(wanted.name)
        versions = [each.version for pin in pins if pin.name == name for each in pin.specifier]
        assert versions, f"{name} isn't pinned. Run `make lock`."
        assert all(version in wanted.specifier for version in versions), "Run `make lock`."
