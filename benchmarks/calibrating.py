"""An exam's calibration on SAILS: its promise, its misses, its marks, and the time to refit it."""

import random
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import spearmanr

from benchmarks.sets import data_folder, print_row
from pictomark import calibrate
from pictomark.calibrating.labelled_exam import read_exam
from pictomark.calibration.agreement import agreement
from pictomark.calibration.assessment import Rate, assess
from pictomark.calibration.decisions import Decision, logit
from pictomark.calibration.exam_fitting import fit_exam
from pictomark.calibration.exam_profile import Pairs
from pictomark.calibration.guarantee import Risk
from pictomark.calibration.labelled import Answers, LabelledExam
from pictomark.calibration.measures import missed_at
from pictomark.formats.labelled import Columns, Labelled, read_labelled
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.result_files import writing_csv
from pictomark.formats.table import read_table
from pictomark.scoring.results import Response, Result
from pictomark.scoring.scorer import Scorer

SPLITS, SPLIT_SIZES, DRAWS, LABELLED_EACH, MANY = 200, (400, 2_000), 5, 100, 100_000


def promise_kept(whole: LabelledExam, base: Scorer, size: int, seed: int) -> Rate:
    """The false flags among the answers that a calibration on `size` of them didn't see."""
    answers = whole.answers
    seen = answers.unrelated.copy()
    seen[np.random.default_rng(seed).permutation(np.flatnonzero(~seen))[:size]] = True
    labels, marks = np.where(seen, answers.labels, np.nan), np.full(len(seen), np.nan)
    part = replace(
        whole,
        answers=replace(answers, labels=labels, marks=marks),
        made=Pairs._make(each[seen[whole.made.texts]] for each in whole.made),
    )
    exam, rows = fit_exam(part, base.calibration, Risk())[0].exam, ~seen & (answers.labels == 1)
    assert exam
    limits = np.array([logit(e.thresholds.off_topic_below) for e in exam.prompts if e.thresholds])
    prompts = answers.prompts[rows]
    return Rate.of(
        exam.log_odds(answers.scores[rows], answers.vectors[rows], prompts) < limits[prompts]
    )


def calibrated_on_some(
    rows: list[Labelled], stratum: Callable[[Response], Hashable], pictures: Path, seed: int
) -> tuple[Scorer, list[Labelled]]:
    """Through the public function, on 100 answers of each stratum. Also gives the rest."""
    strata = defaultdict(list)
    for each in random.Random(seed).sample(rows, len(rows)):
        strata[stratum(each.response)].append(each)
    with TemporaryDirectory() as folder:
        with writing_csv(path := Path(folder, "labelled.csv")) as write:
            write(["response_id", "prompt_id", "question", "text", "fits", "mark"])
            for each in (each for its in strata.values() for each in its[:LABELLED_EACH]):
                one = each.response
                write([each.line, one.prompt_id, one.question, one.text, each.on_topic, each.mark])
        done = calibrate(
            path, pictures=pictures, label_column="fits", mark_column="mark", out=folder
        )
        rest = [each for its in strata.values() for each in its[LABELLED_EACH:]]
        return Scorer.load(calibration=done.calibration), rest


def scored(scorer: Scorer, responses: list[Response], pictures: Path) -> list[Result]:
    return list(scorer.score_responses(responses, read_pictures(pictures, responses)))


def flags_and_misses(
    rows: list[Labelled], unrelated: list[str], pictures: Path, seed: int
) -> list[float]:
    scorer, rest = calibrated_on_some(rows, lambda each: each.prompt_id, pictures, seed)
    prompts = sorted({each.response.prompt_id for each in rows})
    learners, natives = (
        [each.response for each in rest if each.on_topic and each.group == group]
        for group in ("learner", "native")
    )
    moved = [replace(e, prompt_id=p) for e in learners for p in prompts if p != e.prompt_id]
    essays = [Response("", prompt, text) for prompt in prompts[seed::DRAWS] for text in unrelated]
    results = [scored(scorer, each, pictures) for each in (learners, natives, moved, essays)]
    own, _, other, _ = (np.array([each.relevance or 0 for each in its]) for its in results)
    decisions = [np.array([each.decision for each in its]) for its in results]
    return [
        missed_at(own, other, 0.01),
        *(np.mean(each == Decision.OFF_TOPIC) for each in decisions[:2]),
        np.mean(decisions[0] == Decision.REVIEW),
        *(np.mean(each == Decision.ON_TOPIC) for each in decisions[2:]),
    ]


def mark_agreement(rows: list[Labelled], pictures: Path, seed: int) -> list[float]:
    scorer, rest = calibrated_on_some(rows, lambda e: (e.prompt_id, e.question), pictures, seed)
    learners = [each for each in rest if each.group == "learner"]
    results = scored(scorer, [each.response for each in learners], pictures)
    ours = np.array([each.mark or 0 for each in results])
    theirs = np.array([each.mark for each in learners])
    questions = np.array([each.response.prompt_id + each.response.question for each in learners])
    pairs = [(ours[questions == each], theirs[questions == each]) for each in set(questions)]
    # Where the examiners gave one mark to all, there is no order. Where only we did, we missed it.
    orders = [spearmanr(a, b).statistic if np.ptp(a) else 0 for a, b in pairs if np.ptp(b)]
    pooled = agreement(theirs, ours)
    assert pooled
    return [np.mean(orders), pooled.qwk, pooled.difference]


def repeated(whole: LabelledExam, size: int) -> LabelledExam:
    rows = np.arange(size) % len(whole.answers.labels)
    columns = (getattr(whole.answers, each.name) for each in fields(Answers))
    taken = (c[rows] if isinstance(c, np.ndarray) else [c[r] for r in rows] for c in columns)
    return replace(whole, answers=Answers(*taken))  # type: ignore[arg-type]


def main() -> None:
    data, base = data_folder(__doc__), Scorer.load()
    path, pictures = data / "sails/responses.csv", data / "sails/pictures"
    rows = read_labelled(path, Columns("fits", "mark", group="group")).rows
    by_prompt = read_pictures(pictures, [each.response for each in rows])
    whole = read_exam("SAILS", base.model, base.calibration, rows, [], by_prompt).labelled

    print("| labelled | false flags | splits within 1% | allowing for sampling error |")
    for size in SPLIT_SIZES:
        rates = [promise_kept(whole, base, size, seed) for seed in range(SPLITS)]
        kept = [(r.share, r.share <= 0.01, r.interval[0] <= 0.01) for r in rates]
        print_row(str(size), *np.mean(kept, axis=0))

    unrelated = [
        row.cells["text"] for row in read_table(data / "unrelated/sentences.csv", ["text"])
    ]
    print("\n| draw | missed at 1% | flags: learners | natives | review | pass: made | essays |")
    draws = [flags_and_misses(rows, unrelated, pictures, seed) for seed in range(DRAWS)]
    for title, summed in (("mean", np.mean), ("least", np.min), ("most", np.max)):
        print_row(title, *summed(draws, axis=0))

    print("\n| scale | Spearman by question | pooled QWK | standardised mean difference |")
    whole_marks = [replace(each, mark=round(5 * (each.mark or 0))) for each in rows]
    for title, marked in (("0 to 5", whole_marks), ("SAILS's own", rows)):
        print_row(title, *np.mean([mark_agreement(marked, pictures, s) for s in range(DRAWS)], 0))

    many, started = repeated(whole, MANY), time.perf_counter()
    assess(many, *fit_exam(many, base.calibration, Risk()))
    print(f"\nFitting and assessing {MANY:,} scored answers: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main()
