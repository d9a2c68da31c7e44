from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pictomark import Response
from pictomark.db.database import Database
from pictomark.encoders.pictures import Picture
from pictomark.entries import Entry
from pictomark.errors import ConflictError, InputError
from pictomark.exams import submission
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.history import history
from pictomark.exams.outcomes import outcomes
from pictomark.exams.submission import store_submission
from pictomark.settings import QueueSettings
from pictomark.workers.jobs import JobQueue
from tests.queueing import OFF_TOPIC, ON_TOPIC, PICTURES, answers, entry


def test_submitting_again_adds_only_what_is_new(desk):
    assert desk.score(answers(2))[1:] == (2, 0, 0)
    assert desk.score(answers(3))[1:] == (1, 0, 2)
    assert list(desk.records()) == ["r0", "r1", "r2"]


def test_a_refused_submission_stores_nothing(desk, monkeypatch):
    monkeypatch.setattr(submission, "ROWS_PER_STATEMENT", 10)
    desk.submit([entry("first", candidate="c1")])
    for last, pictures, message in [
        (entry("first", "Other words."), {}, "another text, .* under 'first'"),
        (Entry(Response("first", "cat", ON_TOPIC, "", 6)), {}, "min_words under 'first'"),
        (entry("first", candidate="c2"), {}, "another candidate"),
        (entry("z"), {"cat": PICTURES["cup"]}, "another picture"),
        (entry("z"), {"q": Picture(b"?")}, "damaged"),
        (entry("z", prompt="unknown"), {}, "no picture for the prompt 'unknown'"),
        (entry("r3"), {}, "'r3' is used more than once"),
        (entry("z" * 501), {}, "over 500 characters"),
        (entry("z\0"), {}, "isn't a character"),
    ]:
        with pytest.raises(InputError, match=message):
            desk.submit([*answers(25), last], pictures=pictures)
    assert desk.exam.waiting() == 1


def test_a_revision_replaces_the_text_and_keeps_the_history(desk):
    desk.score([entry("r", OFF_TOPIC), entry("other")])
    assert desk.score([entry("r", ON_TOPIC), entry("other")], revise=True)[1:] == (0, 1, 1)
    assert list(desk.decisions().items()) == [("r", "on_topic"), ("other", "on_topic")]
    assert desk.records()["r"]["revision"] == 2
    events = [
        (each["event"], each["revision"], each["current"]) for each in history(desk.exam, "r")
    ]
    assert events == [
        *(
            ("submitted", 1, False),
            ("scored", 1, False),
            ("submitted", 2, True),
            ("scored", 2, True),
        )
    ]
    # A late repeat of either submission changes nothing.
    assert desk.submit([entry("r", OFF_TOPIC)]).repeated == 1
    assert desk.submit([entry("r", ON_TOPIC)], revise=True).repeated == 1
    with pytest.raises(ConflictError):
        desk.submit([entry("r", "A third text.")])
    assert desk.decisions()["r"] == "on_topic"


def test_the_old_texts_result_cant_land_on_a_revision(desk):
    desk.submit([entry("r", OFF_TOPIC), entry("other")])
    claim = desk.queue().claim(10)
    desk.score([entry("r", ON_TOPIC)], revise=True)
    assert desk.finish(claim) == 1
    assert desk.decisions() == {"r": "on_topic", "other": "on_topic"}


def test_simultaneous_first_submissions_and_claims_double_nothing(postgres, tmp_path):
    for url in postgres.create("brand_new"), f"sqlite:///{tmp_path}/new.sqlite":
        chosen = QueueSettings(database_url=url)

        def submit_and_claim(_, chosen=chosen):
            with Database(chosen) as database:
                receipt = store_submission(
                    ArtifactStore(database, chosen), "default", "x", answers(200), PICTURES
                )
                return receipt.new, JobQueue(database, chosen, "w").claim(50).jobs

        with ThreadPoolExecutor(4) as pool:
            new, claimed = zip(*pool.map(submit_and_claim, range(4)), strict=True)
        assert sum(new) == len({job.id for jobs in claimed for job in jobs}) == 200


ANY_TEXT = st.text(st.characters() | st.sampled_from("\0\ufdd0\ud83d\\\t\r\n0d"), max_size=12)


@settings(max_examples=15)
@given(text=ANY_TEXT, name=st.text(st.characters(min_codepoint=33, codec="utf-8"), max_size=5))
@example(text="\ufdd00000 \0 \\N", name="\\N")
def test_whatever_was_typed_comes_back_exactly(desk, text, name):
    sent = Entry(Response(f"{name}{text!a}", "cat", text, text, 3), "c", {"Class": text})
    desk.score([sent])
    assert desk.submit([sent]).repeated == 1
    assert sent in [stored for stored, _ in outcomes(desk.exam)]
