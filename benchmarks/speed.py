"""Responses per second: ours (relevance and words) beside SigLIP 2 (relevance only)."""

import os
import platform
import random
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import torch

from benchmarks.exam_day import write_responses
from benchmarks.servers import PICTOMARK
from benchmarks.sets import ON_TOPIC, data_folder, open_peer
from encoders.siglip import Siglip
from encoders.text import split_sentences, words_of
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_responses
from scoring.results import Response
from scoring.scorer import Scorer
from scoring.settings import ScoringSettings

RUNS = 3


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def without_repeats(responses: list[Response]) -> list[Response]:
    """No sentence appears twice, even in another letter case, so that we gain nothing from it."""
    seen: set[tuple[str, ...]] = set()
    kept = []
    for response in responses:
        sentences = {sentence.words for sentence in split_sentences(response.text)}
        if sentences and not sentences & seen:
            seen |= sentences
            kept.append(response)
    return kept


def our_rate(responses: list[Response], folder: Path, *, second_reader: bool) -> float:
    """Each run has a new scorer, so that only the pictures' vectors are cached."""
    pictures = read_pictures(folder, responses)
    runs = []
    for _ in range(RUNS):
        scorer = Scorer.load(second_reader=second_reader)
        if scorer.second_reader:
            scorer.second_reader.read(["loading isn't timed, for us or for the peer"])
        runs.append(seconds(partial(list, scorer.score_responses(responses, pictures))))
    return len(responses) / median(runs)


def peer_rate(peer: Siglip, responses: list[Response]) -> float:
    """At its best batch size. Its cost doesn't depend on the text, so a sample serves."""
    sizes = (256, 1024) if peer.device.type == "cuda" else (8, 16, 32, 64)
    texts = [each.text for each in random.Random(0).choices(responses, k=2 * max(sizes))]
    peer.encode_texts(texts[: sizes[0]])

    def encode(size: int) -> None:
        for start in range(0, len(texts), size):
            peer.encode_texts(texts[start : start + size])

    return len(texts) / min(seconds(partial(encode, size)) for size in sizes)


def time_commands(responses: list[Response], pictures: Path) -> tuple[float, float]:
    """Seconds for `score`, and for `submit --wait` and `results` with a worker already running."""
    with TemporaryDirectory() as folder:
        home, file = Path(folder), f"{folder}/responses.csv"
        (home / "cache").symlink_to(ScoringSettings.resolve().cache_folder)
        write_responses(Path(file), responses)
        env = os.environ | {"PICTOMARK_HOME": folder, "PICTOMARK_DATABASE_URL": ""}

        def run(*arguments: str) -> float:
            command = [*PICTOMARK, *arguments]
            return seconds(
                lambda: subprocess.run(command, env=env, check=True, capture_output=True)
            )

        direct = run("score", file, "--pictures", str(pictures))
        with subprocess.Popen(
            [*PICTOMARK, "worker"], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as worker:
            assert worker.stderr is not None
            try:
                next(line for line in worker.stderr if b"Worker ready" in line)
                queued = run("submit", file, "--pictures", str(pictures), "--exam", "x", "--wait")
                return direct, queued + run("results", "--exam", "x")
            finally:
                worker.terminate()


def main() -> None:
    data, peer = data_folder(__doc__), replace(open_peer(), dtype=torch.bfloat16)
    device = torch.cuda.get_device_name() if peer.device.type == "cuda" else platform.machine()
    print(f"{device}, {torch.get_num_threads()} threads, torch {torch.__version__}\n")
    print("| distinct texts | responses | words each | peer | both | ratio | first alone | ratio |")
    for name, (file, where) in ON_TOPIC.items():
        responses = without_repeats(read_responses(data / file, where))
        folder, theirs = (data / file).parent / "pictures", peer_rate(peer, responses)
        ours = [our_rate(responses, folder, second_reader=second) for second in (True, False)]
        words = fmean(len(words_of(response.text)) for response in responses)
        cells = " | ".join(f"{rate:,.0f} | {rate / theirs:.0f}" for rate in ours)
        print(f"| {name} | {len(responses):,} | {words:.1f} | {theirs:.0f} | {cells} |", flush=True)

    sails = read_responses(data / "sails/responses.csv")
    print("\n| file | `score`, seconds | `submit --wait` and `results`, seconds |")
    for responses in (sails[:10], sails):
        direct, queued = time_commands(responses, data / "sails/pictures")
        print(f"| {len(responses):,} answers | {direct:.1f} | {queued:.1f} |", flush=True)


if __name__ == "__main__":
    main()
