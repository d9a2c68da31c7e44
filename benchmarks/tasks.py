"""Charts, stories, comparisons, creative writing and clips, under the default settings."""

import io
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from PIL import Image, ImageOps

from benchmarks.sets import data_folder, open_peer, print_row
from benchmarks.task_sets import TaskSet, read_set, read_written, rows_of
from pictomark.calibration.decisions import Decision
from pictomark.calibration.measures import missed_at
from pictomark.encoders.devices import fast_dtype
from pictomark.encoders.pictures import Picture
from pictomark.encoders.text import MAX_WINDOW_WORDS, join_words, words_of
from pictomark.scoring.prompts import Prompt
from pictomark.scoring.relevance_scores import whole_scores
from pictomark.scoring.results import Response, Result
from pictomark.scoring.scorer import Scorer
from pictomark.scoring.text_batch import TextBatch

PANEL_HEIGHT, GUTTER, ESSAYS_EACH = 336, 12, 4


def scored(scorer: Scorer, answers: TaskSet, responses: list[Response]) -> list[Result]:
    return list(scorer.score_responses(responses, answers.pictures))


def print_decisions(name: str, results: Sequence[Result]) -> None:
    shares = [fmean(r.decision is d for r in results) for d in list(Decision)[:3]]
    print_row(f"{name} ({len(results)})", *shares, fmean(bool(r.suspect_words) for r in results))


def against_others(scorer: Scorer, answers: TaskSet, false_flags: float) -> tuple[float, float]:
    """Missed at that rate, and the share of off-topic pairs whose relevance would pass."""
    model, calibration, rows = scorer.model, scorer.calibration, answers.rows
    prompts = {
        name: model.prompts.read(Prompt(answers.pictures[name]), question, calibration)
        for name, question in answers.questions().items()
    }
    sources = _sources(answers)
    batch = TextBatch((row["text"] for row in rows), model.lexicon)
    own = [(batch.passages[row["text"]], prompts[row["prompt_id"]]) for row in rows]
    other = [
        (batch.passages[row["text"]], prompt)
        for row in rows
        for name, prompt in prompts.items()
        if sources[name] != sources[row["prompt_id"]]
    ]
    scores = whole_scores(model.relevance, scorer.second_reader, calibration, batch, own + other)
    on, off = np.split(scores, [len(own)])
    passing = calibration.score_at(calibration.review_below)
    return missed_at(on, off, false_flags), float((off >= passing).mean())


def peer_missed(answers: TaskSet, false_flags: float) -> float:
    """By the mean cosine of a text's windows with its prompt's pictures."""
    peer, rows = open_peer(), answers.rows
    reader = replace(peer, dtype=fast_dtype(peer.device))
    texts = torch.stack([reader.texts(_windows(row["text"])).mean(dim=0) for row in rows])
    pictures = [peer.views(each.parts())[:, 0].mean(dim=0) for each in answers.pictures.values()]
    cosines, sources = (texts @ torch.stack(pictures).T).numpy(), _sources(answers)
    own = np.array([[row["prompt_id"] == name for name in answers.pictures] for row in rows])
    apart = [[sources[row["prompt_id"]] != sources[n] for n in answers.pictures] for row in rows]
    return missed_at(cosines[own], cosines[np.array(apart)], false_flags)


def _windows(text: str) -> list[str]:
    words = words_of(text)
    parts = np.array_split(words, math.ceil(len(words) / MAX_WINDOW_WORDS))
    return [join_words(each.tolist()) for each in parts]


def _sources(answers: TaskSet) -> dict[str, str]:
    """Prompts from one book aren't off topic for each other."""
    return {row["prompt_id"]: row.get("book") or row["prompt_id"] for row in answers.rows}


def unrelated(answers: TaskSet, essays: Sequence[str], *, after_question: bool) -> list[Response]:
    """Every essay meets a few prompts, which take turns."""
    asked = list(answers.questions().items())
    return [
        Response("", name, f"{question} {essay}" if after_question else essay, question)
        for at, essay in enumerate(essays)
        for turn in range(ESSAYS_EACH)
        for name, question in [asked[(at * ESSAYS_EACH + turn) % len(asked)]]
    ]


def as_strips(stories: TaskSet) -> TaskSet:
    def strip(picture: Picture) -> Picture:
        panels = [ImageOps.contain(e.still(), (10_000, PANEL_HEIGHT)) for e in picture.parts()]
        size = sum(each.width + GUTTER for each in panels) + GUTTER, PANEL_HEIGHT + 2 * GUTTER
        sheet, left = Image.new("RGB", size, "white"), GUTTER
        for each in panels:
            sheet.paste(each, (left, GUTTER))
            left += each.width + GUTTER
        sheet.save(stream := io.BytesIO(), "JPEG", quality=85)
        return Picture(stream.getvalue())

    return TaskSet(stories.rows, {name: strip(each) for name, each in stories.pictures.items()})


def without_questions(answers: TaskSet) -> TaskSet:
    return TaskSet([row | {"question": ""} for row in answers.rows], answers.pictures)


def report(scorer: Scorer, name: str, answers: TaskSet, essays: Sequence[str], rate: float) -> None:
    results = scored(scorer, answers, answers.responses())
    print_decisions(name, results)
    print_row(f"  missed at {rate:.0%}; others passing", *against_others(scorer, answers, rate))
    print_row("  missed by the peer", peer_missed(answers, rate))
    for title, after in (("unrelated essays", False), ("the question, then an essay", True)):
        essays_set = unrelated(answers, essays, after_question=after)
        print_decisions(f"  {title}", scored(scorer, answers, essays_set))
    print(f"  tasks: {dict(Counter(each.task.value for each in results))}")


def report_kinds(scorer: Scorer, name: str, answers: TaskSet) -> None:
    for kind in dict.fromkeys(row["kind"] for row in answers.rows):
        print_decisions(f"{name}, {kind}", scored(scorer, answers, answers.responses(kind=kind)))


def report_written(scorer: Scorer, data: Path, essays: Sequence[str], half: int) -> None:
    for task in ("describe", "story", "compare", "creative"):
        answers = read_written(data, task).half(half)
        report_kinds(scorer, f"written {task}", answers)
        essays_set = unrelated(answers, essays, after_question=False)
        print_decisions("  unrelated essays", scored(scorer, answers, essays_set))


def main() -> None:
    data, scorer = data_folder(__doc__), Scorer.load()
    essays = [row["text"] for row in rows_of(data / "unrelated/essays.csv")]
    charts, stories = read_set(data / "charts"), read_set(data / "stories")
    print("| responses | on_topic | review | off_topic | a word flagged |")
    report(scorer, "charts", charts, essays, 0.01)
    report(scorer, "charts that no setting was chosen on", charts.half(1), essays, 0.01)
    report(scorer, "charts without their question", without_questions(charts), essays, 0.01)
    report(scorer, "stories, as panels", stories, essays, 0.05)
    report(scorer, "stories, as one strip", as_strips(stories), essays, 0.05)
    report_written(scorer, data, essays, half=1)
    report_kinds(scorer, "tasks", read_set(data / "tasks"))
    clips = read_set(data / "clips", "videos")
    print_decisions("clips", scored(scorer, clips, clips.responses()))
    essays_set = unrelated(clips, essays, after_question=False)
    print_decisions("  unrelated essays", scored(scorer, clips, essays_set))


if __name__ == "__main__":
    main()
