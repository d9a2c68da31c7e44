"""Each kind of result file, from `score` and from the queue."""

import gc
import json
import resource
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from pictomark import Decision, Response
from pictomark.cli.output import show_results
from pictomark.encoders.pictures import Picture
from pictomark.entries import Entry, Outcome
from pictomark.errors import InputError
from pictomark.formats.result_files import write_results
from pictomark.formats.results import workbook
from pictomark.formats.results.highlights import highlighted
from pictomark.scoring.prompts import Task
from pictomark.scoring.results import CoveredPoint, Override, SentenceScore, SuspectWord
from tests.file_support import EXPORTS, csv_rows, read, texts, write_xlsx, write_zip
from tests.support import CAT, COFFEE, records, result_with

HOSTILE = ['=HYPERLINK("x")', "\t+1+1", "@a", "-2+3", "<r><t>a</t></r>", "<script>a</script>"]
OVERRIDE = Override(
    "Examiner A", "=It fits.", "2026-01-05T09:00:00+00:00", "c", Decision.UNSCORABLE, None
)


def scored(text="A dog.", candidate="", columns=None, *, entry=None, **changes):
    entry = entry or Entry(Response("007", "cat", text), candidate, columns or {})
    ids = {"response_id": entry.response.response_id, "prompt_id": entry.response.prompt_id}
    return Outcome(entry, result_with(**ids | changes))


def overridden():
    return scored(relevance=None, mark=3.5, revision=2, override=OVERRIDE)


def sheets(path):
    with CalamineWorkbook.from_path(path) as book:
        names = book.sheet_names
        return [book.get_sheet_by_name(n, load_merged_cells=False).to_python() for n in names]


def table(outcomes, path):
    write_results(iter(outcomes), path)
    header, *rows = csv_rows(path) if path.suffix == ".csv" else sheets(path)[0]
    assert len(set(header)) == len(header)
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_spreadsheet_has_every_files_columns_and_any_override(tmp_path, name):
    outcomes = [scored(columns={"Class": "1A", "Mark": "B"}), scored("", "c1", {"Room": "007"})]
    first, second, third = table([*outcomes, overridden()], tmp_path / name)
    assert (first["Class"], first["Mark (input)"], first["Room"]) == ("1A", "B", "")
    assert (second["candidate_id"], second["Room"], second["response_id"]) == ("c1", "007", "007")
    assert (third["relevance"], float(third["mark"])) == ("", 3.5)
    assert (third["override_examiner"], third["model_decision"]) == ("Examiner A", "unscorable")
    assert not {"override_examiner", "revision"} & table(outcomes, tmp_path / name)[0].keys()


def test_no_text_or_title_becomes_a_formula(tmp_path):
    outcomes = [scored(text, text, {"=title": text, "loss": "-1.5"}) for text in HOSTILE]
    assert [row["=title"] for row in table(outcomes, tmp_path / "a.xlsx")] == HOSTILE
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
    rows = table(outcomes, tmp_path / "a.csv")
    for title in ("text", "candidate_id", "'=title"):
        assert [row[title] for row in rows[:4]] == [f"'{text}" for text in HOSTILE[:4]]
    assert rows[0]["loss"] == "-1.5"


def test_a_workbook_says_where_a_cell_is_cut_and_spills_onto_more_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS_IN_A_SHEET", 2)
    first, _ = table([scored("🐈" * 20_000)] * 5, tmp_path / "a.xlsx")
    assert first["text"].endswith(f"🐈{workbook.CUT}")
    assert list(map(len, sheets(tmp_path / "a.xlsx"))) == [3, 3, 2]


def test_json_lines_add_the_users_columns_only_where_there_are_some(tmp_path):
    write_results([scored(), scored("", "c1", {"mark": "B"})], out := tmp_path / "a.jsonl")
    plain = scored().result.to_dict()
    assert records(out.read_text()) == [
        plain,
        plain | {"candidate_id": "c1", "columns": {"mark": "B"}},
    ]


def test_a_page_keeps_text_as_text_and_shows_an_override(tmp_path):
    outcomes = [scored(text, text, {text: text}, decision=Decision.REVIEW) for text in HOSTILE]
    write_results([*outcomes, overridden()], tmp_path / "a.html")
    page = BeautifulSoup((tmp_path / "a.html").read_text("utf-8"), "html.parser")
    assert [each.text for each in page.select(".review blockquote")] == HOSTILE
    assert not page.select("script, r, link")
    assert "review (6)" in page.fieldset.text
    assert "Mark 3.5" in page.select_one("article.on_topic").text
    assert (
        "Examiner A on 2026-01-05. Pictomark's decision was: unscorable"
        in page.select_one(".override").text
    )


def test_the_terminal_shows_an_override(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    show_results([overridden(), scored(mark=None)], None, always_table=True)
    shown = capsys.readouterr().out
    assert all(part in shown for part in ("3.5", "Verdict by Examiner A", "An examiner read"))
    assert "None" not in shown


def story():
    return scored(
        "🐈 A kitten & <me>. It drinks.",
        task=Task.STORY,
        sentences=[SentenceScore(0, 18, 0.9, [1]), SentenceScore(19, 29, 0.9, [1, 2])],
        points_covered=[CoveredPoint("cat", 4, 10)],
        points_missed=["cup", "spoon"],
    )


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_spreadsheet_explains_each_result(tmp_path, name):
    entry, result = story()
    [row] = table([story()], tmp_path / name)
    assert (row["text"], row["task"]) == (entry.response.text, "story")
    assert row["explanation"] == " ".join(result.explanation)
    assert (row["points_covered"], row["points_missed"]) == ("cat: “kitten”", "cup; spoon")
    assert row["sentences_by_picture"] == "Picture 1: sentences 1, 2. Picture 2: sentence 2."
    if name == "a.xlsx":
        with zipfile.ZipFile(tmp_path / name) as book:
            runs = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml")).iterfind(".//{*}r")
        assert [run.findtext("{*}t") for run in runs if run.findall(".//{*}b")] == ["kitten"]


def test_a_page_explains_each_result_beside_all_of_its_pictures(tmp_path):
    pictures = {"cat": Picture.of([Picture.read(CAT), Picture.read(COFFEE)])}
    write_results([story()], tmp_path / "a.html", pictures)
    page = BeautifulSoup((tmp_path / "a.html").read_text("utf-8"), "html.parser")
    assert [each.text for each in page.article("li")] == story().result.explanation
    assert [each.text for each in page.select("article .picture")] == ["1", "2"]
    assert page.style.text.count("data:image/jpeg") == 2
    assert page.select_one("[data-pictures='picture 1'] .covered").text == "kitten"


def test_an_off_topic_response_is_shown_with_no_key_points_or_pictures(tmp_path):
    entry, result = story()
    result = replace(result, decision=Decision.OFF_TOPIC)
    assert "span" not in highlighted(entry.response.text, result)
    assert "points_covered" not in table([Outcome(entry, result)], tmp_path / "a.csv")[0]


ENDINGS = [".csv", ".xlsx", ".json", ".jsonl", ".html", ".zip"]


@pytest.mark.parametrize("suffix", ENDINGS)
def test_only_its_owner_can_read_a_new_file(tmp_path, suffix):
    write_results([scored()], path := tmp_path / f"a{suffix}")
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", ENDINGS)
def test_running_out_of_room_at_any_stage_is_a_clear_error(tmp_path, suffix):
    outcomes, path = [scored("a & b " * 20, f"c{n}") for n in range(60)], tmp_path / f"a{suffix}"
    write_results(outcomes, path)
    whole, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    for room in range(100, 100_000, 4_000):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            write_results(outcomes, path)
            break
        except InputError as error:
            message = str(error)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert message == f"Can't write {path}: File too large."
        assert (list(tmp_path.glob("*.*")), path.read_bytes()) == ([path], whole)
    assert room > 100


@pytest.mark.filterwarnings("error")
def test_a_workbook_on_a_full_disk_raises_once_and_leaves_nothing_open():
    with pytest.raises(OSError, match="No space left"):
        workbook.write_workbook([scored()], Path("/dev/full"), "", None)
    gc.collect()


def flagged(start, end):
    return SuspectWord(start, end, '"><b>', 0.9, ["cat"])


def test_highlights_fall_on_their_words():
    sentences = [SentenceScore(0, 8, 0.9), SentenceScore(9, 15, 0.1)]
    result = result_with(sentences=sentences, suspect_words=[flagged(11, 14)])
    html = BeautifulSoup(highlighted("🐈 & <b>. A dog.", result), "html.parser")
    assert (html.span.text, html.span.mark.text, html.b) == ("A dog.", "dog", None)


SPANS = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=4)


@given(st.text("a<>&\"' é🐈", max_size=20), SPANS, SPANS, SPANS)
def test_highlighting_is_well_formed_and_changes_no_text(text, sentences, words, points):
    result = result_with(
        sentences=[SentenceScore(*span, 0, [1]) for span in sentences],
        points_covered=[CoveredPoint('"<', *span) for span in points],
        suspect_words=[flagged(*span) for span in words],
    )
    assert "".join(ElementTree.fromstring(f"<p>{highlighted(text, result)}</p>").itertext()) == text


def documents(path):
    with zipfile.ZipFile(path) as archive:
        return [ElementTree.fromstring(archive.read(name)) for name in archive.namelist()]


def test_qti_goes_back_under_its_own_names(tmp_path):
    exam = read(EXPORTS / "qti.xml")
    write_results([scored(entry=entry) for entry in exam.entries], tmp_path / "a.zip")
    again = read(tmp_path / "a.zip").entries
    assert [each[:2] for each in again] == [each[:2] for each in exam.entries]
    assert [each.columns["SCORE"] for each in again] == ["4", "4"]


@pytest.mark.parametrize(
    ("name", "version", "pending"),
    [
        ("a.zip", "v2p1", "pendingResponseProcessing"),
        ("a.qti3.zip", "v3p0", "pendingExternalScoring"),
    ],
)
def test_qti_holds_back_a_mark_that_awaits_an_examiner(tmp_path, name, version, pending):
    outcomes = [
        scored("a\x0b<", "a@b", decision=Decision.REVIEW),
        overridden(),
        scored("", "a@b", mark=None),
    ]
    write_results(outcomes, tmp_path / name)
    held, settled = documents(tmp_path / name)
    assert version in held.tag
    assert [each[0].get("sourcedId") for each in (held, settled)] == ["a_x0040_b", "_x0030_07"]
    assert [item.get("sessionStatus") for item in held[1:]] == [pending] * 2
    assert len({item.get("datestamp") for item in held[1:]}) == 2
    assert not held.findall(".//{*}outcomeVariable")
    assert [each.text for each in settled.findall(".//{*}outcomeVariable/{*}value")] == ["3.5"]


@pytest.mark.parametrize("suffix", ENDINGS)
def test_results_replace_results_and_nothing_else(tmp_path, suffix):
    for outcomes in ([], [scored()], [scored()]):
        write_results(outcomes, tmp_path / f"results{suffix}")
    theirs = tmp_path / f"theirs{suffix}"
    if suffix == ".xlsx":
        write_xlsx(theirs, Results=[["text"], ["A cat."]])
    elif suffix == ".zip":
        write_zip(theirs, {"a.xml": (EXPORTS / "qti.xml").read_bytes()})
    else:
        theirs.write_text(json.dumps({"text": "A cat."}))
    before = shutil.copy(theirs, tmp_path / "copy").read_bytes()
    with pytest.raises(InputError, match="other than results"):
        write_results([scored()], theirs)
    assert theirs.read_bytes() == before


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_an_exports_results_can_be_read_again_as_responses(scorer, tmp_path, name):
    exam = read(EXPORTS / "moodle.csv")
    results = scorer.score_responses([each.response for each in exam.entries], exam.pictures)
    pairs = zip(exam.entries, results, strict=True)
    write_results([Outcome(entry, result) for entry, result in pairs], tmp_path / name)
    again = read(tmp_path / name, CAT)
    assert [each[:2] for each in again.entries] == [each[:2] for each in exam.entries]
    assert (texts(again)[2], again.entries[2].columns["decision"]) == ("", "unscorable")
