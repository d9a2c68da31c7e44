"""A calibration from labels: what it can't promise, and erasing what it holds of responses."""

import numpy as np
import pytest
from sqlalchemy import select

from pictomark.calibration.assessment import assess
from pictomark.calibration.decisions import Decision
from pictomark.calibration.exam_fitting import fit_exam
from pictomark.calibration.exam_profile import CLUES, ExamProfile, PromptProfile
from pictomark.calibration.guarantee import Risk
from pictomark.calibration.report.summary import cautions
from pictomark.calibration.scale import Scale
from pictomark.cli.waiting import submit_entries
from pictomark.db.tables import calibrations
from pictomark.errors import ConflictError
from pictomark.exams.activation import activate
from pictomark.exams.erasure import erase_exam
from pictomark.exams.old_calibrations import erase_old_calibrations, has_traces
from pictomark.exams.overrides import override
from pictomark.exams.rescoring.approval import roll_back
from tests.console.visitors import Visitor
from tests.file_support import read
from tests.queueing import PICTURES, entry, one_of_each
from tests.support import pictomark, write_csv
from tests.test_exam_fitting import made_up


@pytest.mark.parametrize(("advised", "warned"), [(0, False), (5, False), (24, True)])
def test_a_review_budget_that_cant_be_promised_is_named(scorer, advised, warned):
    """24 of 400 is over the budget, but by so little that chance could explain it."""
    labelled = made_up([200, 200], scores=np.ones(400), advised=np.arange(400) < advised)
    calibration, held_out = fit_exam(labelled, scorer.calibration, Risk())
    said = " ".join(cautions(assess(labelled, calibration, held_out), calibration.risk))
    assert ("can't promise your review budget of 5%" in said) == warned


@pytest.fixture
def labelled(scorer):
    """It knows a picture that the exam doesn't have, so scoring is as by default."""
    vectors = np.eye(1, 768, dtype=np.float32)
    exam = ExamProfile(
        prompts=(PromptProfile(name="cat", picture="saved earlier", references=1),),
        weights=(0,) * CLUES,
        intercept=0,
        doubt_below=0,
        centre=vectors[0],
        pictures=vectors,
        references=vectors,
    )
    return scorer.calibration.model_copy(update={"exam": exam})


def put_in_force(desk, calibration):
    activate(desk.exam, "me", desk.artifacts.store(calibration), {})
    return desk.rescore()


def holding_vectors(desk):
    with desk.database.reading() as connection:
        return sum(
            "references" in each for each in connection.scalars(select(calibrations.c.content))
        )


def test_submit_names_a_picture_that_it_has_no_labels_for(
    embedded_desk, labelled, tmp_path, capsys
):
    desk = embedded_desk
    desk.submit([], pictures={})
    activate(desk.exam, "me", desk.artifacts.store(labelled), {})
    found = read(write_csv(tmp_path / "a.csv", [["A cat."]], ["text"]))
    submit_entries(desk.database, desk.settings, "x", found, "a.csv")
    assert "no labels for the picture of 'cat'" in capsys.readouterr().err


def test_a_replaced_calibration_can_be_erased_and_never_comes_back(site, labelled):
    desk = site.desk
    desk.score([*one_of_each(), entry("gone")])
    put_in_force(desk, labelled)
    override(desk.artifacts, desk.exam, "doubt", Decision.ON_TOPIC, 3, examiner="A", reason="Yes.")
    shown = Visitor.signed_in(site).post("/exams/1/manage/responses/4/delete")
    assert "--old-calibrations`." in shown.text
    activate(desk.exam, "me", desk.scorer.calibration.version, {})
    assert erase_old_calibrations(desk.exam) == ([], [labelled.version])  # Its results count.

    run, before = desk.rescore(), desk.records()
    assert erase_old_calibrations(desk.exam) == ([labelled.version], [])
    assert (holding_vectors(desk), has_traces(desk.exam)) == (0, False)
    with pytest.raises(ConflictError, match="has been erased"):
        roll_back(run, "me")
    with pytest.raises(ConflictError, match="has been erased"):
        desk.artifacts.store(labelled)
    assert desk.records() == before


def test_the_command_keeps_one_that_another_exam_has_used(embedded_desk, labelled):
    desk = embedded_desk
    for name in "x", "other":
        exam = desk.submit([], name, PICTURES).exam
        for each in labelled, desk.scorer.calibration:
            activate(exam, "me", desk.artifacts.store(each), {})
    said = pictomark("erase", "--exam", "x", "--old-calibrations", "--yes").stderr
    assert f"Kept '{labelled.version}'" in said
    assert holding_vectors(desk) == 1


def test_erasing_an_exam_takes_a_calibration_that_it_used_on_another_scale(desk, labelled):
    desk.submit([])
    activate(desk.exam, "me", desk.artifacts.store(labelled), {}, scale=Scale.of(0, 20, 1))
    assert holding_vectors(desk) == 2
    erase_exam(desk.exam)
    assert holding_vectors(desk) == 0
