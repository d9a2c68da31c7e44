import csv
import json
import os
import subprocess
from dataclasses import replace

import pytest

from benchmarks.servers import PICTOMARK
from pictomark import Decision, Response, Result
from pictomark.demo import PICTURES
from pictomark.entries import Entry, Outcome
from pictomark.formats.exam_file import read_exam_file
from pictomark.scoring.results import Versions

CAT, COFFEE = PICTURES / "cat.jpg", PICTURES / "coffee.jpg"
SUBJECTS = {"cat": ("cat", "kitten"), "coffee": ("cup", "coffee"), "astronaut": ("woman", "lady")}


def unavailable(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def pictomark(*arguments, status=0):
    done = subprocess.run(
        [*PICTOMARK, *map(str, arguments)], capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def records(json_lines):
    return [json.loads(line) for line in json_lines.splitlines()]


def result_with(**changes):
    plain = Result("007", "cat", Decision.ON_TOPIC, 0.75, 4, [], [], [], False, Versions(*"mcps"))
    return replace(plain, **changes)


def outcome(result, text=""):
    return Outcome(Entry(Response("", "", text)), result)


def write_csv(path, rows, header=("response_id", "prompt_id", "text")):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([header, *rows])
    return path


def nearly(value, within=2e-5):
    """Equal to the same structure, up to the rounding of float32 sums."""
    if isinstance(value, dict):
        return {key: nearly(item, within) for key, item in value.items()}
    if isinstance(value, list):
        return [nearly(item, within) for item in value]
    return pytest.approx(value, abs=within) if isinstance(value, float) else value


def read_whole(path, options, **further):
    """With its entries in a list."""
    read = read_exam_file(path, options, **further)
    return read._replace(entries=list(read.entries))
