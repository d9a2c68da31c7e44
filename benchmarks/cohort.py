"""What 30 answers a picture teach, with off-topic answers from outside the exam."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.calibrating import calibrated_on, spearman_by_question
from benchmarks.sets import data_folder, print_row
from pictomark.calibrating.from_file import FEWEST_UNLABELLED
from pictomark.calibrating.unlabelled import learn_cohort
from pictomark.calibration.calibration import Calibration
from pictomark.calibration.cohort_fitting import FEWEST_ANSWERS
from pictomark.calibration.decisions import Decision
from pictomark.calibration.measures import missed_at
from pictomark.formats.labelled import Labelled
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_rows
from pictomark.scoring.results import Response, Result
from pictomark.scoring.scorer import Scorer

COHORT, SPLITS = 30, 4
Teach = Callable[[list[Labelled]], Calibration]


def answers_in(folder: Path) -> list[Labelled]:
    sails = folder.name == "sails"
    where, columns = ({"group": "learner"}, ["mark", "fits"]) if sails else ({}, ["mark"])
    return [
        Labelled(
            each, 0, cells.get("fits") != "0", True, "", float(cells["mark"]), None, frozenset()
        )
        for each, (_, cells) in read_rows(folder / "responses.csv", where, columns)
    ]


def exams(
    rows: list[Labelled], seed: int, ample: bool
) -> Iterator[tuple[list[Labelled], list[Labelled], list[Response]]]:
    """For each half of the pictures: its cohort, the answers to judge, and the other half's.

    With `ample` answers, those judged are new, and one of each picture's cohort is off topic.
    """
    rng, by_prompt = random.Random(seed), defaultdict(list)
    for each in rng.sample(rows, len(rows)):
        by_prompt[each.response.prompt_id].append(each)
    names = rng.sample(sorted(by_prompt), len(by_prompt))
    for inside, outside in ((names[::2], names[1::2]), (names[1::2], names[::2])):
        strangers = [each for name in outside for each in by_prompt[name] if each.on_topic]
        cohort, judged, moved = [], [], []
        for name in inside:
            own = by_prompt[name]
            asked = own[0].response
            here = [replace(e.response, prompt_id=name, question=asked.question) for e in strangers]
            stray = replace(own[0], response=rng.choice(here), on_topic=False)
            cohort += [*own[: COHORT - 1], stray] if ample else own
            judged += own[COHORT - 1 :] if ample else own
            moved += here
        yield cohort, judged, sorted(moved, key=lambda each: each.text)  # So each is read once.


def figures(scorer: Scorer, folder: Path, teach: Teach, seed: int) -> list[float]:
    rows = answers_in(folder)
    pictures = read_pictures(folder / "pictures", [each.response for each in rows])
    marked: list[Labelled] = []
    own: list[Result] = []
    other: list[Result] = []
    for cohort, judged, moved in exams(rows, seed, ample=folder.name == "sails"):
        taught = scorer.recalibrated(teach(cohort))
        marked += judged
        own += taught.score_responses([each.response for each in judged], pictures)
        other += taught.score_responses(moved, pictures)
    honest = [result for result, row in zip(own, marked, strict=True) if row.on_topic]
    relevances = (np.array([each.relevance or 0 for each in its]) for its in (honest, other))
    ours, theirs = (np.array([each.mark or 0 for each in its]) for its in (own, marked))
    return [
        missed_at(next(relevances), next(relevances), 0.01),
        _share(other, Decision.ON_TOPIC),
        _share(honest, Decision.OFF_TOPIC),
        _share(honest, Decision.REVIEW),
        fmean(each.read_twice for each in honest),
        spearman_by_question([each.response for each in marked], ours, theirs),
    ]


def ways(scorer: Scorer, folder: Path) -> dict[str, Teach]:
    pictures = read_pictures(folder / "pictures", [each.response for each in answers_in(folder)])

    def unlabelled(fewest: int, rows: list[Labelled]) -> Calibration:
        responses = [each.response for each in rows]
        return learn_cohort(scorer, responses, pictures, fewest=fewest).calibration

    def labelled(rows: list[Labelled]) -> Calibration:
        unmarked = [replace(each, mark=None) for each in rows]
        return calibrated_on(unmarked, folder / "pictures", false_flags=0.02)

    return {
        "default": lambda _: scorer.calibration,
        "`score`": partial(unlabelled, FEWEST_ANSWERS),
        "`calibrate`, no labels": partial(unlabelled, FEWEST_UNLABELLED),
        "labelled": labelled,
    }


def _share(results: list[Result], decision: Decision) -> float:
    return sum(each.decision is decision for each in results) / len(results)


def main() -> None:
    data, scorer = data_folder(__doc__), Scorer.load()
    print("| set | missed at 1% | passing | off_topic | review | read twice | Spearman |")
    for name, splits in (("sails", SPLITS), ("charts", 1)):
        for way, teach in ways(scorer, data / name).items():
            found = [figures(scorer, data / name, teach, seed) for seed in range(splits)]
            print_row(f"{name}, {way}", *np.mean(found, axis=0))


if __name__ == "__main__":
    main()
