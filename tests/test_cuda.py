"""What only a GPU can show. These need no network and no other fixtures: `make gpu` runs them."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import torch

from benchmarks.made_up import made_up_answers
from benchmarks.offline import RandomFiles, demo_pictures, open_offline
from benchmarks.servers import PICTOMARK, Service, eventually
from pictomark import Response, Scorer
from pictomark.db.database import Database
from pictomark.encoders.devices import best_device
from pictomark.encoders.siglip import Siglip
from pictomark.encoders.siglip_towers import TextTower
from pictomark.encoders.vector_cache import VectorCache
from pictomark.entries import Entry
from pictomark.exams.outcomes import outcomes
from pictomark.exams.submission import store_submission
from pictomark.settings import QueueSettings
from pictomark.workers.loop import WorkerLoop
from tests.support import nearly

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
CPU = torch.device("cpu")
OFFLINE = """
import sys
if "--multiprocessing-fork" in sys.argv:
    import benchmarks.offline, pictomark.scoring.model
    pictomark.scoring.model.open_encoder = benchmarks.offline.open_offline
"""


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("PICTOMARK_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PICTOMARK_HOME", str(tmp_path))
    monkeypatch.setenv("PICTOMARK_SECOND_READER", "false")
    monkeypatch.setattr("pictomark.scoring.model.open_encoder", open_offline)


def answers(count):
    short = made_up_answers(count)
    essays = [" ".join(each.text for each in short[start : start + 9]) for start in range(40)]
    return short + [Response(f"essay {n}", "cat", text) for n, text in enumerate(essays)]


def scored(scorer, responses):
    return [each.to_dict() for each in scorer.score_responses(responses, demo_pictures())]


def test_full_results_agree_with_the_cpus_and_ignore_their_batch(monkeypatch):
    responses, on_gpu = answers(3_000), Scorer.load()
    monkeypatch.setattr("pictomark.scoring.scorer.best_device", lambda: CPU)
    together = scored(on_gpu, responses)
    assert on_gpu.model.device.type == "cuda"
    assert together == nearly(scored(Scorer.load(), responses), 1e-4)
    assert together[::100] == nearly([scored(on_gpu, [each])[0] for each in responses[::100]], 1e-4)


def test_the_text_tower_agrees_with_the_cpus():
    tokens = torch.randint(4_096, (8, 64), generator=torch.Generator().manual_seed(0))
    exact = TextTower(RandomFiles().weights, CPU, torch.float32).encode(tokens)
    quick = TextTower(RandomFiles().weights, best_device(), torch.bfloat16).encode(tokens)
    assert (exact * quick.cpu()).sum(dim=1).min() > 0.999


def test_the_picture_tower_agrees_with_the_cpus(monkeypatch, tmp_path):
    from timm.models.vision_transformer import vit_base_patch16_siglip_224

    weights = vit_base_patch16_siglip_224(num_classes=0).state_dict()
    named = {f"visual.trunk.{name}": each for name, each in weights.items()}
    monkeypatch.setattr(RandomFiles, "published", lambda _: named)
    on_cpu, on_gpu = (
        Siglip(RandomFiles(), VectorCache(tmp_path / device.type), device, torch.float32)
        for device in (CPU, best_device())
    )
    pictures = list(demo_pictures().values())
    torch.testing.assert_close(on_gpu.views(pictures), on_cpu.views(pictures))


def test_really_running_out_of_memory_halves_the_batch_and_loses_nothing():
    settings, responses = QueueSettings(batch_size=8_000), made_up_answers(8_000)
    with Database(settings) as database:
        loop = WorkerLoop(database, settings)
        entries = list(map(Entry, responses))
        exam = store_submission(loop.artifacts, "default", "x", entries, demo_pictures()).exam
        expected = scored(Scorer.load(), responses)
        torch.cuda.empty_cache()
        allowed = torch.cuda.memory_reserved() + 500e6
        torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
        try:
            loop.work()
        finally:
            torch.cuda.set_per_process_memory_fraction(1.0)
        assert loop.batches.size < 8_000
        assert [result.to_dict() for _, result in outcomes(exam)] == nearly(expected, 1e-4)


def test_a_worker_starts_one_process_for_each_gpu_and_scores_on_it(monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(OFFLINE)
    paths = tmp_path, Path(__file__).parents[1], os.environ.get("PYTHONPATH", "")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, paths)))
    monkeypatch.delenv("PICTOMARK_SECOND_READER")
    settings, gpus = QueueSettings(), torch.cuda.device_count()
    worker = Service([*PICTOMARK, "worker"], "Worker ready", tmp_path / "worker.log")
    try:
        worker.wait_until_ready(gpus)
        with Database(settings) as database:
            artifacts, entries = (
                WorkerLoop(database, settings).artifacts,
                list(map(Entry, answers(3_000))),
            )
            exam = store_submission(artifacts, "default", "x", entries, demo_pictures()).exam
            eventually(lambda: not exam.waiting())
            assert sum(result.read_twice for _, result in outcomes(exam))
        status = json.loads(subprocess.check_output([*PICTOMARK, "status", "--json"]))
    finally:
        worker.kill()
    devices = {each["device"] for each in status["workers"]}
    assert (len(devices), status["failed"]) == (gpus, 0)
    assert all(device.startswith("cuda:") for device in devices)
