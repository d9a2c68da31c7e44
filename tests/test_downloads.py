"""The files that teachers have: wide tables, a file for each learner, markup and encodings."""

import io
import shutil
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pictomark import Decision
from pictomark.entries import Outcome
from pictomark.errors import InputError
from pictomark.formats.answer_text import answer_in
from pictomark.formats.result_files import write_results
from pictomark.formats.results.misfits import mostly_misfit
from pictomark.formats.table import read_table
from pictomark.scoring.advisories.attachments import is_file_alone
from tests.file_support import DOWNLOADS, EXPORTS, csv_rows, read, texts, write_xlsx, write_zip
from tests.support import CAT, COFFEE, result_with, write_csv

MOODLE, OTHERS = DOWNLOADS / "moodle", DOWNLOADS / "others"
CATS = [
    "A cat with green eyes is looking at the camera.",
    "I can see a brown cat with long whiskers.",
]
CUPS = ["There is a cup of coffee on a saucer.", "A spoon lies next to the red cup."]
BOTH = {"cat.jpg": CATS, "coffee.jpg": CUPS}


def by_picture(exam):
    found = {}
    for response, _, _ in exam.entries:
        name = exam.pictures[response.prompt_id].name.rpartition("/")[2]
        found.setdefault(name, []).append(response.text)
    return found


def learners(exam):
    return list(dict.fromkeys(entry.candidate for entry in exam.entries))


def table(tmp_path, header, *rows):
    return write_csv(tmp_path / "a.csv", rows, header)


@pytest.mark.parametrize(
    "name", sorted(p.name for p in MOODLE.glob("quiz-1*") if p.suffix != ".html")
)
def test_moodles_own_downloads(name):
    exam = read(MOODLE / name, f"2a={CAT}", f"3={COFFEE}")
    cats, cups = by_picture(exam).values()
    assert learners(exam) == [f"learner{n}@example.org" for n in (1, 2, 4, 3, 5)]
    assert cats[0].startswith("A CAT with green eyes")
    assert cats[2:4] == ["", "A dog is looking at the camera."]
    assert cups[1:] == [
        "",
        "",
        "Attachments: my answer.txt (39 bytes)",
        "A cup of coffee is on a red saucer, like in a café.",
    ]
    assert list(map(is_file_alone, cups)) == [False, False, False, True, False]
    with pytest.raises(InputError, match=r"several questions: q2a .* q3 "):
        read(MOODLE / name)


@pytest.mark.parametrize("ending", ["csv", "json", "ods", "xlsx"])
def test_moodles_apostrophe_is_not_the_learners(ending):
    exam = read(MOODLE / f"quiz-3-default-numbers.{ending}", f"2={CAT}")
    assert texts(exam)[6] == "- A cat is looking at the camera.\n\n- It has green eyes."


@pytest.mark.parametrize("label", ["Response", "Antwort", "解答"])
@pytest.mark.parametrize("numbers", ["1 1.1 11", "A B C", "i ii iii", "Q1 2(a) 2(b)"])
def test_a_moodle_question_may_have_any_number(tmp_path, label, numbers):
    header, *rows = csv_rows(MOODLE / "quiz-2-later-plain.csv")
    _, cat, cup = numbers = numbers.split()
    path = table(tmp_path, [*header[:8], *(f"{label} {each}" for each in numbers)], *rows)
    found = by_picture(read(path, f"{cat}={CAT}", f"{cup}={COFFEE}"))
    assert found["cat.jpg"][-1] == "This is a close photo of a tabby cat."
    assert found["coffee.jpg"][-1] == "I can see an espresso in a red cup."


@pytest.mark.parametrize(
    "name", ["google-forms-ja", "google-forms-ko", "qualtrics", "column-per-picture"]
)
def test_two_picture_questions_are_found_by_what_the_columns_hold(name):
    exam = read(OTHERS / f"{name}.csv", f"q1={CAT}", f"q2={COFFEE}")
    assert by_picture(exam) == BOTH
    assert len(learners(exam)) == 2
    with pytest.raises(InputError, match="several questions"):
        read(OTHERS / f"{name}.csv")


TIME = "02.03.2026 09:01:11"
LAYOUTS = {
    "google quiz": (
        ["Aikaleima", "Sähköposti", "Tulos", "Kuva 1", "Kuva 1 [Pisteet]", "Kuva 2"],
        lambda n, cat, cup: [TIME, f"{n}@example.org", "0 / 2", cat, "-- / 1", cup],
    ),
    "microsoft quiz": (
        ["ID", "Alku", "Loppu", "Posti", "Nimi", "Pisteet", "Palaute",
         "A?", "Pisteet - A?", "B?", "Pisteet - B?"],
        lambda n, cat, cup: [n, TIME, TIME, f"{n}@example.org", "A B", 0, "", cat, "", cup, ""],
    ),
    "blackboard": (
        ["Username", *(f"{t} {n}" for n in (1, 2) for t in ("Question ID", "Question", "Answer"))],
        lambda n, cat, cup: [n, 1, "Say.", f"<p>{cat}</p>", 2, "Tell.", f"<div>{cup}<br></div>"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_translated_layout_gives_the_same_in_any_table_file(tmp_path, layout):
    header, row = LAYOUTS[layout]
    rows = list(map(row, (1, 2), CATS, CUPS))
    names = [["Name", "Class"], ["A", "1B"]]
    for path in (
        table(tmp_path, ["Spring test"], [], header, *rows),
        write_xlsx(tmp_path / "a.xlsx", Names=names, Answers=[["Test", "B"], header, *rows]),
    ):
        exam = read(path, f"1={CAT}", f"2={COFFEE}")
        assert (by_picture(exam), len(learners(exam))) == (BOTH, 2)


def test_canvas_new_quizzes_may_word_two_questions_alike(tmp_path):
    details = "Name,ID,SISID,SectionIDs,SectionNames,SectionSISIDs,Submitted,ElapsedTime,Attempt"
    item = ["ItemID", "ItemType", "Describe the picture.", "EarnedPoints", "Status"]
    rows = [
        ["A B", n, "", 3, "1A", "", "2026-03-02 09:00:00 UTC", "00:04:00", 1,
         51, "essay", f"<p>{cat}</p>", 0, "Graded", 52, "essay", f"<p>{cup}</p>", 0, "Graded"]
        for n, cat, cup in zip((7, 8), CATS, CUPS, strict=True)
    ]  # fmt: skip
    path = table(tmp_path, [*details.split(","), *item, *item], *rows)
    exam = read(path, f"q51={CAT}", f"q52={COFFEE}")
    assert (by_picture(exam), learners(exam)) == (BOTH, ["7", "8"])
    with pytest.raises(InputError, match="fits several"):
        read(path, f"describe={CAT}")


def test_further_header_rows_are_no_learners(tmp_path):
    header = [
        "Respondent ID",
        "Start Date",
        "End Date",
        "Email Address",
        "Photo one?",
        "Photo two?",
    ]
    rows = [[n, TIME, TIME, "", *its] for n, *its in zip((1, 2), CATS, CUPS, strict=True)]
    monkey = table(tmp_path, header, ["", "", "", "", "Réponse ouverte", "Réponse ouverte"], *rows)
    assert by_picture(read(monkey, f"1={CAT}", f"2={COFFEE}")) == BOTH
    assert texts(read(monkey, column=["text=Photo one?"])) == CATS
    assert texts(read(OTHERS / "qualtrics.csv", column=["text=Q1"])) == CATS


def test_several_columns_of_text_can_be_named(tmp_path):
    for name, picture in ("first", CAT), ("second", COFFEE):
        shutil.copy(picture, tmp_path / f"{name}.jpg")
    path, column = OTHERS / "column-per-picture.csv", ["text=first", "text=second"]
    for given_columns in (column, []):
        exam = read(path, pictures=tmp_path, column=given_columns)
        assert by_picture(exam) == {"first.jpg": CATS, "second.jpg": CUPS}
    with pytest.raises(InputError, match="no column named 'third'"):
        read(path, column=["text=first", "text=third"])
    with pytest.raises(InputError, match="candidate_id two titles"):
        read(path, column=["candidate_id=name", "candidate_id=first"])


@pytest.mark.parametrize(
    "started",
    ["4. tammikuuta 2027, 10.14", "2027年 01月 4日 10:14", "lunes, 4 de enero de 2027, 10:14"],
)
def test_moodles_times_are_known_in_any_language(tmp_path, started):
    header = ["Suku", "Etu", "Tila", "Alku", "Loppu", "Kesto", "Arvosana/10,00", "Vastaus 2a"]
    row = ["A", "B", "Valmis", started, started, "5 min", "-", CATS[0]]
    exam = read(table(tmp_path, header, row))
    assert (list(exam.pictures), learners(exam), exam.attempt_title) == (["q2a"], ["A, B"], "Alku")
    with pytest.raises(InputError, match="no responses under its header"):
        read(table(tmp_path, header))


def test_short_answers_are_never_passed_over_for_long_ones(tmp_path):
    path = table(tmp_path, ["Timestamp", "Animal?", "Drink?"], [TIME, "A cat.", CUPS[0]])
    with pytest.raises(InputError, match="several questions"):
        read(path)


def test_a_column_of_names_is_never_scored():
    with pytest.raises(InputError, match="holds names"):
        read(OTHERS / "google-forms-ko.csv", f"q1={CAT}")


def test_a_column_titled_question_can_name_the_picture(tmp_path):
    path = table(tmp_path, ["Question", "Answer"], ["cat", CATS[0]])
    [entry] = read(path, column=["prompt_id=Question", "text=Answer"]).entries
    assert (entry.response.prompt_id, entry.response.question) == ("cat", "")
    with pytest.raises(InputError, match="--column text="):
        read(path)


@pytest.mark.parametrize("column", [[], ["text=Answer", "prompt_id=Q #"]])
def test_brightspaces_choice_question_needs_no_picture(column):
    assert texts(read(OTHERS / "brightspace.csv", column=column)) == CATS[:1]


@pytest.mark.parametrize("column", [[], ["text=Answer 1"]])
def test_markup_is_not_words(column):
    dog = CATS[0].replace("cat", "dog")
    exam = read(OTHERS / "blackboard-html.csv", column=column)
    assert texts(exam) == [*[CATS[0]] * 3, dog, dog, "", ""]


@pytest.mark.parametrize(
    ("cell", "answer"),
    [
        ("<!--[if gte mso 9]><xml><w:View>Normal</w:View></xml><![endif]--><p>Hi<o:p></p>", "Hi"),
        ("<p><![if !supportLists]>1. <![endif]>A cat</p><style>p {}</style>", "1. A cat"),
        ("A cat.Attachments: a.txt (3 bytes), b c.pdf (1.5\xa0KB)", "A cat."),
        ("A cat.\nAnhänge: a.txt (39 Bytes)", "A cat."),
        ("Pièces jointes : a.pdf (2 Ko)", "Attachments: a.pdf (2 Ko)"),
        ('<p><img src="a.png"></p>', "Attachments: a picture or recording in the answer box"),
        ("<img src=x> is a tag. A cat.", "<img src=x> is a tag. A cat."),
        ("<p>A <title> and a cat.</p>", "A <title> and a cat."),
        ("I see: a <cat> & 2 < 3 </cat>", "I see: a <cat> & 2 < 3 </cat>"),
    ],
)  # fmt: skip
def test_only_the_learners_words_are_kept(cell, answer):
    assert answer_in(cell) == answer


@given(st.text(st.characters(exclude_characters="<&[(")))
def test_plain_text_is_left_alone(text):
    assert answer_in(text) == text


def test_an_assignments_downloads():
    zipped = read(MOODLE / "assignment-all-submissions.zip")
    assert learners(zipped) == ["Learner One_4", "Learner Three_1", "Learner Two_6"]
    assert texts(zipped)[0].endswith(
        "age is < 5 years. It's very calm, and I can see:\ntwo ears\na pink nose"
    )
    sheet = read(MOODLE / "assignment-grading-worksheet.csv")
    assert texts(sheet)[1:] == [*texts(zipped)[:0:-1], "", "", "", ""]
    assert "without a space" in sheet.notes[-1]
    assert texts(read(OTHERS / "one-file-each.zip")) == CATS


def word_document(*paragraphs):
    body = "".join(
        f"<w:p><w:r><w:t>{p[:3]}</w:t></w:r><w:r><w:t>{p[3:]}</w:t></w:r></w:p>" for p in paragraphs
    )
    document = f'<w:document xmlns:w="urn:w"><w:body>{body}</w:body></w:document>'
    return write_zip(io.BytesIO(), {"word/document.xml": document}).getvalue()


def test_a_folder_or_zip_gives_a_response_for_each_learner(tmp_path):
    files = {
        "1A/ann.docx": word_document(*CATS),
        "1A/bo.TXT": "A café.".encode("cp1252"),
        "1A/cy.html": "<html><head><title>Mine</title></head><body><p>A cat.</p></body></html>",
        "1A/di.pdf": "%PDF-",
        "1A/ed.docx": "damaged",
        "1A/cat.jpg": "",
        "__MACOSX/1A/._bo.TXT": "?",
    }
    shutil.unpack_archive(packed := write_zip(tmp_path / "a.zip", files), tmp_path / "folder")
    exam = read(packed)
    assert learners(exam) == ["ann", "bo", "cy", "di", "ed"]
    alone = ["Attachments: di.pdf", "Attachments: ed.docx"]
    assert texts(exam) == ["\n".join(CATS), "A café.", "A cat.", *alone]
    assert read(tmp_path / "folder").entries == exam.entries
    assert all(word in " ".join(exam.notes) for word in ("Windows-1252", "PDF", "'.jpg'"))


def test_a_folder_for_each_picture_is_never_taken_for_one(tmp_path):
    files = {f"{q}/{n}.txt": t for q, its in (("a", CATS), ("b", CUPS)) for n, t in enumerate(its)}
    packed = write_zip(tmp_path / "a.zip", files)
    assert by_picture(read(packed, f"a={CAT}", f"b={COFFEE}")) == BOTH
    with pytest.raises(InputError, match="several questions"):
        read(packed)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.html", (MOODLE / "quiz-1-plain.html").read_bytes(), r"web page \(HTML\)\. Download"),
        ("a.csv", b"%PDF-1.7", "a PDF file. Download"),
        ("a.docx", word_document("A cat."), "in a folder or zip"),
    ],
    ids=range(3),
)
def test_a_format_that_is_not_read_is_named_with_its_remedy(tmp_path, name, content, message):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(path)


@pytest.mark.parametrize(
    ("encoding", "typed"),
    [
        ("mac-roman", "Zoë Muñoz"), ("mac-roman", "René"), ("mac-roman", "It\u2019s"),
        ("cp1250", "Łucja Wiśniewska"), ("cp1250", "Jiří Dvořák"), ("cp1250", "Věra Černá"),
        ("cp932", "山田花子"), ("gbk", "王小明"), ("gbk", "It\u2019s"), ("cp949", "김민수"),
        ("cp950", "陳大文"), ("cp1251", "Иван"), ("cp1253", "Νίκος"),
        ("cp1254", "Ayşe Y\u0131lmaz"),
    ],
)  # fmt: skip
def test_another_code_page_stops_until_it_is_named(tmp_path, encoding, typed):
    (path := tmp_path / "a.csv").write_bytes(f"candidate_id,text\n{typed},A cat.".encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        read(path)
    assert learners(read(path, encoding=encoding)) == [typed]


def test_letters_that_two_code_pages_share_are_listed_for_the_user_to_check(tmp_path, caplog):
    (path := tmp_path / "a.csv").write_bytes("candidate_id,text\nKovač,A cat.".encode("cp1250"))
    assert "check these letters in it: è. If they are wrong" in read(path).notes[0]
    assert learners(read(path, encoding="cp1250")) == ["Kovač"]
    list(read_table(path, ["text"]))  # As for a prompts file.
    assert "check these letters in it: è." in caplog.text


def test_windows_1252_is_read_and_named(tmp_path):
    typed = (
        "Zoë Muñoz; João Conceição; Søren Kjær; Jürgen Weiß; Ångström; Françoise, où? Così. "
        "Þórður; ¿Qué? ¡Sí! «Été» \u201cA café\u201d \u2013 it\u2019s £5, €3, 20°C, 1½ m², I\xb4m…"
    )
    (path := tmp_path / "a.csv").write_bytes(f'text\n"{typed}"'.encode("cp1252"))
    assert texts(exam := read(path)) == [typed]
    assert "read as Windows-1252" in exam.notes[0]
    for wrong, message in ("utf-8", "isn't written in utf-8"), ("base64", "isn't a known encoding"):
        with pytest.raises(InputError, match=message):
            read(path, encoding=wrong)


@pytest.mark.parametrize(
    ("decision", "scores"), [(Decision.ON_TOPIC, ["8"]), (Decision.REVIEW, [])]
)
def test_an_item_with_two_boxes_goes_back_as_it_came(tmp_path, decision, scores):
    boxes = "".join(
        f'<responseVariable identifier="{name}" baseType="string"><candidateResponse>'
        f"<value>{text}</value></candidateResponse></responseVariable>"
        for name, text in (("BOX_A", CATS[0]), ("BOX_B", CUPS[0]))
    )
    opening = (EXPORTS / "qti.xml").read_text("utf-8").partition("<itemResult")[0]
    (path := tmp_path / "a.xml").write_text(
        f'{opening}<itemResult identifier="i.1" datestamp="2026">{boxes}</itemResult>'
        "</assessmentResult>"
    )
    first, second = read(path, f"i.1.BOX_A={CAT}", f"i.1.BOX_B={COFFEE}").entries
    outcomes = [Outcome(first, result_with()), Outcome(second, result_with(decision=decision))]
    write_results(outcomes, tmp_path / "out.zip")
    with ZipFile(tmp_path / "out.zip") as archive:
        [item] = ElementTree.fromstring(archive.read("result-000001.xml")).findall("{*}itemResult")
    assert item.get("identifier") == "i.1"
    assert [v.get("identifier") for v in item.findall("{*}responseVariable")] == ["BOX_A", "BOX_B"]
    assert [each.text for each in item.findall("{*}outcomeVariable/{*}value")] == scores


@pytest.mark.parametrize(
    ("off", "doubted", "on", "warned"),
    [(2, 0, 0, True), (3, 6, 1, True), (1, 0, 0, False), (2, 3, 5, False), (0, 9, 1, False)],
)
def test_a_question_whose_answers_mostly_misfit_is_noticed(off, doubted, on, warned):
    counts = {Decision.OFF_TOPIC: off, Decision.REVIEW: doubted, Decision.ON_TOPIC: on}
    assert mostly_misfit(counts | {Decision.UNSCORABLE: 50}) is warned
