"""The short form of `python -m benchmarks.faults`."""

import pytest

from benchmarks import exam_day, faults
from benchmarks.made_up import made_up_answers
from pictomark import Scorer
from pictomark.demo import PICTURES


@pytest.mark.parametrize("on_servers", [True, False], ids=["postgresql and redis", "embedded"])
def test_no_fault_loses_doubles_or_changes_a_result(on_servers, request, monkeypatch):
    if on_servers:
        request.getfixturevalue("postgres"), request.getfixturevalue("redis")  # Or skip.
    monkeypatch.setenv("PICTOMARK_SECOND_READER", "false")
    responses = made_up_answers(6_000)
    pictures = {path.stem: path for path in PICTURES.iterdir()}
    expected = [each.to_dict() for each in Scorer.load().score_responses(responses, pictures)]
    with exam_day.deployed(on_servers) as deployment:
        sitting = faults.sit(
            deployment, responses, faults.ON_SERVERS if on_servers else faults.ANYWHERE
        )
    assert len({record["decision"] for record in expected}) == 4
    assert set(faults.compare(sitting, expected).values()) == {0}
    assert sitting.lapsed
    assert "kitten" not in sitting.logs
