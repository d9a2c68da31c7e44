import tracemalloc

from hypothesis import given
from hypothesis import strategies as st

from pictomark.demo import PICTURES
from pictomark.formats import spool
from pictomark.formats.exam_file import read_exam_file
from pictomark.formats.file_options import FileOptions
from tests.support import write_csv


@given(st.lists(st.tuples(st.integers(), st.lists(st.text(st.characters())))))
def test_a_spool_gives_back_what_went_in_to_passes_side_by_side(monkeypatch, rows):
    monkeypatch.setattr(spool, "HELD", 3)
    spooled = spool.Spool(rows)
    assert list(zip(spooled, spooled, strict=True)) == [(row, row) for row in rows]
    assert len(spooled) == len(rows)


def test_a_file_that_has_been_read_holds_no_memory_for_its_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "HELD", 100)
    path = write_csv(tmp_path / "long.csv", [(n, "cat", "A cat. " * 40) for n in range(5_050)])
    tracemalloc.start()
    read = read_exam_file(path, FileOptions(PICTURES))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < path.stat().st_size / 4
    assert [each.response.response_id for each in read.entries] == list(map(str, range(5_050)))
