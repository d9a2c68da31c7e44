"""Make the task tables, and print the weights that pictomark/scoring/task_scores.py holds."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.sets import data_folder
from benchmarks.task_sets import TaskSet, read_set, read_written, rows_of
from pictomark.calibration.curves import fit_curve
from pictomark.relevance.distilled import DistilledLstm
from pictomark.scoring.prompt_features import PromptFeatures
from pictomark.scoring.prompts import Prompt, Task
from pictomark.scoring.scorer import Scorer
from pictomark.scoring.task_scores import TaskScorer
from pictomark.scoring.tasks import tables
from pictomark.scoring.tasks.scenes import Scenes
from pictomark.scoring.text_batch import TextBatch
from pictomark.train.task_tables import make_task_tables

FOLDS, EVERY_NTH_ESSAY, PENALTY, CHART_PENALTY = 4, 8, 0.005, 0.001
# How much each kind of off-topic response counts, against 1 for the honest ones.
SHARES = {"other": 0.5, "unrelated": 0.2, "padded": 0.1, "off": 0.2}
# A second reading raises scores, and books differ. These widen a story's range of doubt until, on
# held-out books, under 1% of honest stories are off topic and 3% of the others are on topic.
STORY_SCALE, STORY_SHIFT = 0.65, 0.32
Signals = dict[str, list[tuple[float, ...]]]


def tables_from(scorer: Scorer, data: Path, stories: TaskSet) -> tables.TaskTables:
    drawings = [part for each in stories.pictures.values() for part in each.parts()]
    captions = [r["text"] for r in rows_of(data / "flickr8k/captions.csv") if r["split"] == "train"]
    return make_task_tables(scorer.model, drawings, [r["text"] for r in stories.rows], captions)


def prompts_of(scorer: Scorer, answers: TaskSet) -> dict[str, PromptFeatures]:
    read, calibration = scorer.model.prompts.read, scorer.calibration
    return {
        name: read(Prompt(answers.pictures[name]), question, calibration)
        for name, question in answers.questions().items()
    }


def add_signals(
    found: Signals,
    scorer: Scorer,
    answers: TaskSet,
    prompts: dict[str, PromptFeatures],
    essays: list[str],
) -> None:
    """Of each kind of response with each prompt."""
    sources = {r["prompt_id"]: r.get("book") or r["prompt_id"] for r in answers.rows}
    trials = [("unrelated", essay, name) for essay in essays for name in prompts]
    for at, row in enumerate(answers.rows):
        own, text, kind = row["prompt_id"], row["text"], row.get("kind", "")
        if kind in ("off", "gamed"):
            trials.append(("off", text, own))
        elif kind != "partial":
            opening = text.partition(". ")[0]
            trials += [
                ("honest", text, own),
                ("padded", f"{opening}. {essays[at % len(essays)]}", own),
            ]
            if row.get("task") == Task.COMPARE:  # Real ones are longer, and the rest is opinion.
                opinions = [
                    r["text"] for r in answers.rows if (r["prompt_id"], r["kind"]) == (own, "off")
                ]
                trials.append(("honest", f"{text} {opinions[0]}", own))
            trials += [("other", text, name) for name in prompts if sources[name] != sources[own]]
    batch = TextBatch((text for _, text, _ in trials), scorer.model.lexicon)
    pairs = [(batch.passages[text], prompts[name]) for _, text, name in trials]
    scores = TaskScorer(scorer.model.relevance, batch).scores(pairs)
    for (kind, _, _), pair in zip(trials, pairs, strict=True):
        if pair in scores:
            found[kind].append(scores[pair].signals)


def all_signals(scorer: Scorer, data: Path) -> dict[Task, Signals]:
    essays = [row["text"] for row in rows_of(data / "unrelated/essays.csv")[::EVERY_NTH_ESSAY]]
    found: dict[Task, Signals] = defaultdict(lambda: defaultdict(list))
    charts = read_set(data / "charts").half(0)
    add_signals(found[Task.CHART], scorer, charts, prompts_of(scorer, charts), essays)
    for task in (Task.STORY, Task.COMPARE):
        written = read_written(data, task).half(0)
        add_signals(found[task], scorer, written, prompts_of(scorer, written), essays)
    # Each book meets tables that were made without it.
    stories, network = read_set(data / "stories_train"), scorer.model.relevance
    assert isinstance(network, DistilledLstm)
    books = sorted({row["book"] for row in stories.rows})
    for fold in range(FOLDS):
        names = [r["prompt_id"] for r in stories.rows if r["book"] in books[fold::FOLDS]]
        rest = stories.having([name for name in stories.pictures if name not in names])
        unseen, its_tables = stories.having(names), tables_from(scorer, data, rest)
        prompts = {
            name: replace(each, pictures=replace(seen, scenes=scenes))
            for name, each in prompts_of(scorer, unseen).items()
            for seen in [each.pictures]
            for scenes in [Scenes(seen.views, its_tables, network.baseline)]
        }
        add_signals(found[Task.STORY], scorer, unseen, prompts, essays)
    return found


def main() -> None:
    data, scorer = data_folder(__doc__), Scorer.load()
    tables_from(scorer, data, read_set(data / "stories_train")).save(tables.FOLDER)
    for task, found in all_signals(scorer, data).items():
        # A padded report is caught by its advisory, which leaves the weights free for the rest.
        is_chart, penalty = task is Task.CHART, CHART_PENALTY if task is Task.CHART else PENALTY
        kinds = [kind for kind in SHARES if found[kind] and not (is_chart and kind == "padded")]
        honest, *off = (np.array(found[kind]) for kind in ("honest", *kinds))
        shares = [1, *(SHARES[kind] for kind in kinds)]
        weights, intercept = fit_curve(
            [honest], off, shares, (penalty * honest.var(axis=0)).tolist()
        )
        if task is Task.STORY:
            weights, intercept = STORY_SCALE * weights, STORY_SCALE * (intercept - STORY_SHIFT)
        print(f"Task.{task.name}: {tuple(np.round([*weights, intercept], 2).tolist())},")


if __name__ == "__main__":
    main()
