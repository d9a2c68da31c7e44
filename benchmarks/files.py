"""Time the writing of each kind of result file, and the reading of it as responses."""

import random
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from pictomark.calibration.decisions import Decision
from pictomark.demo import PICTURES
from pictomark.entries import Entry, Outcome
from pictomark.formats.exam_file import read_exam_file
from pictomark.formats.file_options import FileOptions
from pictomark.formats.result_files import write_results
from pictomark.scoring.results import Response, Result, SentenceScore, Versions

RESPONSES, WORDS = 100_000, 20
VOCABULARY = ("a", "the", "cat", "dog", "is", "looking", "at", "camera", "with", "green", "eyes")


def outcomes() -> Iterator[Outcome]:
    rng = random.Random(0)
    versions = Versions(*["0123456789ab"] * 4)
    for number in range(RESPONSES):
        text = " ".join(rng.choices(VOCABULARY, k=WORDS))
        entry = Entry(Response(f"r{number}", "cat", text), f"c{number // 4}", {"class": "1A"})
        sentences = [SentenceScore(0, len(text), rng.random())]
        decided = Decision.ON_TOPIC, rng.random(), 4
        result = Result(f"r{number}", "cat", *decided, sentences, [], [], False, versions)
        yield Outcome(entry, result)


def main() -> None:
    print("| format | write, s | read, s |\n|---|---|---|")
    with TemporaryDirectory() as folder:
        for suffix in ("jsonl", "csv", "xlsx", "zip", "html"):
            path, started = Path(folder, f"results.{suffix}"), time.process_time()
            write_results(outcomes(), path)
            written, read = time.process_time(), ""
            if suffix not in ("html", "jsonl"):
                read_exam_file(path, FileOptions(PICTURES))
                read = f"{time.process_time() - written:.1f}"
            print(f"| `.{suffix}` | {written - started:.1f} | {read} |")


if __name__ == "__main__":
    main()
