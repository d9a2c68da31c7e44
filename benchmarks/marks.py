"""Whether default marks follow what a response covers. A tie counts as a failure."""

import csv
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.sets import data_folder
from pictomark import Scorer
from pictomark.calibration.arrays import Floats
from pictomark.encoders.text import split_sentences
from pictomark.formats.picture_folder import read_pictures
from pictomark.scoring.results import Response

Marks = Callable[[str, list[Response]], Floats]  # For responses to the pictures of the named set.
PADDING = "This is a very nice picture. I can see many interesting things in it."
FLAWLESS = ("core", "answer", "grammar", "interpretable", "verifiable")


def figures(data: Path, marks: Marks) -> Iterator[tuple[str, float]]:
    def read(name: str) -> list[dict[str, str]]:
        with (data / name / "responses.csv").open(encoding="utf-8", newline="") as lines:
            return list(csv.DictReader(lines))

    def marked(name: str, rows: list[dict[str, str]], texts: list[str] | None = None) -> Floats:
        responses = [
            Response(row["response_id"], row["prompt_id"], row["text"], row.get("question", ""))
            for row in rows
        ]
        if texts:
            responses = [replace(r, text=text) for r, text in zip(responses, texts, strict=True)]
        return marks(name, responses)

    rooms = read("rooms")
    firsts, rests = map(list, zip(*(_first_and_rest(row["text"]) for row in rooms), strict=True))
    whole, first = marked("rooms", rooms), marked("rooms", rooms, firsts)
    yield "rooms: the whole above its first sentence, %", _percent(whole > first)
    rng = random.Random(0)
    mixed = [f"{text} {rng.choice(rests[:at] + rests[at + 1 :])}" for at, text in enumerate(firsts)]
    yield (
        "rooms: the whole above it and another room's four, %",
        _percent(whole > marked("rooms", rooms, mixed)),
    )
    padded = marked("rooms", rooms, [f"{text} {text} {text} {PADDING}" for text in firsts])
    yield "rooms: a sentence gains from being repeated and padded, %", _percent(padded > first)

    charts = read("charts")
    words = [row["text"].split() for row in charts]
    quarters = marked("charts", charts, [" ".join(each[: len(each) // 4]) for each in words])
    yield (
        "charts: the whole above its first quarter, %",
        _percent(marked("charts", charts) > quarters),
    )

    stories = read("stories")
    parts = [marked("stories", stories, [row[f"part_{n}"] for row in stories]) for n in (1, 2, 3)]
    yield (
        "stories: the whole above one part, %",
        _percent(marked("stories", stories) > np.array(parts)),
    )

    flawless = [row for row in read("sails") if all(row[label] == "1" for label in FLAWLESS)]
    yield "SAILS: mean mark of flawless answers", float(marked("sails", flawless).mean())
    gamed = [row for row in read("tasks") if row["kind"] == "gamed"]
    yield "tasks: best mark of a gamed answer", float(marked("tasks", gamed).max())


def _first_and_rest(text: str) -> tuple[str, str]:
    end = split_sentences(text)[0].end
    return text[:end], text[end:].strip()


def _percent(holds: np.typing.NDArray[np.bool_]) -> float:
    return 100 * float(holds.mean())


def main() -> None:
    data, scorer = data_folder(__doc__), Scorer.load()

    def marks(name: str, responses: list[Response]) -> Floats:
        pictures = read_pictures(data / name / "pictures", responses)
        return np.array([each.mark or 0 for each in scorer.score_responses(responses, pictures)])

    for name, figure in figures(data, marks):
        print(f"| {name} | {figure:.2f} |", flush=True)


if __name__ == "__main__":
    main()
