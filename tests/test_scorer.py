import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pictomark import InputError, ModelError, Response, Scorer
from pictomark.scoring.results import MAX_TEXT_LENGTH
from tests.support import CAT, COFFEE, nearly

ABOUT_THE_CAT = "A cat is looking at the camera."
ABOUT_A_TRIP = "Last summer we travelled to the mountains by train."
PICTURES = {"cat": CAT, "coffee": COFFEE}
WORDS = ["a", "The", "cat", "dog", "cup", "is", "sitting", "red", "tabel", "qzx", ".", "😀", "\n"]
texts = st.lists(st.sampled_from(WORDS), max_size=70).map(" ".join)


def test_the_picture_decides(scorer):
    answers = [ABOUT_THE_CAT, "A cup of coffee is on the table.", ABOUT_A_TRIP]
    decisions = {
        name: [result.decision for result in scorer.score(path, answers)]
        for name, path in PICTURES.items()
    }
    assert decisions == {
        "cat": ["on_topic", "off_topic", "off_topic"],
        "coffee": ["off_topic", "on_topic", "off_topic"],
    }


def test_a_result_has_the_documented_form(scorer):
    [result] = scorer.score(CAT, [ABOUT_THE_CAT])
    record = json.loads(json.dumps(result.to_dict()))
    versions = ["model", "calibration", "picture", "second_reader", "task", "prompt", "copies"]
    assert list(record.pop("versions")) == versions
    assert record.pop("explanation")[0] == "The response is about the picture."
    assert record == {
        "response_id": "1",
        "prompt_id": "cat",
        "decision": "on_topic",
        "relevance": result.relevance,
        "mark": 2,
        "sentences": [{"start": 0, "end": 31, "relevance": result.relevance, "pictures": []}],
        "suspect_words": [],
        "advisories": [],
        "read_twice": False,
        "task": "describe",
        "pictures_not_mentioned": [],
        "not_checked": [],
        "points_covered": [
            {"name": "cat", "start": 2, "end": 5},
            {"name": "staring", "start": 9, "end": 19},
        ],
        "points_missed": ["more details"],
    }


@given(st.lists(st.tuples(st.sampled_from(list(PICTURES)), texts), min_size=1, max_size=6))
def test_a_result_never_depends_on_its_batch(scorer, answers):
    responses = [Response(str(number), *answer) for number, answer in enumerate(answers)]
    together = [result.to_dict() for result in scorer.score_responses(responses, PICTURES)]
    alone = [next(scorer.score_responses([each], PICTURES)).to_dict() for each in responses]
    assert together == nearly(alone)


@given(st.text())
def test_any_text_gets_a_result_that_indexes_it(every_word_scorer, text):
    [result] = every_word_scorer.score(CAT, [text])
    assert (result.relevance is None) == (result.decision == "unscorable")
    assert all(text[word.start : word.end] == word.word for word in result.suspect_words)
    json.dumps(result.to_dict(), allow_nan=False)


def test_each_distinct_sentence_is_encoded_once_across_prompts():
    scorer, rows = Scorer.load(), []
    for lstm in (scorer.model.relevance.lstm, scorer.model.vtc.fragments.left):
        lstm.register_forward_hook(lambda _lstm, inputs, _output: rows.append(len(inputs[0])))
    answers = ["A cat sits.", "a CAT sits", "A cup is red."]
    responses = [Response("", prompt, text) for prompt in PICTURES for text in answers]
    assert len(list(scorer.score_responses(responses, PICTURES))) == 6
    assert rows == [2, 2]


def test_no_responses_give_no_results(scorer):
    assert scorer.score(CAT, []) == list(scorer.score_responses([], {})) == []


@pytest.mark.parametrize(
    ("picture", "given_texts", "message"),
    [
        (CAT, "A cat.", "as a list"),
        (CAT, [None], "NoneType"),
        (CAT, ["a" * (MAX_TEXT_LENGTH + 1)], "the limit is"),
        ("nowhere.jpg", ["A cat."], "nowhere.jpg"),
    ],
)
def test_bad_arguments_are_explained(scorer, picture, given_texts, message):
    with pytest.raises(InputError, match=message):
        scorer.score(picture, given_texts)


def test_a_calibration_sets_the_decisions_and_is_tied_to_its_model(scorer, tmp_path):
    path, shipped = tmp_path / "strict.json", scorer.calibration.model_dump()
    path.write_text(json.dumps(shipped | {"review_below": 1}))
    [result] = Scorer.load(calibration=path).score(CAT, [ABOUT_THE_CAT])
    assert result.decision == "review"
    assert result.versions.calibration != scorer.calibration.version
    path.write_text(json.dumps(shipped | {"model": "another"}))
    with pytest.raises(ModelError, match="was made for model another"):
        Scorer.load(calibration=path)


def test_scoring_a_known_picture_imports_no_service_or_tower(scorer):
    scorer.score(CAT, [ABOUT_THE_CAT])
    program = f"""import sys, pictomark
pictomark.Scorer.load().score({str(CAT)!r}, ["A cat."])
print(sys.modules.keys() & {{"celery", "sqlalchemy", "fastapi", "timm", "open_clip"}})"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
