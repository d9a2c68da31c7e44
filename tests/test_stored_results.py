"""Results and raw scores come back from their stored form as they went in."""

import json
import math
from dataclasses import fields, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from pictomark import Decision, Result, ServiceError
from pictomark.scoring.deciding import RawScores
from pictomark.scoring.results import Override, SuspectWord
from pictomark.scoring.suspect_words import Finding
from pictomark.server.api.models import ResponseState
from tests.support import result_with

RAW = RawScores("curves", 0.1, False, None, -math.inf, [Finding(0, 2, 5, 9.5, ["cat"])])
WORDS = st.lists(st.sampled_from(["\ud800", "\0", "é", "🐈", '"', "a"])).map("".join)


@given(WORDS, st.sampled_from(Decision), st.sampled_from([None, 0, 4, 3.5, 4.0]), st.floats(0, 1))
def test_a_result_survives_storage(word, decision, mark, relevance):
    words = [SuspectWord(0, 1, word, relevance, [word])]
    result = result_with(decision=decision, mark=mark, relevance=relevance, suspect_words=words)
    loaded = Result.from_json(result.to_json())
    assert (loaded, loaded.to_json()) == (result, result.to_json())
    assert loaded.decision is decision
    assert type(loaded.mark) is type(mark)


def test_a_revision_and_an_override_appear_only_where_there_is_one():
    plain = result_with()
    override = Override("Examiner A", "It fits.", "2026-01-05", "c", Decision.REVIEW, 1)
    changed = replace(plain, revision=2, override=override)
    assert changed.to_dict().keys() - plain.to_dict().keys() == {"revision", "override"}
    assert (changed.model_decision, changed.model_mark) == (Decision.REVIEW, 1)
    assert (plain.model_decision, plain.model_mark) == (Decision.ON_TOPIC, 4)


def test_the_api_describes_every_field_of_a_result():
    schema = TypeAdapter(ResponseState).json_schema(mode="serialization")["$defs"]["Result"]
    assert list(schema["properties"]) == [*(each.name for each in fields(Result)), "explanation"]
    assert set(schema["required"]) <= result_with().to_dict().keys()


def test_raw_scores_are_stored_by_name():
    stored = json.loads(RAW.to_json())
    assert (stored["format"], stored["words"][0]["suspicion"]) == (1, 9.5)
    assert RawScores.from_json(json.dumps(stored, sort_keys=True)) == RAW


def test_raw_scores_in_a_later_format_are_refused():
    with pytest.raises(ServiceError, match="newer release"):
        RawScores.from_json(json.dumps(json.loads(RAW.to_json()) | {"format": 2}))
