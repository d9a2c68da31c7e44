"""What learning from the cohort and looking for copies cost `score`.

The first reader works alone. That is the worst case, since the second would slow both sides.
"""

import time
from collections import deque

from benchmarks.sets import data_folder
from benchmarks.speed.workloads import Workload
from pictomark.cli.file_scoring import FileScoring
from pictomark.entries import Entry
from pictomark.scoring.prompts import Prompt
from pictomark.settings import ScoringSettings

SENTENCES, PARAGRAPH_WORDS = 30_000, 45


def cpu_seconds(work: Workload, *, cohort: bool) -> float:
    """A busy machine disturbs them less than the clock's."""
    prompts = {name: Prompt(picture) for name, picture in work.pictures().items()}
    settings = ScoringSettings.resolve(second_reader=False)
    scoring = FileScoring(settings, list(map(Entry, work.responses)), prompts, cohort=cohort)
    started = time.process_time()
    deque((each.result.to_json() for each in scoring.outcomes()), maxlen=0)
    return time.process_time() - started


def main() -> None:
    learners = Workload.read(data_folder(__doc__), "SAILS").distinct().with_strays()
    sentences = learners.grown(SENTENCES)
    cpu_seconds(learners, cohort=True)  # So that everything is imported, and the pictures cached.
    print("| texts | responses | CPU seconds | with --no-cohort | share of its rate |")
    for name, work in ("sentences", sentences), ("paragraphs", sentences.joined(PARAGRAPH_WORDS)):
        seconds, alone = (cpu_seconds(work, cohort=cohort) for cohort in (True, False))
        times = f"{seconds:.1f} | {alone:.1f} | {alone / seconds:.2f}"
        print(f"| {name} | {len(work.responses):,} | {times} |", flush=True)


if __name__ == "__main__":
    main()
