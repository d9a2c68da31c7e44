"""Verdicts as labels, and the calibrations that are fitted to them."""

from itertools import product

import pytest
from sqlalchemy import func, select

from pictomark import calibrate
from pictomark.calibrating.fittings import begin_fitting, latest_fitting
from pictomark.calibrating.labels import labels_of, sample_of
from pictomark.calibrating.proposals import proposals_of
from pictomark.calibrating.samples import draw_sample
from pictomark.calibration.calibration import Calibration
from pictomark.calibration.decisions import Decision
from pictomark.calibration.scale import Scale
from pictomark.db.review_tables import errands, proposals
from pictomark.db.schema import metadata
from pictomark.encoders.pictures import Picture
from pictomark.errors import ConflictError, NotFoundError, ServiceError
from pictomark.exams.activation import activate
from pictomark.exams.erasure import belonging_to, erase_exam, erase_responses
from pictomark.exams.errands import ErrandKind, add_errand
from pictomark.exams.exam import LockMode
from pictomark.exams.rescoring.changes import changes_in_run, changes_proposed
from pictomark.exams.rescoring.runs import start_run
from pictomark.exams.review.browsing import FLAGGED, SAMPLE, Selection
from pictomark.exams.review.items import review_items
from pictomark.exams.review.verdicts import Verdict, give_verdict
from pictomark.exams.uploads import keep_upload
from pictomark.workers.errand_queue import MOST_ATTEMPTS
from pictomark.workers.fitting import fit_stored_exam
from pictomark.workers.heartbeat import sign_off
from tests.console.visitors import Visitor
from tests.queueing import OFF_TOPIC, PICTURES, answers, entry
from tests.support import CAT, COFFEE, write_csv

OPENINGS = ("A", "The", "I see a", "There is a", "This", "It shows a")
ENDINGS = ("is here", "is close to us", "looks warm and soft today")
NOUNS = {"cat": ("cat", "kitten", "tabby"), "cup": ("cup", "coffee", "drink")}
SECRET = "A cat with green eyes is looking at zyxwvut."


def honest_answers():
    """Model-written. The tests label them by rule."""
    return [
        entry(f"{opening} {noun} {end}", f"{opening} {noun} {end}.", prompt)
        for prompt, nouns in NOUNS.items()
        for opening, noun, end in product(OPENINGS, nouns, ENDINGS)
    ]


def label(desk, person, view=SAMPLE, count=1_000, marked=False):
    selection = Selection(desk.exam, view)
    with desk.database.reading() as connection:
        scripts = review_items(connection, desk.exam, selection.after(connection, 0, count))
    for each in scripts:
        off = each.name.startswith("off")
        mark = 0 if off else min(len(each.name.split()) // 2, 5)
        verdict = Verdict(
            Decision.OFF_TOPIC if off else Decision.ON_TOPIC, mark if marked else None
        )
        give_verdict(desk.artifacts, selection, person, each.id, verdict, seen=each.state)


def sample(desk):
    with desk.database.reading() as connection:
        return sample_of(connection, desk.exam)


def test_adding_to_a_sample_lets_no_flagged_verdict_count_before_its_turn(embedded_site):
    desk, person = embedded_site.desk, Visitor.signed_in(embedded_site).person
    desk.score([*answers(60), *(entry(f"off{n}", OFF_TOPIC) for n in range(40))])
    label(desk, person, FLAGGED)
    draw_sample(desk.artifacts, desk.exam, 10, 30)
    label(desk, person)
    draw_sample(desk.artifacts, desk.exam, 80, 0)
    assert sample(desk).skipped == 0


def test_the_flagged_queue_teaches_without_biasing_the_random_sample(site):
    desk, examiner = site.desk, Visitor.signed_in(site)
    desk.score([*answers(30), *(entry(f"off{n}", OFF_TOPIC) for n in range(30))])
    label(desk, examiner.person, FLAGGED)
    assert not any(each.random for each in labels_of(desk.artifacts, desk.exam, sample(desk)))
    examiner.post("/exams/1/calibrate/sample", random="40", doubtful="0")
    assert sample(desk).labelled >= 10
    assert len(sample(desk).counted) < sample(desk).labelled
    blind = examiner.get("/exams/1/review/next?view=sample")
    assert not blind.html.select(".decision, .fitting, .doubtful, .astray")
    assert "at least 59" in examiner.post("/exams/1/calibrate/fit", 422).text
    label(desk, examiner.person)
    labels = labels_of(desk.artifacts, desk.exam, sample(desk))
    assert sum(each.random for each in labels) == 40 < len(labels)
    assert all(each.mark is None for each in labels)
    assert draw_sample(desk.artifacts, desk.exam, 100, 0) == 20


def test_a_forecast_comes_true_and_an_erasure_takes_its_report(site):
    desk, head = site.desk, Visitor.signed_in(site)
    desk.score([*honest_answers(), entry("off", SECRET, candidate="c")])
    draw_sample(desk.artifacts, desk.exam, 200, 0)
    label(desk, head.person, marked=True)
    vague = ("A pet.", "It is warm.", "A dog is here.", "I see a spoon.", "A table.", "Some fur.")
    desk.score([entry(f"{n}{p}", text, p) for n, text in enumerate(vague) for p in NOUNS])
    fitting = begin_fitting(desk.exam, "Examiner A")
    with pytest.raises(ConflictError, match="already fitting"):
        begin_fitting(desk.exam, "Examiner B")
    assert "No worker is running" in head.get("/exams/1/calibrate").text
    desk.loop.work()
    offered = proposals_of(desk.exam, fitting)
    assert [each.forecast.rate for each in offered] == [0.03, 0.04, 0.05]
    assert len({each.version for each in offered}) == 3
    assert "At most 5% false flags" in head.get("/exams/1/calibrate?choice=2").text

    chosen = offered[-1]
    head.post(f"/exams/1/calibrate/{chosen.id}/activate")
    assert desk.exam.current_calibration() == chosen.version
    assert desk.artifacts.calibration(chosen.version).marker
    run = desk.rescore()
    assert run.report == chosen.forecast.effect
    changed = changes_in_run(desk.exam, run.row.id, 0, 99)
    assert changed == changes_proposed(desk.exam, chosen.id, 0, 99)
    assert len(changed) == run.report.changed > 0
    assert f"with calibration {chosen.version}" in head.get("/exams/1/runs/1").text
    assert head.get("/exams/1/runs/1/changes.xlsx").data.startswith(b"PK")

    assert "The exam has changed since" in head.get("/exams/1/calibrate?choice=0").text
    desk.loop.work()
    assert "The exam has changed since" not in head.get("/exams/1/calibrate?choice=0").text
    other = proposals_of(desk.exam, fitting)[0]
    assert other.forecast.effect != offered[0].forecast.effect
    head.post(f"/exams/1/calibrate/{other.id}/activate")
    assert "activated after this run stays" in head.get("/exams/1/runs/1").text
    assert desk.rescore().report == other.forecast.effect

    unseen = {"cup": Picture.read(CAT.with_stem("astronaut"))}
    activate(desk.exam, "me", None, unseen, scale=Scale.of(0, 20, 1))
    shown = head.get("/exams/1/calibrate").text
    assert "isn't promised for cup" in shown
    assert "This one is active" in shown
    assert "isn't promised for cup" in head.get("/exams/1").text

    assert b"zyxwvut" in head.get(f"/exams/1/calibrate/{chosen.id}/report").data
    keep_upload(desk.exam, "all.csv", SECRET.encode())
    under_way = begin_fitting(desk.exam, "Examiner A")
    erase_responses(desk.database, [desk.exam], belonging_to(candidate="c", response_id=None))
    with pytest.raises(NotFoundError, match="cancelled"):
        fit_stored_exam(desk.artifacts, desk.loop.batches, desk.exam, under_way)
    head.get(f"/exams/1/calibrate/{chosen.id}/report", 404)
    tables = [table for table in metadata.sorted_tables if table.name != "model_files"]
    with desk.database.reading() as connection:
        assert not any(
            "zyxwvut" in str(tuple(row)) for t in tables for row in connection.execute(select(t))
        )
    assert not any(
        b"zyxwvut" in file.read_bytes() for file in desk.settings.home.glob("database/*")
    )

    head.get("/exams/1/review/next?view=all")
    head.post("/exams/1/prompts/1", model_answers="A cat.")
    erase_exam(desk.exam)
    with desk.database.reading() as connection:
        left = {t.name for t in tables if connection.scalar(select(func.count()).select_from(t))}
    assert left == {"api_keys", "persons", "sessions", "tallies"}


def labelled_exam(site):
    desk, head = site.desk, Visitor.signed_in(site)
    entries = honest_answers()[20:80]
    desk.score(entries)
    draw_sample(desk.artifacts, desk.exam, 200, 0)
    label(desk, head.person)
    return desk, head, entries


def latest(desk):
    with desk.database.reading() as connection:
        return latest_fitting(connection, desk.exam)


def stored_errands(desk):
    with desk.database.reading() as connection:
        return connection.execute(select(errands).order_by(errands.c.id)).all()


def test_a_fitting_gives_way_and_outlives_its_workers(site):
    desk, head, _ = labelled_exam(site)
    first = begin_fitting(desk.exam, "Examiner A")
    assert desk.new_loop().errands.claim(quick=False)
    desk.loop.work()
    assert latest(desk).stage == "waiting"  # Its lease holds.
    sign_off(desk.database, stored_errands(desk)[0].worker)
    desk.loop.work(lambda: latest(desk).stage != "reading")  # This worker is told to stop.
    assert (latest(desk).stage, stored_errands(desk)[0].attempts) == ("reading", 1)

    served_during = []

    def arrive_midway():
        if (stage := latest(desk).stage) == "fitting" and len(stored_errands(desk)) == 1:
            desk.submit([entry("late")])
            response = {"response_id": "", "prompt_id": "cat", "text": SECRET}
            version = desk.exam.current_calibration()
            given = {"calibration": version, "prompt": [1, PICTURES["cat"].digest, ""]}
            with desk.exam.lock(LockMode.SHARED) as connection:
                add_errand(connection, desk.exam, ErrandKind.TRY, given | {"response": response})
        elif (
            stored_errands(desk)[1:] and stored_errands(desk)[1].output and not desk.exam.waiting()
        ):
            served_during.append(stage)
        return True

    desk.loop.work(arrive_midway)
    assert (served_during[0], latest(desk).stage) == ("fitting", "ready")

    second = begin_fitting(desk.exam, "Examiner B")
    for _ in range(MOST_ATTEMPTS):
        dying = desk.new_loop()
        assert dying.errands.claim(quick=False)
        sign_off(desk.database, dying.name)
    desk.loop.work()
    shown = head.get("/exams/1/calibrate").text
    assert "The fitting couldn't finish" in shown
    assert "Examiner A fitted this" in shown
    assert "At most 5% false flags" in shown
    assert not proposals_of(desk.exam, second)

    third = begin_fitting(desk.exam, "Examiner B")
    assert head.get("/exams/1/calibrate?choice=0").html.find(id="proposal")  # For the slider.
    desk.loop.work()
    assert proposals_of(desk.exam, third)
    assert not proposals_of(desk.exam, first)


def test_a_file_and_the_console_give_one_calibration(embedded_site, tmp_path):
    desk, _, entries = labelled_exam(embedded_site)
    other_words = desk.artifacts.read(desk.calibration_file(word_slope=9, word_intercept=1), None)
    activate(desk.exam, "me", desk.artifacts.store(other_words), {})
    begin_fitting(desk.exam, "Examiner A")
    desk.loop.work()
    with desk.database.reading() as connection:
        [stored] = connection.scalars(select(proposals.c.calibration))

    responses = [each.response for each in entries]
    rows = [(each.response_id, each.prompt_id, each.text, "yes") for each in responses]
    file = write_csv(tmp_path / "x.csv", rows, ("response_id", "prompt_id", "text", "fits"))
    (folder := tmp_path / "pictures").mkdir()
    for name, picture in ("cat", CAT), ("cup", COFFEE):
        (folder / f"{name}{picture.suffix}").write_bytes(picture.read_bytes())
    done = calibrate(
        file,
        label_column="fits",
        pictures=folder,
        out=tmp_path / "out",
        max_false_flags=0.05,
        scale="0:5:0.5",
    )
    ours, theirs = Calibration.parse(stored, ""), Calibration.load(done.calibration)
    named = {"fitted_on": True, "exam": {"name"}}
    assert ours.model_dump(mode="json", exclude=named) == theirs.model_dump(
        mode="json", exclude=named
    )


def test_a_worker_scores_a_tried_answer_and_nothing_of_it_is_kept(site):
    desk, examiner = site.desk, Visitor.signed_in(site)
    desk.score(answers(1))
    assert "No worker is running" in examiner.post("/exams/1/try", text=SECRET).text
    with site.scoring():
        assert "Its relevance is" in examiner.post("/exams/1/try", text=SECRET).text
        given = {"calibration": "", "response": {"response_id": "", "prompt_id": "", "text": ""}}
        with pytest.raises(ServiceError, match="no calibration"):
            site.context.ask(desk.exam, ErrandKind.TRY, given)
    assert stored_errands(desk) == []


def test_a_run_names_the_default_calibration_in_words(embedded_site):
    desk = embedded_site.desk
    desk.score([entry("a")])
    activate(desk.exam, "me", None, {"cat": Picture.read(CAT.with_stem("astronaut"))})
    start_run(desk.exam, 1)
    shown = Visitor.signed_in(embedded_site).get("/exams/1/runs/1")
    assert "with the default calibration." in shown.text
