"""A prompt's pictures and settings, as files and options give them."""

import json
import random
import shutil

import pytest
from typer.testing import CliRunner

from pictomark.cli.app import app
from pictomark.encoders.boxes import WHOLE, Box
from pictomark.errors import InputError
from pictomark.exams.prompt_settings import settings_of
from pictomark.formats.exam_file import read_exam_file
from pictomark.formats.file_options import FileOptions
from pictomark.formats.prompt_settings import fields_of, grid
from pictomark.formats.prompts_file import read_prompts_file, write_prompts_file
from pictomark.scoring.prompts import KeyPoint, PromptSettings, Task
from tests.file_support import EXPORTS, write_xlsx
from tests.support import CAT, COFFEE


@pytest.fixture
def folder(tmp_path):
    (story := tmp_path / "pictures" / "Q2").mkdir(parents=True)
    shutil.copy(CAT, story / "10.jpg")
    shutil.copy(COFFEE, story / "2.jpg")
    shutil.copy(CAT, story.parent)
    return story.parent


def read(folder, rows, task=None, prompts=None):
    (path := folder.parent / "responses.csv").write_text(f"prompt_id,text,TASK\n{rows}")
    if prompts:
        (folder.parent / "prompts.csv").write_text(prompts)
    file = prompts and folder.parent / "prompts.csv"
    return read_exam_file(path, FileOptions.parse(folder, task=task, prompts=file))


def tasks(exam):
    return {name: each.settings.task for name, each in exam.prompts.items()}


def test_a_folder_gives_a_prompt_its_pictures_in_order(folder):
    for found in (
        read(folder, "q2,A.,\n"),
        read_exam_file(EXPORTS / "moodle.csv", FileOptions(folder)),
        read_exam_file(EXPORTS / "moodle.csv", FileOptions.parse(None, [f"q2={folder / 'Q2'}"])),
    ):
        parts = found.pictures["q2"].parts()
        assert [each.content for each in parts] == [COFFEE.read_bytes(), CAT.read_bytes()]
    shutil.copy(CAT, folder / "Q2.jpg")
    with pytest.raises(InputError, match="more than one picture"):
        read(folder, "q2,A.,\n")


def test_a_task_column_counts_only_if_it_holds_tasks(folder):
    assert tasks(read(folder, "q2,A., Story\nq2,B.,\ncat,C.,\n")) == {"q2": "story", "cat": None}
    own = read(folder, "q2,A.,story\nq2,B.,letter\nq2,C.,chart\n")
    assert tasks(own) == {"q2": None}
    assert [each.columns["TASK"] for each in own.entries] == ["story", "letter", "chart"]
    assert "isn't used, because it holds values other than" in own.notes[-1]
    with pytest.raises(InputError, match="'q2' the tasks chart and story"):
        read(folder, "q2,A.,story\nq2,B.,chart\n")


def test_the_option_outranks_the_prompts_file_and_that_the_column(folder):
    rows, prompts = "q2,A.,story\ncat,B.,story\n", "prompt_id,task\nQ2,\ncat,chart\ndog,chart\n"
    found = read(folder, rows, prompts=prompts)
    assert tasks(found) == {"q2": "story", "cat": "chart"}
    assert "'dog'" in found.notes[-1]
    found = read(folder, rows, ["creative", "cat=describe"], prompts)
    assert tasks(found) == {"q2": "creative", "cat": "describe"}
    for task, told in ("essay", "tasks are describe"), ("dog=story", "names 'dog'"):
        with pytest.raises(InputError, match=told):
            read(folder, rows, [task])


@pytest.mark.parametrize(
    ("prompts", "told"),
    [
        ("prompt_id,task\ncat,story\ncat,chart", "line 3: An earlier row"),
        ("prompt_id,key_point,weight\ncat,eyes,0", "line 2: A key point's weight"),
        ("prompt_id,key_point,weight\ncat,eyes,nan", "line 2: A key point's weight"),
        ("prompt_id,key_point,also\ncat,,eye", "needs a name"),
        ("prompt_id,key_point\ncat,eyes\ncat,Eyes", "listed twice"),
        ("prompt_id,key_point\n,eyes", "prompt_id is empty"),
        ("prompt_id,panels\ncat,4x4", "1 to 12 panels"),
        ("prompt_id,panels\ncat,0 0 50", "edges in percent"),
        ("prompt_id,panels\ncat,50 0 10 100", "inside the picture"),
        ("prompt_id,panels\nq2,1x2", "can't be split"),
        ("prompt_id,notes\ncat,none", "sets nothing"),
        ("prompt_id,task\ndog,story", "names none"),
    ],
)
def test_a_faulty_prompts_file_is_refused(folder, prompts, told):
    with pytest.raises(InputError, match=told):
        read(folder, "q2,A.,\ncat,B.,\n", prompts=prompts)


def test_a_prompts_file_speaks_only_for_its_columns(tmp_path):
    rows = [["Prompt ID", "Key point", "Also", "Weight"], ["a", "eyes", "eye; stare;", 1.5], ["b"]]
    found = read_prompts_file(write_xlsx(tmp_path / "p.xlsx", prompts=rows))
    point = KeyPoint(name="eyes", also=("eye", "stare"), weight=1.5)
    assert fields_of(found["a"]) == {"key_points": (point,)}
    assert fields_of(found["b"]) == {"key_points": None}
    (path := tmp_path / "p.json").write_text(json.dumps([{"prompt_id": "a", "panels": "Whole"}]))
    assert fields_of(read_prompts_file(path)["a"]) == {"panels": (WHOLE,)}


def test_a_written_prompts_file_reads_back_the_same(tmp_path):
    chance = random.Random(0)

    def made():
        points = [
            KeyPoint(
                name=f'café, "{number}"',
                also=("a b", "c")[: chance.randrange(3)],
                weight=chance.choice([0.25, 1, 3]),
                picture=chance.choice([None, 2]),
            )
            for number in range(chance.randrange(4))
        ]
        box = Box(round(chance.random() / 2, 4), 0, 1, 0.5)
        return PromptSettings(
            task=chance.choice([None, *Task]),
            panels=chance.choice([None, (box,), grid(2, 3)]),
            key_points=points or None,
            model_answers=["One.\n\nTwo; three.", "Four."][: chance.randrange(3)],
        )

    settings = {f"p{number}": made() for number in range(50)}
    write_prompts_file(path := tmp_path / "prompts.csv", settings.items())
    assert read_prompts_file(path) == settings
    with pytest.raises(InputError, match="exists"):
        write_prompts_file(path, [])


def test_the_proposed_file_is_edited_and_activated(folder, embedded_desk):
    def run(*arguments):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == 0

    (path := folder.parent / "r.csv").write_text("prompt_id,text,question\nq2,A.,Compare them.\n")
    run("submit", path, "--pictures", folder, "--exam", "x")
    run("prompts", "--exam", "x", "--out", out := folder.parent / "prompts.csv")
    assert read_prompts_file(out)["q2"].task == "compare"
    out.write_text(out.read_text().replace('"compare"', '"story"'))
    run("activate", "--exam", "x", "--prompts", out, "--by", "me")
    assert settings_of(embedded_desk.exam)["q2"].task == "story"
