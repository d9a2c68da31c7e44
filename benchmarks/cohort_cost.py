"""What learning from the cohort and looking for copies cost `score`, in time and in memory."""

import resource
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.sets import data_folder
from benchmarks.speed.services import score_command
from benchmarks.speed.workloads import Workload

SENTENCES, PARAGRAPH_WORDS = 50_000, 45


def cost(work: Workload, *options: str) -> tuple[float, float]:
    """CPU seconds, which a busy machine disturbs less than the clock's, and peak megabytes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with TemporaryDirectory() as folder:
        megabytes = score_command(work, Path(folder), *options).megabytes
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, megabytes


def main() -> None:
    learners = Workload.read(data_folder(__doc__), "SAILS").distinct().with_strays()
    sentences = learners.grown(SENTENCES)
    cost(learners, "--no-cohort")  # So that the pictures are in the cache.
    print("| texts | responses | CPU seconds | --no-cohort | share of its rate | MB | its MB |")
    for name, work in ("sentences", sentences), ("paragraphs", sentences.joined(PARAGRAPH_WORDS)):
        (seconds, memory), (alone, its_memory) = cost(work), cost(work, "--no-cohort")
        times = f"{seconds:.1f} | {alone:.1f} | {alone / seconds:.2f}"
        row = f"{name} | {len(work.responses):,} | {times} | {memory:,.0f} | {its_memory:,.0f}"
        print(f"| {row} |", flush=True)


if __name__ == "__main__":
    main()
