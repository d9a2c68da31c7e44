"""Opening, migrating, backing up and restoring the database."""

import sqlite3
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from pictomark.db.backup import back_up, restore
from pictomark.db.database import REVISION, Database
from pictomark.db.migrations import known_revisions
from pictomark.db.schema import metadata
from pictomark.errors import ConflictError, InputError, ServiceError
from pictomark.exams.exam import Exam
from pictomark.exams.history import history
from pictomark.settings import QueueSettings
from tests.queueing import Desk, answers, entry, one_of_each
from tests.support import pictomark


def test_the_migrations_build_the_declared_tables(backend, database):
    with database.reading() as connection:
        declared = {"include_name": lambda name, *_: not (name or "").startswith("search_index")}
        context = MigrationContext.configure(connection, opts=declared)
        assert compare_metadata(context, metadata) == []
    assert known_revisions()[0] == REVISION


def test_a_newer_releases_database_is_refused(backend, database):
    with database.transaction() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(ServiceError, match="newer release"):
        Database(QueueSettings.resolve())


def test_only_its_owner_can_open_the_database(database, home, tmp_path):
    assert stat.S_IMODE((home / "database").stat().st_mode) == 0o700
    with Database(QueueSettings(database_url=f"sqlite:///{tmp_path}/own.sqlite")) as own:
        assert stat.S_IMODE(own.file.stat().st_mode) == 0o600


def test_an_unreachable_server_is_reported_without_its_password(postgres):
    url = postgres.url("missing").replace("pictomark@", "pictomark:s3cret@") + "?password=s3cret"
    with pytest.raises(ServiceError, match="Can't use the database") as raised:
        Database(QueueSettings(database_url=url.replace("postgresql:", "postgres:")))
    assert "s3cret" not in str(raised.value)


def test_running_out_of_connections_is_an_outage_like_any_other(monkeypatch):
    monkeypatch.setattr(
        "pictomark.db.database._POOL", {"pool_size": 1, "max_overflow": 0, "pool_timeout": 0.01}
    )
    with (
        Database(QueueSettings.resolve()) as database,
        database.reading(),
        pytest.raises(ServiceError, match="busy"),
    ):
        Exam.where(database)


def test_a_backup_made_during_submissions_restores_whole_and_scores_on(embedded_desk, tmp_path):
    desk, copy = embedded_desk, tmp_path / "backup.sqlite"
    desk.score(one_of_each())
    desk.activate(off_topic_below=0.5)
    desk.rescore()
    desk.submit([entry("waiting")])
    with ThreadPoolExecutor(1) as pool:
        sent = pool.map(lambda n: desk.submit(answers(50 * n), "busy"), range(1, 9))
        back_up(desk.database, copy)
        list(sent)
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    with closing(sqlite3.connect(copy)) as opened:
        counts = "SELECT (SELECT count(*) FROM responses), (SELECT count(*) FROM jobs)"
        stored, waiting = opened.execute(counts).fetchone()
    assert (stored % 50, stored - waiting) == (4, 3)

    elsewhere = tmp_path / "elsewhere"
    pictomark("restore", copy, "--home", elsewhere)
    with Database(QueueSettings(home=elsewhere)) as database:
        restored = Desk(database, desk.scorer)
        assert history(restored.exam, "doubt") == history(desk.exam, "doubt")
        restored.loop.work(lambda: restored.exam.waiting())
        assert restored.decisions() == desk.decisions() | {"waiting": "on_topic"}


def test_a_restore_or_backup_never_replaces_data(embedded_desk, tmp_path):
    database, copy = embedded_desk.database, tmp_path / "backup.sqlite"
    embedded_desk.submit(answers(1))
    pictomark("backup", copy)
    with pytest.raises(InputError, match="replaces nothing"):
        back_up(database, database.file)
    with pytest.raises(ConflictError, match="already holds exams"):
        restore(database, copy)
    (cut := tmp_path / "cut.sqlite").write_bytes(copy.read_bytes()[:1_000_000])
    (text := tmp_path / "notes.txt").write_text("These are notes.")
    with Database(QueueSettings(home=tmp_path / "new")) as empty:
        for damaged in cut, text, tmp_path / "missing":
            with pytest.raises(InputError, match=r"whole backup|damaged"):
                restore(empty, damaged)


def test_postgresqls_own_tools_back_everything_up(
    on_postgresql, postgres, database, scorer, tmp_path
):
    desk, dump = Desk(database, scorer), tmp_path / "exams.dump"
    desk.score(one_of_each())
    with pytest.raises(InputError, match="pg_dump"):
        back_up(database, dump)
    url = postgres.create(f"{on_postgresql}_restored")
    for tool, *options in (
        (
            "pg_dump",
            "--format=custom",
            "--compress=0",
            f"--file={dump}",
            postgres.url(on_postgresql),
        ),
        ("pg_restore", f"--dbname={url}", dump),
    ):
        subprocess.run([postgres.programs / tool, *options], check=True)
    with Database(QueueSettings(database_url=url)) as copy:
        restored = Desk(copy, scorer)
        restored.score([entry("later")])
        assert restored.decisions() == desk.decisions() | {"later": "on_topic"}
