"""Our speed, with the full result, beside that of SigLIP 2's text tower, with relevance alone."""

import argparse
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from benchmarks.peer import Peer, seconds
from benchmarks.sets import DATA_HELP, open_peer
from benchmarks.speed import library, services
from benchmarks.speed.workloads import ESSAY_WORDS, Workload
from pictomark.formats.responses import read_responses

PARTS = ("scorer", "stages", "agreement", "growth", "commands", "http")


def _row(name: str, ours: str, against: str, ratio: float) -> None:
    print(f"| {name} | {ours} | {against} | {ratio:.2f} |", flush=True)


def time_scorer(data: Path, learners: Workload, peer: float) -> None:
    print("\n| texts | responses | words | peer | defaults | no cohort | one reader | neither |")
    library.report_rates("SAILS, 2% off topic", learners, peer)
    library.report_rates("SAILS as written, with repeats", Workload.read(data, "SAILS"), peer)
    library.report_rates("COCO", Workload.read(data, "COCO").distinct().with_strays(), peer)
    charts = Workload(read_responses(data / "charts/responses.csv"), data / "charts/pictures")
    library.report_rates("charts", charts, peer)
    library.report_rates("rooms", Workload.read(data, "rooms").distinct(), peer)


def time_growth(learners: Workload, count: int) -> None:
    """With the first reader alone, since the second's share would change with the texts."""
    rate = partial(library.scorer_rate, second_reader=False, runs=1)
    few, many = (n / rate(learners.grown(n)) for n in (count // 10, count))
    _row("10 times the responses", f"{many:.1f} s", f"{few:.2f} s", many / few)
    texts = (learners.grown(40_000).joined(words) for words in (ESSAY_WORDS, 10 * ESSAY_WORDS))
    short, long = (100 / rate(each._replace(responses=each.responses[:100])) for each in texts)
    _row("10 times the words", f"{long:.1f} s", f"{short:.2f} s", long / short)


def time_commands(large: Workload, scorer: float) -> None:
    count = len(large.responses)
    with TemporaryDirectory() as folder:
        alone = services.score_command(large, Path(folder), "--no-cohort")
        ten, tenth, whole = (
            services.score_command(large._replace(responses=large.responses[:rows]), Path(folder))
            for rows in (10, count // 10, count)
        )
    rate, plain = count / whole.seconds, count / alone.seconds
    rates = f"{plain:,.0f}/s", f"`Scorer`, {scorer:,.0f}/s"
    _row(f"`score --no-cohort`, {count:,} rows", *rates, plain / scorer)
    _row("`score`", f"{rate:,.0f}/s", "`--no-cohort`", rate / plain)
    peaks = f"{whole.megabytes:,.0f} MB", f"a tenth of the rows, {tenth.megabytes:,.0f} MB"
    _row("its peak memory", *peaks, whole.megabytes / tenth.megabytes)
    print(f"| `score`, 10 rows | {ten.seconds:.1f} s | | |")


def time_http(learners: Workload, large: Workload, scorer: float, forward_pass: float) -> None:
    count = len(large.responses)
    for name, on_servers in ("PostgreSQL and Redis", True), ("embedded", False):
        with services.platform(learners, on_servers=on_servers) as platform:
            latency = platform.latency(learners)
            times = f"{1e3 * latency:.0f} ms", f"the peer's one pass, {1e3 * forward_pass:.0f} ms"
            _row(f"one response by HTTP, {name}", *times, latency / forward_pass)
            if on_servers:
                full = seconds(partial(platform.everything, large))
                rates = f"{count / full:,.0f}/s", f"`Scorer`, {scorer:,.0f}/s"
                _row(f"{count:,} in and out by HTTP", *rates, count / full / scorer)
                for title, rescore in (
                    ("`rescore` that learns the cohort", platform.rescore_with_a_cohort),
                    (
                        "`rescore` after a threshold change",
                        platform.rescore_after_a_threshold_change,
                    ),
                ):
                    times = f"{(again := rescore()):.1f} s", f"their first scoring, {full:.0f} s"
                    _row(title, *times, full / again)
                print(
                    f"| the worker's memory by then | {platform.worker_megabytes():,.0f} MB | | |"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=DATA_HELP)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rows", type=int, default=100_000)
    given = parser.parse_args()
    learners, encoder = Workload.read(given.data, "SAILS").distinct().with_strays(), open_peer()
    tokens = encoder.tokens([each.text for each in learners.responses])
    peer, large = Peer(encoder.files.weights("text."), encoder.device), learners.grown(given.rows)
    print(f"{encoder.device}, {torch.get_num_threads()} threads, torch {torch.__version__}")
    if "scorer" in given.only:
        time_scorer(given.data, learners, peer.rate(tokens))
    if "stages" in given.only:
        library.report_stages(learners)
        library.report_prompts(given.data)
    if "agreement" in given.only:
        library.report_agreement(
            learners._replace(responses=read_responses(given.data / "sails/responses.csv"))
        )
    print("\n| what | ours | against | ratio |")
    if "growth" in given.only:
        time_growth(learners, given.rows)
    if {"commands", "http"}.intersection(given.only):
        scorer = library.scorer_rate(large, second_reader=True, runs=1)
        if "commands" in given.only:
            time_commands(large, scorer)
        if "http" in given.only:
            time_http(learners, large, scorer, peer.latency(tokens))


main()
