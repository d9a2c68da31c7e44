"""What the migrations make of the rows that release 0.1 wrote."""

import json
from dataclasses import astuple

import pytest
from sqlalchemy import create_engine, select, text

from pictomark import Decision
from pictomark.db.database import Database
from pictomark.db.stats_tables import listings
from pictomark.db.tables import results
from pictomark.exams.exam import Exam
from pictomark.exams.history import history
from pictomark.exams.outcomes import outcomes
from pictomark.exams.prompt_settings import settings_of
from pictomark.exams.prompts import prompts_of
from pictomark.exams.review.browsing import ALL, Selection
from pictomark.exams.review.items import review_items
from pictomark.exams.stats.buckets import BUCKETS
from pictomark.exams.stats.overview import stale_in
from pictomark.scoring.deciding import RawScores
from pictomark.settings import QueueSettings
from pictomark.workers.dry_run import count_stale
from tests.test_released import model_files, released_postgresql, released_sqlite  # noqa: F401


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_what_was_stored_by_position_means_the_same_by_name(kind, request):
    url = request.getfixturevalue(f"released_{kind}")
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        # Enough copies that the migration must take them in several parts.
        columns = ", ".join(list(connection.execute(text("SELECT * FROM results")).keys())[1:])
        while connection.scalar(text("SELECT count(*) FROM results")) <= 2_000:
            connection.execute(
                text(f"INSERT INTO results ({columns}) SELECT {columns} FROM results")
            )
        old_scores = dict(connection.execute(text("SELECT id, grounds FROM results")).all())
        numbers = dict(connection.execute(text("SELECT response_id, pile FROM listings")).all())
    engine.dispose()

    with Database(QueueSettings(database_url=url)) as database, database.reading() as connection:
        scores = dict(connection.execute(select(results.c.id, results.c.raw_scores)).all())
        names = dict(connection.execute(select(listings.c.response_id, listings.c.bucket)).all())
    assert scores.keys() == old_scores.keys()
    for id_, old in old_scores.items():
        *plain, words = json.loads(old)
        loaded = astuple(RawScores.from_json(scores[id_]))
        assert loaded[:6] == (*plain, list(map(tuple, words)))
    assert len(set(numbers.values())) > 3
    assert {id_: BUCKETS[name][:3] for id_, name in names.items()} == {
        id_: (list(Decision)[n // 4], bool(n & 2), bool(n & 1)) for id_, n in numbers.items()
    }


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_model_answers_become_settings_and_make_no_result_stale(kind, request):
    url = request.getfixturevalue(f"released_{kind}")
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        add = text("INSERT INTO model_answers (prompt_id, text) VALUES (1, :text)")
        connection.execute(add, [{"text": 'A "café".\nHere.'}, {"text": "A\ufdd00000."}])
    engine.dispose()

    with Database(QueueSettings(database_url=url)) as database:
        exam = Exam.where(database)[0]
        prompt = prompts_of(exam)[0]
        settings = settings_of(exam)[prompt.name]
        assert settings.model_answers == ('A "café".\nHere.', "A\0.")
        assert prompt.settings == settings.version
        assert stale_in(exam) == count_stale(exam, exam.current_calibration()) == 0


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_stored_texts_can_be_found_and_a_restored_verdict_is_its_examiners_again(kind, request):
    url = request.getfixturevalue(f"released_{kind}")
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        add = text(
            "INSERT INTO overrides (response_id, revision, decision, mark, calibration, examiner, "
            "reason, made_at, mark_given, restores) SELECT response_id, revision, :decision, mark, "
            "calibration, 'examiner-2', 'Mine.', made_at + :later, mark_given, "
            "CAST(:restores AS INTEGER) FROM overrides WHERE id = 1"
        )
        connection.execute(add, {"decision": "off_topic", "later": 1, "restores": None})
        connection.execute(add, {"decision": "on_topic", "later": 2, "restores": 1})
        last = "(SELECT max(id) FROM overrides)"
        connection.execute(text(f"UPDATE standings SET override_id = {last} WHERE override_id = 1"))
    engine.dispose()

    with Database(QueueSettings(database_url=url)) as database:
        exam = Exam.where(database)[0]
        found = {each.result.response_id: each for each in outcomes(exam)}
        assert found["r6"].result.override.examiner == "examiner-1"
        assert [(each["event"], each["by"]) for each in history(exam, "r6")[2:]] == [
            *(("overridden", "examiner-1"), ("overridden", "examiner-2"), ("undone", "examiner-2"))
        ]
        with database.reading() as connection:
            ids = Selection(exam, ALL, search="CAT").after(connection, 0, 99)
            names = {each.name for each in review_items(connection, exam, ids)}
        assert names == {name for name, its in found.items() if " cat" in its.entry.response.text}
        assert names
