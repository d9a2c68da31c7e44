"""The Python interface, whole and stage by stage."""

import gc
import math
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import torch
from torch.profiler import ProfilerActivity, profile

from benchmarks.peer import seconds
from benchmarks.speed.workloads import Workload
from benchmarks.task_sets import read_set
from pictomark.calibrating.unlabelled import learn_cohort
from pictomark.demo import PICTURES
from pictomark.encoders.dense import USES_ONEDNN, linear
from pictomark.encoders.devices import fast_dtype
from pictomark.encoders.pictures import Picture
from pictomark.encoders.text import MAX_WINDOW_WORDS, words_of
from pictomark.entries import Entry
from pictomark.formats.file_copies import FileCopies
from pictomark.scoring.advisories.screening import screen
from pictomark.scoring.results import Response
from pictomark.scoring.scorer import Scorer
from pictomark.scoring.text_batch import TextBatch
from pictomark.scoring.windows import Windows
from pictomark.settings import ScoringSettings

TIMED_PROMPTS = 7
_WARM_UP = ("Loadng isnt timd, fr us or fr the pear.", "Es gibt keinen Hund.")


def loaded_scorer(second_reader: bool, work: Workload, pictures: dict[str, Picture]) -> Scorer:
    """It knows the prompts, and has met none of the texts."""
    scorer = Scorer.load(second_reader=second_reader)
    every = dict.fromkeys((each.prompt_id, each.question) for each in work.responses)
    warm_up = [Response("", name, _WARM_UP[0], question) for name, question in every]
    warm_up.append(Response("", next(iter(pictures)), _WARM_UP[1]))
    deque(scorer.score_responses(warm_up, pictures))
    if scorer.second_reader:
        scorer.second_reader.read(_WARM_UP)
    return scorer


def scorer_rate(
    work: Workload, *, second_reader: bool, cohort: bool = False, runs: int = 3
) -> float:
    """With `cohort`, the time includes learning it and looking for copies, as `score` does."""
    pictures, times = work.pictures(), []

    def score(scorer: Scorer) -> None:
        if cohort:
            scorer = scorer.recalibrated(learn_cohort(scorer, work.responses, pictures).calibration)
        results = scorer.score_responses(work.responses, pictures)
        deque(
            FileCopies(list(map(Entry, work.responses))).advised(results) if cohort else results, 0
        )

    for _ in range(runs):
        scorer = loaded_scorer(second_reader, work, pictures)
        gc.collect()  # The last run's scorer is no part of this one.
        times.append(seconds(partial(score, scorer)))
    return len(work.responses) / median(times)


def report_rates(name: str, work: Workload, peer: float) -> None:
    """The peer must read all of a text, and takes in one window of words at a time."""
    texts = [each.text for each in work.responses]
    peer /= fmean(math.ceil(len(words_of(text)) / MAX_WINDOW_WORDS) for text in texts)
    ours = [
        scorer_rate(work, second_reader=second, cohort=cohort)
        for second, cohort in product((True, False), repeat=2)
    ]
    cells = " | ".join(f"{rate:,.0f} ({rate / peer:.1f})" for rate in ours)
    words = fmean(len(words_of(text)) for text in texts)
    print(f"| {name} | {len(texts):,} | {words:.0f} | {peer:.1f} | {cells} |", flush=True)


def report_stages(work: Workload) -> None:
    """A stage's limit is its matrix operations over this machine's rate on one large product."""
    pictures = work.pictures()
    scorer = loaded_scorer(True, work, pictures)
    model, second, texts = scorer.model, scorer.second_reader, [r.text for r in work.responses]
    batch, rows = TextBatch(texts, model.lexicon), {name: at for at, name in enumerate(pictures)}
    pairs = [(batch.passages[each.text], rows[each.prompt_id]) for each in work.responses]
    views = model.encoder.views(list(pictures.values())).to(model.device)
    least = scorer.calibration.suspicion_at(scorer.calibration.word_threshold)
    doubted = [
        t
        for t, r in zip(texts, scorer.score_responses(work.responses, pictures), strict=True)
        if r.read_twice
    ]
    assert second
    unread = iter([[f"{text} {run}" for text in doubted] for run in range(9)])
    stages: dict[str, Callable[[], object]] = {
        "sentences and words": lambda: TextBatch(texts, model.lexicon),
        "advisories": lambda: [screen(*each, model.lexicon) for each in batch.sentences.items()],
        "first reader": lambda: Windows(model.relevance, batch, pairs, views).of_pairs(),
        "suspect words": lambda: model.suspects(batch, pairs, views, least),
        f"second reader, on {len(doubted) / len(texts):.1%}": lambda: second.read(next(unread)),
    }
    print("\n| stage | microseconds a response | million operations | limit, microseconds |")
    for name, stage in stages.items():
        rate = _matrix_rate(fast_dtype(model.device) if "second" in name else torch.float32)
        taken, operations = median(seconds(stage) for _ in range(3)), _operations(stage)
        cells = (1e6 * taken, operations / 1e6, 1e6 * operations / rate)
        print(f"| {name} | " + " | ".join(f"{each / len(texts):,.0f}" for each in cells) + " |")


def report_agreement(work: Workload) -> None:
    """Only the second reader ever leaves float32."""
    pictures, quick = work.pictures(), Scorer.load()
    with patch("pictomark.scoring.second_reader.fast_dtype", lambda _: torch.float32):
        exact = list(Scorer.load().score_responses(work.responses, pictures))
    pairs = zip(exact, quick.score_responses(work.responses, pictures), strict=True)
    other = sum(ours.decision != theirs.decision for ours, theirs in pairs)
    print(f"\n{other} of {len(exact):,} decisions differ from float32's.", flush=True)


def report_prompts(data: Path) -> None:
    """All that a new prompt costs, against the picture tower on one picture."""
    stories, charts = (read_set(data / name) for name in ("stories", "charts"))
    with TemporaryDirectory() as empty:
        scorer = Scorer(ScoringSettings.resolve(home=Path(empty)))
        scorer.summary(PICTURES / "cat.jpg")
        panels = [each.parts()[0] for each in list(stories.pictures.values())[-TIMED_PROMPTS:]]
        tower = median(seconds(partial(scorer.model.encoder.views, [each])) for each in panels)
        print("\n| a new prompt | seconds | the tower on one picture | ratio |")
        for name, answers in (("three pictures", stories), ("a chart", charts)):
            asked = list(answers.questions().items())[:TIMED_PROMPTS]
            took = median(
                seconds(partial(scorer.summary, answers.pictures[n], q)) for n, q in asked
            )
            print(f"| {name} | {took:.2f} | {tower:.2f} | {took / tower:.1f} |", flush=True)


def _operations(stage: Callable[[], object]) -> int:
    with profile(activities=[ProfilerActivity.CPU], record_shapes=True) as recorded:
        stage()
    name = "mkldnn::_linear_pointwise" if USES_ONEDNN else "aten::linear"
    products = [event.input_shapes for event in recorded.events() if event.name == name]
    return sum(2 * math.prod(inputs) * weight[0] for inputs, weight, *_ in products)


@torch.no_grad()
def _matrix_rate(dtype: torch.dtype, size: int = 1_536) -> float:
    square = torch.randn(size, size, dtype=dtype)
    return 2 * size**3 / min(seconds(partial(linear, square, square)) for _ in range(9))
