import json

import pytest

from pictomark import Scorer
from pictomark.demo import PICTURES, RESPONSES
from pictomark.encoders.siglip_files import WEIGHTS
from tests.support import CAT, pictomark, records

CLEAR, DOUBTFUL = "A cat is looking at the camera.", "A dog is looking at the camera."


@pytest.fixture(scope="module")
def alone(shared_home):
    return Scorer.load(second_reader=False)


def test_only_doubtful_answers_are_read_twice(scorer, alone):
    both, first = (each.score(CAT, [CLEAR, DOUBTFUL]) for each in (scorer, alone))
    assert [result.read_twice for result in both + first] == [False, True, False, False]
    assert both[0].relevance == first[0].relevance
    assert both[1].relevance != first[1].relevance
    assert both[0].versions.second_reader.startswith("siglip2-")
    assert first[0].versions.second_reader == "off"


def test_both_readers_give_probabilities_on_one_scale(scorer, alone, tmp_path):
    path = tmp_path / "always.json"
    path.write_text(json.dumps(scorer.calibration.model_dump() | {"second_reading": [0, 1]}))
    texts = [CLEAR, "A kitten has green eyes.", "Two men are playing tennis.", "A bus is parked."]
    twice, once = Scorer.load(calibration=path).score(CAT, texts), alone.score(CAT, texts)
    assert all(result.read_twice for result in twice)
    assert [r.relevance for r in twice] == pytest.approx([r.relevance for r in once], abs=0.05)


def test_a_second_reading_doesnt_depend_on_its_neighbours():
    texts = [
        f"A {animal} is looking at the camera."
        for animal in ("dog", "fox", "rabbit", "owl", "bear")
    ]
    together = Scorer.load().second_reader.read(texts)
    reader = Scorer.load().second_reader
    assert all(reader.read([text])[0].equal(together[at]) for at, text in enumerate(texts))


def test_the_flag_turns_it_off():
    done = pictomark("score", RESPONSES, "--pictures", PICTURES, "--no-second-reader")
    assert {each["versions"]["second_reader"] for each in records(done.stdout)} == {"off"}


def test_offline_the_first_reader_works_alone_and_says_so(tmp_path, monkeypatch):
    inputs = ("score", RESPONSES, "--pictures", PICTURES)
    expected = pictomark(*inputs, "--no-second-reader").stdout
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.delenv("PICTOMARK_ENCODER_DIR", raising=False)
    done = pictomark(*inputs)
    assert done.stdout == expected
    assert "first reader will work alone" in done.stderr


def test_a_folder_without_the_tokenizer_still_scores(scorer, tmp_path):
    (tmp_path / WEIGHTS).symlink_to(scorer.model.encoder.files.path(WEIGHTS))
    [result] = Scorer.load(encoder_dir=tmp_path).score(CAT, [DOUBTFUL])
    assert (result.read_twice, result.versions.second_reader) == (False, "off")
