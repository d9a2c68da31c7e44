"""A user's own table, in every kind of file."""

import json
import zipfile
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pictomark import Response
from pictomark.demo import PICTURES
from pictomark.entries import Entry
from pictomark.errors import InputError
from tests.file_support import EXPORTS, read, texts, write_xlsx, write_zip
from tests.support import CAT, COFFEE, write_csv

HEADER = ["response_id", "prompt_id", "text"]


def test_other_titles_are_mapped_and_other_columns_kept(tmp_path):
    header = ["No.", "Task", "Answer", "Candidate ID", "Class", "", "Class", "text", ""]
    row = ["007", "cat", "None", " c1 ", "1A", "late", "1B", "-", ""]
    column = ["Response ID=no", "prompt_id=task", "text=Answer"]
    exam = read(write_csv(tmp_path / "a.csv", [row], header), pictures=PICTURES, column=column)
    others = {"Class": "1A", "column 6": "late", "Class (2)": "1B", "text": "-"}
    assert (exam.entries, exam.notes) == ([Entry(Response("007", "cat", "None"), "c1", others)], [])


def test_one_picture_needs_only_a_column_of_text(tmp_path):
    rows = [["Learner A", "A cat."], ["Learner B", "A cat."]]
    exam = read(write_csv(tmp_path / "a.csv", rows, ["Name", "Text"]))
    assert (texts(exam), list(exam.pictures)) == (["A cat."] * 2, ["cat"])
    assert "no response_id" in exam.notes[0]
    again = read(write_csv(tmp_path / "a.csv", rows[::-1], ["Name", "Text"]))
    assert again.entries == exam.entries[::-1]


def test_one_picture_serves_a_prompt_in_any_letter_case(tmp_path):
    path = write_csv(tmp_path / "a.csv", [(1, "Pet", "A cat."), (2, "pet", "A cat.")])
    assert list(read(path).pictures) == list(read(path, f"PET={CAT}").pictures) == ["Pet", "pet"]


def test_every_prompt_of_a_table_needs_a_picture(tmp_path):
    path = write_csv(tmp_path / "a.csv", [(1, "pet", "A cat."), (2, "coffee", "A cup.")])
    assert read(path, f"pet={CAT}", pictures=PICTURES).pictures["coffee"].name == str(COFFEE)
    with pytest.raises(InputError, match="no picture for the prompt 'coffee'"):
        read(path, f"pet={CAT}")
    with pytest.raises(InputError, match="several questions: pet, coffee"):
        read(path, CAT)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([], r"no column named 'text'\. Its columns are 'Name', 'Answer'\. .*--column text="),
        (["text=Essay"], "no column named 'Essay'"),
        (["answer=Answer"], "can't map 'answer'"),
        (["Answer"], "takes FIELD=TITLE"),
    ],
)
def test_a_missing_column_comes_with_the_remedy(tmp_path, column, message):
    with pytest.raises(InputError, match=message):
        read(write_csv(tmp_path / "a.csv", [("A", "A cat.")], ["Name", "Answer"]), column=column)


def test_a_workbooks_cells_read_as_they_were_typed(tmp_path):
    header = ["", *HEADER, "when", "share"]
    rows = [
        ["", "007", 1, True, datetime(2026, 1, 5, 9, 0, 1), 0.1 + 0.2],
        [],
        ["", 12, 1, " a\nb"],
    ]
    exam = read(write_xlsx(tmp_path / "a.xlsx", Notes=[["Hi"]], Answers=[[], header, *rows]))
    assert [each.response for each in exam.entries] == [
        Response("007", "1", "TRUE"),
        Response("12", "1", " a\nb"),
    ]
    assert exam.entries[0].columns == {"when": "2026-01-05 09:00:01", "share": "0.3"}
    assert [row.line for row in exam.rows] == [3, 5]


def test_a_second_sheet_of_responses_is_never_passed_over(tmp_path):
    path = write_xlsx(tmp_path / "a.xlsx", A=[HEADER, [1, "p", "a"]], B=[HEADER, [1, "p", "b"]])
    with pytest.raises(InputError, match=r"'A', 'B'\. Choose one with --sheet"):
        read(path)
    assert texts(read(path, sheet="b")) == ["b"]
    with pytest.raises(InputError, match="no sheet named 'C'"):
        read(path, sheet="C")


@given(
    st.lists(
        st.text(st.characters(codec="utf-8", exclude_characters="<&["), max_size=30),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from([None, 2]),
)
def test_text_comes_back_exactly_from_json(tmp_path, written, indent):
    records = [{"response_id": n, "text": text} for n, text in enumerate(written)]
    (array := tmp_path / "a.json").write_text(json.dumps(records, indent=indent))
    lines = "\r\n\r\n".join(json.dumps(each, ensure_ascii=False) for each in records)
    (json_lines := tmp_path / "a.jsonl").write_text(lines, "utf-8-sig")
    assert texts(read(array)) == texts(read(json_lines)) == written


def test_json_values_of_any_type_become_text(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(
        '{"response_id": 1.10, "text": null, "tags": [1, "é"]}\n'
        '{"response_id": 12345678901234567890, "text": "cut \\ud83d", "late": true}'
    )
    assert read(path).entries == [
        Entry(Response("1.10", "cat", ""), "", {"tags": '[1, "é"]', "late": ""}),
        Entry(
            Response("12345678901234567890", "cat", "cut \ufffd"), "", {"tags": "", "late": "true"}
        ),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ('{"text": "a"}\n{"text": "b', "line 2: this isn't valid JSON"),
        ('[{"text": "a"},', "cut short"),
        ('["A cat."]', "should be a JSON object"),
        ('{"text": "a"}\n\n{"txet": "b"}', "line 3: there is no 'text'"),
        ('{"text": ["a"]}', "'text' should be a string"),
        ('{"text": ' + "[" * 100_000, "isn't valid JSON"),
        (json.dumps({"text": "a" * 50_001}), "line 1: .* the limit is 50,000"),
        ("".join(json.dumps({"text": "a", n: 1}) for n in range(2_001)), "over 2,000 columns"),
    ],
    ids=range(9),
)
def test_bad_json_is_named_by_its_line(tmp_path, content, message):
    (path := tmp_path / "a.jsonl").write_text(content)
    with pytest.raises(InputError, match=message):
        read(path)


@pytest.mark.parametrize("name", ["bomb.zip", "bomb.xlsx"])
def test_a_zip_bomb_is_refused_unopened(tmp_path, name):
    with pytest.raises(InputError, match="unpacked, is over 20 MB"):
        read(write_zip(tmp_path / name, {"a.xml": bytes(21_000_000)}))


def test_a_small_workbook_that_would_fill_memory_is_refused(tmp_path):
    repeated = write_xlsx(tmp_path / "a.xlsx", A=[["text"], *[["é" * 32_000] * 100] * 160])
    with pytest.raises(InputError, match="over 1 GB of text"):
        read(repeated)
    with zipfile.ZipFile(write_xlsx(tmp_path / "b.xlsx", A=[["text"], ["a"]])) as book:
        far = {n: book.read(n).replace(b'r="A2"', b'r="XFD1048576"') for n in book.namelist()}
    with pytest.raises(InputError, match="cells far from its table"):
        read(write_zip(tmp_path / "far.xlsx", far))


@given(
    st.sampled_from(["moodle.csv", "canvas.csv", "qti.xml", "a.xlsx", "a.zip"]),
    st.floats(0, 1),
    st.integers(0, 40),
    st.binary(max_size=40),
)
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path, name, share, lost, noise):
    write_xlsx(tmp_path / "a.xlsx", A=[HEADER, [1, "p", "A cat."]])
    write_zip(tmp_path / "a.zip", {"a.xml": (EXPORTS / "qti.xml").read_bytes()})
    content = bytearray(((tmp_path if name.startswith("a.") else EXPORTS) / name).read_bytes())
    at = int(share * len(content))
    content[at : at + lost] = noise
    (path := tmp_path / f"damaged-{name}").write_bytes(content)
    try:
        outcome = f"{len(read(path).entries)} read"
    except InputError as error:
        outcome = str(error)
    assert outcome.isprintable()
