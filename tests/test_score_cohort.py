"""`score` learns from a file's responses as a whole."""

import pytest
from bs4 import BeautifulSoup
from python_calamine import CalamineWorkbook
from typer.testing import CliRunner

from pictomark.cli.app import app
from pictomark.cli.file_scoring import FileScoring
from pictomark.formats.result_files import write_results
from pictomark.scoring.prompts import Prompt
from pictomark.settings import ScoringSettings
from tests.cohorts import COPIED, REWORDED, cat_answers, two_copies
from tests.queueing import PICTURES
from tests.support import CAT, records, write_csv


def test_score_learns_and_finds_copies_unless_told_not_to(tmp_path, scorer):
    entries = [*cat_answers(12), *cat_answers(12, prompt="coffee"), *two_copies()]
    rows = [(its.response_id, its.prompt_id, its.text) for its, *_ in entries]
    arguments = "score", write_csv(tmp_path / "a.csv", rows), "--pictures", CAT.parent
    done, without = (
        CliRunner().invoke(app, [*map(str, arguments), *more], catch_exceptions=False)
        for more in ([], ["--no-cohort"])
    )
    learnt, alone = records(done.stdout), records(without.stdout)
    assert "'coffee' don't fit the picture, so it is probably the wrong one" in done.stderr
    assert {each["versions"]["calibration"] for each in alone} == {scorer.calibration.version}
    assert scorer.calibration.version not in {each["versions"]["calibration"] for each in learnt}
    assert [each["response_id"] for each in learnt if each["versions"]["copies"]] == ["one", "two"]
    assert [each["decision"] for each in learnt[-2:] + alone[-2:]] == [
        *["review"] * 2,
        *["on_topic"] * 2,
    ]


@pytest.mark.parametrize("ending", ["html", "xlsx", "csv", "jsonl"])
def test_only_the_examiners_formats_show_the_other_response(tmp_path, scorer, ending):
    entries, prompts = [*cat_answers(2), *two_copies()], {"cat": Prompt(PICTURES["cat"])}
    scoring = FileScoring(ScoringSettings.resolve(), entries, prompts, cohort=True)
    scoring.scorer = scorer
    write_results(scoring.outcomes(), path := tmp_path / f"a.{ending}", pairs=scoring.pairs())
    if ending == "html":
        page = BeautifulSoup(path.read_text("utf-8"), "html.parser")
        assert [each.get_text() for each in page.select(".pair blockquote")] == [COPIED, REWORDED]
        assert [each["href"] for each in page.select(".pair a")] == ["#r3", "#r4"]
    elif ending == "xlsx":
        book = CalamineWorkbook.from_path(path)
        _, row = book.get_sheet_by_name("Matches", load_merged_cells=False).to_python()
        assert row == ["Near copy", "one", "first", "cat", COPIED, REWORDED, "cat", "second", "two"]
    else:
        [line] = [each for each in path.read_text("utf-8").splitlines() if "first" in each]
        assert "copied_response" in line
        assert not any(other in line for other in ('"two"', '"second"', "<b>"))
