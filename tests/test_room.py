"""The health check, on a PostgreSQL server that can write no more."""

import subprocess
from pathlib import Path

from pictomark.db.room import write_problem


def limit_file_size(database, size):
    """Of the server's process for the pool's one connection."""
    with database.reading() as connection:
        pid = connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()
    owner = Path(f"/proc/{pid}").stat()
    command = ["prlimit", f"--pid={pid}", f"--fsize={size}:"]
    subprocess.run(command, check=True, user=owner.st_uid, group=owner.st_gid)


def test_postgresql_without_room_is_a_problem_until_it_has_room(on_postgresql, database):
    assert write_problem(database) is None
    limit_file_size(database, 500_000)
    try:
        assert "could not write" in write_problem(database)
    finally:
        limit_file_size(database, "unlimited")
    assert write_problem(database) is None


def test_a_limit_on_temporary_files_is_no_full_disk(on_postgresql, postgres, database):
    postgres.execute(f"ALTER DATABASE {on_postgresql} SET temp_file_limit = 0")
    database.close()
    assert write_problem(database) is None
