import codecs
import csv
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pictomark import Response
from pictomark.errors import InputError
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_responses
from pictomark.formats.result_files import write_results
from tests.support import CAT, COFFEE, outcome, result_with, write_csv

CLEAN = 'response_id,prompt_id,text\n007,park,NA\n2,park,"It\u2019s a café, ""open""."\n3,park,\n'
EXPECTED = [
    Response("007", "park", "NA"),
    Response("2", "park", 'It\u2019s a café, "open".'),
    Response("3", "park", ""),
]


def separated(separator):
    return CLEAN.replace(",", separator).replace(f"café{separator}", "café,")


SAVED = {
    "clean": CLEAN.encode(),
    "bom": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16 tabs": separated("\t").encode("utf-16"),
    "windows": separated(";").replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "spaces": separated(", ").encode(),
    "title": f'Exam "B, spring\n\nsep=,\n{CLEAN}'.encode(),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n").encode(),
    "empty columns": CLEAN.replace("\n", ",,\n").encode(),
    "other case": CLEAN.replace("response_id,prompt_id,text", "Response ID,promptId,TEXT").encode(),
    "short row": CLEAN.replace("3,park,", "3,park").encode(),
    "header again": CLEAN.replace("2,park", "response_id,prompt_id,text\n2,park").encode(),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "responses.csv"


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(path, way):
    path.write_bytes(SAVED[way])
    assert read_responses(path) == EXPECTED


@given(st.lists(st.text(), min_size=1, max_size=5))
def test_text_comes_back_exactly(path, texts):
    write_csv(path, [(number, "park", text) for number, text in enumerate(texts)])
    assert [response.text for response in read_responses(path)] == texts


HEADER = "response_id,prompt_id,text"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no responses"),
        ("response_id,prompt_id,answer\n1,p,a", "no column named 'text'.*'answer'"),
        ("\0\1\2", "no column named"),
        (f"{HEADER},Text\n1,p,a,b", "more than one column named 'text'"),
        (f"{HEADER}\n1,p,a\n2,p,a dog, running", "line 3: there are more cells"),
        (f"{HEADER},,\n1,p,a dog, running,", "line 2: there are more cells"),
        (f'{HEADER}\n1,p,"a\n2,p,b', "line 2: a quotation mark"),
        (f'Title\n{HEADER}\n1,p,"a\nb"\n,p,c', "line 5: the response_id is empty"),
        (f"{HEADER},question\n1,p,Well, a cat\n2,p,b", "line 2: there are more cells"),
        (f'{HEADER}\nr1,p,"a\nr2,p,b\nr3,p,12"', "'r1' seems to hold other rows"),
        ("id,prompt,answer\n1,p,a", "Its columns are 'id', 'prompt', 'answer'"),
        (f"{HEADER}\n1,p,a\n1,p,b", "'1' more than once"),
    ],
)
def test_an_ambiguous_file_gets_a_message_that_names_the_cause(path, content, message):
    path.write_text(content)
    with pytest.raises(InputError, match=message):
        read_responses(path)


def test_a_file_of_two_encodings_is_refused_and_one_of_either_is_not(path):
    ours, theirs = f"{HEADER}\n1,p,A café.\n".encode(), "2,p,\u201cÉté\u201d; é…\n".encode("cp1252")
    for opening in (b"", codecs.BOM_UTF8):
        path.write_bytes(opening + ours + theirs)
        with pytest.raises(InputError, match="can't be read as UTF-8 or as Windows-1252"):
            read_responses(path)
    path.write_bytes(f"{HEADER}\n".encode() + theirs)
    assert read_responses(path)[0].text == "\u201cÉté\u201d; é…"


def test_pictures_are_found_whatever_their_case(tmp_path):
    shutil.copy(CAT, tmp_path / "Park.JPG")
    (tmp_path / "park.txt").touch()
    assert read_pictures(tmp_path, EXPECTED)["park"].content == CAT.read_bytes()


def test_two_pictures_for_one_prompt_are_refused(tmp_path):
    shutil.copy(CAT, tmp_path / "park.jpg")
    shutil.copy(COFFEE, tmp_path / "park.jpeg")
    with pytest.raises(InputError, match=r"'park\.jpeg', 'park\.jpg'"):
        read_pictures(tmp_path, EXPECTED)


def test_no_cell_of_a_csv_is_a_formula(scorer, tmp_path):
    text = ' =HYPERLINK("a cat")'
    [result] = scorer.score_responses([Response("@1", "-p", text)], {"-p": CAT})
    write_results([outcome(result, text)], tmp_path / "out.csv")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["response_id"], row["prompt_id"], row["text"]) == ("'@1", "'-p", f"'{text}")
    assert float(row["relevance"]) == result.relevance


def test_a_failure_leaves_the_earlier_results_whole(tmp_path):
    def failing():
        yield outcome(result_with(mark=3))
        raise InputError("stopped")

    out = tmp_path / "out" / "results.json"
    earlier = result_with(mark=1), result_with(mark=2)
    write_results(map(outcome, earlier), out)
    with pytest.raises(InputError, match="stopped"):
        write_results(failing(), out)
    assert json.loads(out.read_text()) == [each.to_dict() for each in earlier]
    assert list(out.parent.iterdir()) == [out]


def test_a_private_result_file_stays_private(tmp_path):
    out = tmp_path / "results.jsonl"
    out.touch(mode=0o600)
    write_results([outcome(result_with())], out)
    assert (json.loads(out.read_text()), out.stat().st_mode & 0o777) == (
        result_with().to_dict(),
        0o600,
    )


def test_results_replace_earlier_results_but_never_responses(path, tmp_path):
    for _ in range(2):
        write_results([], tmp_path / "results.csv")
    path.write_bytes(SAVED["clean"])
    with pytest.raises(InputError, match="other than results"):
        write_results([], path)
    assert read_responses(path) == EXPECTED


def test_a_minimum_length_is_read_as_spreadsheets_write_it(tmp_path):
    header = ("response_id", "prompt_id", "text", "Min words")
    rows = [(number, "p", "A cat.", typed) for number, typed in enumerate(["50", " 50.0", ""])]
    responses = read_responses(write_csv(tmp_path / "a.csv", rows, header))
    assert [response.min_words for response in responses] == [50, 50, None]
    with pytest.raises(InputError, match="line 2: min_words"):
        read_responses(write_csv(tmp_path / "a.csv", [(1, "p", "A cat.", "fifty")], header))
