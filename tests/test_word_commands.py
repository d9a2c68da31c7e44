import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pictomark import Response
from pictomark.demo import PICTURES
from pictomark.train.swapping import falsify
from pictomark.vtc.variants import SwapMethod
from tests.support import pictomark, write_csv

CAPTIONS = [
    ("1", "cat", "😀 A Cat with green eyes is looking at the camera."),
    ("2", "coffee", "=A red cup of coffee is standing on a table."),
    ("3", "astronaut", "A WOMAN in an orange suit is smiling."),
    ("4", "cat", "It is."),
]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize(("method", "count"), [("random", 1), ("natural", 2)])
def test_a_made_set_gives_its_spans_and_can_be_evaluated(tmp_path, method, count):
    captions, out = write_csv(tmp_path / "captions.csv", CAPTIONS), tmp_path / "wrong.csv"
    options = ("--method", method, "--wrong-words", count, "--out", out)
    assert "3 of 4 captions" in pictomark("swap-words", captions, *options).stderr
    for row in rows_of(out):
        text = row["text"]
        places = list(zip(*(row[c].split() for c in ("start", "end", "true_word")), strict=True))
        for start, end, true_word in reversed(places):
            text = text[: int(start)] + true_word + text[int(end) :]
        assert len(places) == count
        assert text.lower() == row["true_text"].lower()
        assert not row["text"].startswith("=")
    found = json.loads(pictomark("evaluate-words", out, "--pictures", PICTURES, "--json").stdout)
    assert found["texts"] == 3
    assert found["with_picture"]["found"] > 0.6


def test_the_captions_are_never_overwritten(tmp_path):
    captions = write_csv(tmp_path / "captions.csv", CAPTIONS)
    before = captions.read_bytes()
    assert (
        "holds something" in pictomark("swap-words", captions, "--out", captions, status=1).stderr
    )
    assert captions.read_bytes() == before


def test_the_table_shows_the_text_only_model_and_what_was_left_out(tmp_path):
    true_text = "A cat is looking at the camera."
    rows = [(1, "cat", "A dog is looking at the camera.", true_text), (2, "cat", "Dog.", true_text)]
    path = write_csv(tmp_path / "own.csv", rows, ("Response ID", "prompt_id", "text", "True text"))
    shown = pictomark("evaluate-words", path, "--pictures", PICTURES).stdout
    assert "1 more were left out" in shown
    lines = {" ".join(line.split()[:2]): line.split()[2:] for line in shown.splitlines()}
    assert lines["with picture"] == ["100.0%"] * 3 != lines["text only"]


@given(st.sampled_from(SwapMethod), st.integers(1, 3), st.integers(0, 99))
def test_only_the_asked_number_of_words_change_and_they_keep_their_case(method, count, seed):
    responses = [Response(*row) for row in CAPTIONS]
    rows = falsify(responses, method, count, seed)
    assert rows == falsify(responses, method, count, seed)
    for row in rows:
        assert len(row.wrong_words()) == count
        for word, true_word in zip(row.response.text.split(), row.true_text.split(), strict=True):
            assert (word.isupper(), word.istitle()) == (true_word.isupper(), true_word.istitle())
