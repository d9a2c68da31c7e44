"""An exam's calibration on SAILS and charts: its promise, its misses, its marks and its speed."""

import random
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import fields, replace
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import spearmanr

from benchmarks.sets import data_folder, print_row
from pictomark import calibrate
from pictomark.calibrating.labelled_exam import read_exam
from pictomark.calibration.agreement import agreement
from pictomark.calibration.arrays import Floats
from pictomark.calibration.assessment import Rate, assess
from pictomark.calibration.calibration import Calibration
from pictomark.calibration.decisions import Decision, logit
from pictomark.calibration.exam_fitting import fit_exam
from pictomark.calibration.exam_profile import Pairs
from pictomark.calibration.guarantee import Risk
from pictomark.calibration.labelled import Answers, LabelledExam
from pictomark.calibration.marker import MARK
from pictomark.calibration.marker_fitting import fit_marker
from pictomark.calibration.measures import missed_at
from pictomark.formats.file_options import FileOptions
from pictomark.formats.labelled import Columns, Labelled, read_labelled_exam
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_rows
from pictomark.formats.result_files import writing_csv
from pictomark.formats.table import read_table
from pictomark.scoring.results import Response, Result
from pictomark.scoring.scorer import Scorer

SPLITS, SPLIT_SIZES, DRAWS, LABELLED_EACH, MANY = 200, (400, 2_000), 5, 100, 100_000
CHART_FOLDS = 10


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
    calibration, rows = fit_exam(part, base.calibration, Risk())[0], ~seen & (answers.labels == 1)
    exam, cohort = calibration.exam, calibration.cohort
    assert exam
    assert cohort
    limits = np.array([logit(e.thresholds.off_topic_below) for e in exam.prompts if e.thresholds])
    prompts, vectors = answers.prompts[rows], answers.vectors[rows]
    numbers = cohort.numbers_of(whole.picture_digests)[prompts]
    gain = cohort.support(vectors, list(compress(answers.terms, rows)), numbers).gain
    return Rate.of(exam.log_odds(answers.scores[rows] + gain, vectors, prompts) < limits[prompts])


def calibrated_on_some(
    rows: list[Labelled], stratum: Callable[[Response], Hashable], pictures: Path, seed: int
) -> tuple[Scorer, list[Labelled]]:
    """Through the public function, on 100 answers of each stratum. Also gives the rest."""
    strata = defaultdict(list)
    for each in random.Random(seed).sample(rows, len(rows)):
        strata[stratum(each.response)].append(each)
    seen = [each for its in strata.values() for each in its[:LABELLED_EACH]]
    rest = [each for its in strata.values() for each in its[LABELLED_EACH:]]
    return Scorer.load().recalibrated(calibrated_on(seen, pictures)), rest


def calibrated_on(rows: list[Labelled], pictures: Path, false_flags: float = 0.01) -> Calibration:
    with TemporaryDirectory() as folder:
        with writing_csv(path := Path(folder, "labelled.csv")) as write:
            write(["response_id", "prompt_id", "question", "text", "fits", "mark"])
            for at, each in enumerate(rows):
                one = each.response
                write([at, one.prompt_id, one.question, one.text, each.on_topic, each.mark])
        done = calibrate(
            path,
            pictures=pictures,
            label_column="fits",
            mark_column="mark" if rows[0].mark is not None else None,
            max_false_flags=false_flags,
            out=folder,
        )
        return Calibration.load(done.calibration)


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
    pooled = agreement(theirs, ours)
    assert pooled
    order = spearman_by_question([each.response for each in learners], ours, theirs)
    return [order, pooled.qwk, pooled.difference]


def spearman_by_question(responses: list[Response], ours: Floats, theirs: Floats) -> float:
    questions = np.array([each.prompt_id + each.question for each in responses])
    pairs = [(ours[questions == each], theirs[questions == each]) for each in set(questions)]
    # Where the examiners gave one mark to all, there is no order. Where only we did, we missed it.
    orders = [spearmanr(a, b).statistic if np.ptp(a) else 0 for a, b in pairs if np.ptp(b)]
    return float(np.mean(orders))


def print_essay_marks(folder: Path) -> None:
    """Each tenth of the charts is marked by a marker that saw none of them."""
    rows = [
        Labelled(each, row.line, True, True, "", float(row.cells["mark"]), None, frozenset())
        for each, row in read_rows(folder / "responses.csv", {}, ["mark"])
    ]
    base, pictures = Scorer.load(), read_pictures(folder / "pictures", [e.response for e in rows])
    whole = read_exam("charts", base.model, None, base.calibration, rows, [], pictures).labelled
    calibration, answers = fit_exam(whole, base.calibration, Risk())[0], whole.answers
    assert calibration.exam
    real, scale = ~answers.unrelated, calibration.scale_in_force
    ours = np.zeros(len(real))
    for fold in range(CHART_FOLDS):
        unseen = real & (answers.prompts % CHART_FOLDS == fold)
        seen = replace(answers, marks=np.where(unseen, np.nan, answers.marks))
        marker = fit_marker(seen, calibration.exam, scale)[0]
        wordings = list(compress(answers.wordings, unseen))
        estimates = marker.estimates(wordings, answers.vectors[unseen], answers.prompts[unseen])
        ours[unseen] = [scale.rounded(each[MARK]) for each in estimates]
    charts, theirs, ours = answers.prompts[real], answers.marks[real], ours[real]
    within = (x - (np.bincount(charts, x) / np.bincount(charts))[charts] for x in (theirs, ours))
    print("| charts' marks | QWK | r | standardised mean difference |")
    for title, pair in (("all", (theirs, ours)), ("less each chart's mean", tuple(within))):
        found = agreement(*pair)
        assert found
        print_row(title, *found[1:])


def repeated(whole: LabelledExam, size: int) -> LabelledExam:
    rows = np.arange(size) % len(whole.answers.labels)
    columns = (getattr(whole.answers, each.name) for each in fields(Answers)[:-1])
    taken = (c[rows] if isinstance(c, np.ndarray) else [c[r] for r in rows] for c in columns)
    return replace(whole, answers=Answers(*taken))  # type: ignore[arg-type]


def main() -> None:
    data, base = data_folder(__doc__), Scorer.load()
    path, pictures = data / "sails/responses.csv", data / "sails/pictures"
    print_essay_marks(data / "charts")
    columns = Columns("fits", "mark", group="group")
    (rows, _), exam = read_labelled_exam(path, columns, FileOptions(pictures))
    readers = base.model, base.second_reader
    whole = read_exam("SAILS", *readers, base.calibration, rows, [], exam.prompts).labelled

    print("\n| labelled | false flags | splits within 1% | allowing for sampling error |")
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
