"""Batches, leases and what breaks them, on both databases."""

import logging
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from benchmarks.servers import eventually
from pictomark.encoders.pictures import Picture
from pictomark.errors import ModelError, ServiceError
from pictomark.exams.activation import activate
from pictomark.exams.erasure import belonging_to, erase_responses
from pictomark.exams.outcomes import outcomes
from pictomark.exams.rescoring.runs import start_run
from pictomark.scoring.model import Model
from pictomark.scoring.scorer import Scorer
from pictomark.settings import SHIPPED_MODEL
from pictomark.workers import jobs, leases
from pictomark.workers.batches import BrokenWorkerError
from pictomark.workers.loop import WorkerLoop
from pictomark.workers.status import read_status
from tests.queueing import ON_TOPIC, PICTURES, answers, entry, one_of_each
from tests.support import CAT, nearly


def names(claim):
    return [job.response.response_id for job in claim.jobs]


@pytest.fixture
def sabotage(monkeypatch, caplog):
    """Have a function look at each batch before the real scorer does."""
    caplog.set_level(logging.INFO, "pictomark.events")
    real = Scorer._scored

    def install(look):
        def scored(self, responses, pictures, least_kept):
            look([response.text for response in responses], pictures)
            return real(self, responses, pictures, least_kept)

        monkeypatch.setattr(Scorer, "_scored", scored)

    return install


def test_a_batch_is_bounded_by_count_and_by_characters(desk):
    desk.submit([*answers(3), entry("long", "cat " * 100), entry("last")])
    batches = [names(desk.queue().claim(2, characters=200)) for _ in range(4)]
    assert batches == [["r0", "r1"], ["r2"], ["long"], ["last"]]


def test_a_small_batch_waits_for_company_and_a_full_one_doesnt(desk, monkeypatch):
    waits = []

    def sleep(seconds):
        waits.append(seconds)
        desk.submit(answers(5))

    desk.submit(answers(1))
    monkeypatch.setattr(jobs.time, "sleep", sleep)
    queue = desk.queue(batch_wait_seconds=600)
    assert [names(queue.claim(2)) for _ in range(2)] == [["r0", "r1"], ["r2", "r3"]]
    assert [bool(wait) for wait in waits] == [True, False]


def test_a_late_worker_cant_store_results(desk):
    desk.submit(answers(3))
    lapsed = desk.queue(lease_seconds=-1).claim(10)
    desk.loop.work()
    assert desk.finish(lapsed) == 0
    assert list(desk.records()) == ["r0", "r1", "r2"]
    assert read_status(desk.database).totals["lapsed"] == 1


def test_a_renewed_lease_holds(desk):
    desk.submit(answers(1))
    claim = desk.queue(lease_seconds=-1).claim(10)
    with desk.database.transaction() as connection:
        leases.renew(connection, claim.lease, 60)
    leases.sweep_lapsed(desk.database)
    assert desk.queue().claim(10) is None
    assert (desk.finish(claim), desk.finish(claim)) == (1, 0)


def test_each_exam_is_scored_with_its_own_pictures_and_calibration(desk):
    desk.submit(one_of_each())
    desk.submit(one_of_each(), "default")
    desk.submit(one_of_each(), "cups", {"cat": PICTURES["cup"]})
    desk.activate(off_topic_below=0.5)
    desk.loop.work()
    assert list(desk.decisions().values()) == ["on_topic", "off_topic", "off_topic"]
    assert list(desk.decisions("default").values()) == ["on_topic", "review", "off_topic"]
    assert desk.decisions("cups")["on"] == "off_topic"


def test_a_model_reaches_a_worker_through_the_database(desk, tmp_path):
    folder = shutil.copytree(
        SHIPPED_MODEL, tmp_path / "own", ignore=shutil.ignore_patterns("vtc.*")
    )
    with pytest.raises(ModelError, match="made for model"):
        desk.artifacts.read(None, folder)
    version = Model(desk.settings.model_copy(update={"model": folder}), torch.device("cpu")).version
    calibration = desk.calibration_file(model=version)
    with pytest.raises(ModelError, match="--model"):
        desk.artifacts.read(calibration, None)
    desk.score(one_of_each())
    activate(desk.exam, "me", desk.artifacts.store(desk.artifacts.read(calibration, folder)), {})
    shutil.rmtree(folder)
    shutil.rmtree(desk.settings.cache_folder / "models", ignore_errors=True)
    desk.loop = WorkerLoop(desk.database, desk.settings.model_copy(update={"second_reader": False}))
    assert desk.rescore().report.rescored == 3
    record = desk.records()["doubt"]
    assert (record["versions"]["model"], record["suspect_words"]) == (version, [])


def test_a_response_that_breaks_scoring_is_set_aside_and_can_be_retried(desk, sabotage, caplog):
    def fragile(texts, _):
        if any("has 2 toys" in text for text in texts):
            raise RuntimeError("has 2 toys")

    sabotage(fragile)
    desk.score(answers(4))
    desk.score(answers(4))
    assert list(desk.records()) == ["r0", "r1", "r3"]
    with pytest.raises(ServiceError, match=r"'r2' \(RuntimeError in fragile"):
        desk.exam.require_no_failures()
    status = read_status(desk.database)
    assert (status.failed, status.backlog, status.failures[0].response_id) == (1, 0, "r2")
    assert caplog.text.count("Set aside") == 1
    assert "toys" not in caplog.text + repr(status)
    sabotage(lambda *_: None)
    assert desk.exam.retry() == 1
    desk.loop.work()
    assert list(desk.records()) == ["r0", "r1", "r2", "r3"]


def test_a_response_that_kills_its_workers_is_found_in_a_few_crashes(desk):
    desk.submit(answers(200))
    crashes = 0
    while claim := desk.queue(lease_seconds=-1).claim(2_048):
        if "r77" in names(claim):
            crashes += 1
            leases.sweep_lapsed(desk.database)
        else:
            desk.finish(claim)
    assert (crashes, len(desk.records())) == (6, 199)
    with pytest.raises(ServiceError, match=r"'r77' \(its worker crashed"):
        desk.exam.require_no_failures()


def test_running_out_of_memory_halves_the_batch(desk, sabotage):
    tried = []

    def small_gpu(texts, _):
        tried.append(len(texts))
        if len(texts) > 5:
            raise torch.OutOfMemoryError

    sabotage(small_gpu)
    desk.loop = desk.new_loop(batch_size=16)
    desk.score(answers(24))
    assert tried == [16, 8, 4, 4, 8, 4, 4, 4, 4]
    assert len(desk.records()) == 24


def test_a_picture_that_breaks_scoring_costs_only_its_own_responses(desk, sabotage):
    def blind_to_cups(_, pictures):
        if any(each.picture == PICTURES["cup"] for each in pictures.values()):
            raise ValueError

    sabotage(blind_to_cups)
    desk.score([*answers(3), *(entry(f"cup{n}", prompt="cup") for n in range(30))])
    assert (len(desk.records()), read_status(desk.database).failed) == (3, 30)


def test_an_exam_that_a_worker_cant_score_blames_nothing_and_holds_up_no_other(desk, sabotage):
    def lacks_a_file(_, pictures):
        if "new" in pictures:
            raise ModelError("The encoder is missing.")

    sabotage(lacks_a_file)
    desk.submit([entry("r", prompt="new")], pictures={"new": Picture(CAT.read_bytes())})
    desk.score(answers(1), "next")
    assert (desk.loop.problem, len(desk.records("next"))) == ("The encoder is missing.", 1)
    sabotage(lambda *_: None)
    desk.new_loop().work()
    assert list(desk.records()) == ["r"]
    eventually(lambda: desk.loop.work() or not desk.loop.problem)


def test_a_broken_device_sets_nothing_aside(desk, sabotage):
    def broken(*_):
        raise RuntimeError("CUDA error")

    sabotage(broken)
    with pytest.raises(BrokenWorkerError):
        desk.score(answers(4))
    assert desk.exam.waiting() == 4


def test_workers_revisions_runs_and_erasures_at_once_leave_one_right_result_each(desk):
    desk.score(answers(60))
    deadline = time.monotonic() + 120
    with ThreadPoolExecutor(5) as pool:

        def revise():
            for round_ in range(6):
                revised = [entry(f"r{n}", f"{ON_TOPIC} {round_}") for n in range(59, 0, -2)]
                desk.submit(revised, revise=True)

        def recalibrate():
            for round_ in range(6):
                desk.activate(off_topic_below=0.1 + round_ / 100)
                start_run(desk.exam, 1)

        def erase():
            for n in range(0, 20, 2):
                which = belonging_to(candidate=None, response_id=f"r{n}")
                erase_responses(desk.database, [desk.exam], which)

        def work():
            loop = desk.new_loop(batch_size=7)
            while not all(each.done() for each in changes) and time.monotonic() < deadline:
                loop.work()
                time.sleep(0.005)

        changes = [pool.submit(each) for each in (revise, recalibrate, erase)]
        for each in [*changes, pool.submit(work), pool.submit(work)]:
            each.result()
    desk.rescore()
    desk.rescore()
    stored = list(outcomes(desk.exam))
    fresh = desk.scorer.recalibrated(desk.artifacts.calibration(desk.exam.current_calibration()))
    expected = fresh.score_responses([each.entry.response for each in stored], PICTURES)
    records = [each.result.to_dict() for each in stored]
    assert [each.pop("revision", 1) for each in records].count(7) == 30
    assert records == nearly([each.to_dict() for each in expected])
    assert len(stored) == 50
