"""The sets of stories, comparisons, creative pieces and chart reports, as prompts and responses."""

import csv
from pathlib import Path
from typing import NamedTuple

from pictomark.encoders.pictures import Picture
from pictomark.scoring.results import Response

WRITTEN = Path(__file__).parent / "written" / "tasks.csv"


class TaskSet(NamedTuple):
    rows: list[dict[str, str]]
    pictures: dict[str, Picture]

    def responses(self, **where: str) -> list[Response]:
        return [
            Response(row["response_id"], row["prompt_id"], row["text"], row["question"])
            for row in self.rows
            if where.items() <= row.items()
        ]

    def having(self, prompts: list[str]) -> "TaskSet":
        rows = [row for row in self.rows if row["prompt_id"] in prompts]
        return TaskSet(rows, {name: self.pictures[name] for name in prompts})

    def half(self, which: int) -> "TaskSet":
        """Settings are chosen on half 0 of the prompts, and half 1 is kept for measuring."""
        return self.having(sorted(self.pictures)[which::2])

    def questions(self) -> dict[str, str]:
        return {row["prompt_id"]: row["question"] for row in self.rows}


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def read_set(folder: Path, pictures: str = "pictures") -> TaskSet:
    rows = [{"question": ""} | row for row in rows_of(folder / "responses.csv")]
    files = {path.stem: path for path in (folder / pictures).iterdir()}
    names = dict.fromkeys(row["prompt_id"] for row in rows)
    return TaskSet(rows, {name: Picture.read(files[name]) for name in names})


def read_written(data: Path, task: str) -> TaskSet:
    """Model-written, model-labelled responses to Flickr8k's `dev` photos."""
    rows, pictures = [row for row in rows_of(WRITTEN) if row["task"] == task], {}
    for row in rows:
        row["prompt_id"] = name = f"{row['pictures']} {row['question']}"
        if name not in pictures:
            files = [data / f"flickr8k/pictures/{stem}.webp" for stem in row["pictures"].split()]
            pictures[name] = Picture.of(list(map(Picture.read, files)))
    return TaskSet(rows, pictures)
