import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pictomark import Response
from pictomark.cli.output import TABLE_ROWS, show_results
from pictomark.demo import PICTURES, RESPONSES
from tests.support import CAT, outcome, pictomark, records, write_csv


def test_help_lists_the_commands_without_importing_torch():
    command = [sys.executable, "-X", "importtime", "-m", "pictomark", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in ("score", "submit", "results", "serve", "worker"))
    assert "torch" not in done.stderr


def test_a_pipe_and_a_file_get_the_same_json_lines(tmp_path):
    inputs = ("score", RESPONSES, "--pictures", PICTURES, "--word-threshold", 0)
    piped, written = pictomark(*inputs), pictomark(*inputs, "--out", tmp_path / "out.jsonl")
    assert (written.stdout, (tmp_path / "out.jsonl").read_text()) == ("", piped.stdout)
    assert [len(record["suspect_words"]) for record in records(piped.stdout)][:3] == [10, 10, 7]


def test_a_table_shows_text_as_text_and_says_what_it_leaves_out(scorer, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    text = "A [bold]cat[/bold] :smile: \x1b[2J"
    [result] = scorer.score_responses([Response("[red]", "p", text)], {"p": CAT})
    show_results([outcome(result, text)] * (TABLE_ROWS + 1), None, always_table=True)
    shown = capsys.readouterr()
    assert shown.out.count("A [bold]cat[/bold] :smile:  [2J") == shown.out.count("[red]") == 100
    assert "first 100" in shown.err


def test_an_export_and_its_picture_become_a_page(tmp_path):
    export, out = Path(__file__).parent / "exports/moodle.csv", tmp_path / "results.html"
    done = pictomark("score", export, "--picture", CAT, "--out", out, "--no-second-reader")
    assert "as a Moodle Responses report" in done.stderr
    assert "green eyes" not in done.stderr
    assert out.read_text().count("<article") == 4
    assert "data:image/jpeg" in out.read_text()
    assert "Marks by candidate" in out.read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score nowhere.csv --pictures pictures", "Can't read nowhere.csv"),
        ("score pictures --pictures pictures", "Can't read pictures"),
        ("score pictures/cat.jpg --pictures pictures", "is a picture"),
        ("score no_text.csv --pictures pictures", "no column named 'text'"),
        ("score good.csv", "--picture FILE"),
        ("score good.csv --pictures nowhere", "picture folder nowhere"),
        ("score good.csv --pictures .", "no picture for the prompt 'cat'"),
        ("score broken.csv --pictures pictures", "broken.png is damaged"),
        ("score good.csv --pictures pictures --out good.csv", "would overwrite"),
        ("score good.csv --pictures pictures --out out.pdf", "End it in"),
        ("score good.csv --pictures pictures --out good.csv/out.csv", "Can't write"),
        ("score good.csv --pictures pictures --word-threshold 2", "word_threshold"),
        ("score good.csv --pictures pictures --calibration good.csv", "isn't a calibration"),
        ("submit broken.csv --pictures pictures --exam x", "broken.png is damaged"),
        ("submit good.csv --pictures pictures --exam x --home good.csv", "PICTOMARK_HOME"),
        ("results --exam x", "no exam named 'x'"),
        ("results --exam x --database-url sqlite:///good.csv", "not a database"),
        ("results --exam x --database-url u:secret", "postgresql://"),
        ("submit good.csv --pictures pictures --exam x --database-url sqlite://", "in memory"),
        ("worker --broker-url redis://:secret@127.0.0.1:port", "redis://localhost"),
        ("evaluate good.csv --pictures pictures", "nothing to compare"),
        ("evaluate good.csv --pictures pictures --label-column text", "line 2: text should be 1"),
        ("train relevance good.csv --pictures pictures --out m --encoder vgg", "no encoder named"),
        ("train relevance good.csv --pictures pictures --out m --model x", "--fine-tune"),
        ("gate cat ?! --out gate.png", "at least one word"),
        ("worker --encoder-dir pictures", "has no open_clip_model.safetensors"),
    ],
)
def test_a_mistake_gets_one_clear_line(tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(PICTURES, tmp_path / "pictures")
    (tmp_path / "pictures/broken.png").write_text("not a picture")
    write_csv(tmp_path / "good.csv", [(1, "cat", "A cat.")])
    write_csv(tmp_path / "broken.csv", [(1, "broken", "A cat.")])
    write_csv(tmp_path / "no_text.csv", [(1, "cat")], header=("response_id", "prompt_id"))
    done = pictomark(*command.split(), status=1)
    [line] = done.stderr.splitlines()
    assert message in line
    assert "secret" not in line
    assert done.stdout == ""
