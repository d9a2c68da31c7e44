"""Showing results: a table on a terminal, JSON Lines in a pipe, or a file."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from pictomark.calibration.decisions import Decision
from pictomark.copies.pairs import MatchingPair
from pictomark.encoders.pictures import Picture
from pictomark.entries import Outcome
from pictomark.errors import name_a_few
from pictomark.formats.gradebook.book import ExamGradebook
from pictomark.formats.result_files import Scored, write_results
from pictomark.formats.results.misfits import WARNING, mostly_misfit
from pictomark.formats.results.text_files import write_json_lines
from pictomark.formats.results.wording import (
    TASK_NAMES,
    as_shown,
    describe_decision,
    describe_override,
    describe_pictures,
)
from pictomark.progress import stderr
from pictomark.scoring.results import Result

TABLE_ROWS = 100
DECISION_STYLES = {
    Decision.ON_TOPIC: "green",
    Decision.REVIEW: "yellow",
    Decision.OFF_TOPIC: "red",
    Decision.UNSCORABLE: "dim",
}


def show_results(
    scored: Scored,
    out: Path | None,
    *,
    always_table: bool = False,
    pictures: Mapping[str, Picture] | None = None,
    book: ExamGradebook | None = None,
    pairs: Iterable[MatchingPair] = (),
) -> None:
    decisions: Counter[str] = Counter()
    by_prompt: defaultdict[str, Counter[Decision]] = defaultdict(Counter)
    flagged = 0

    def counted() -> Iterator[Outcome]:
        nonlocal flagged
        for entry, result in scored:
            decisions[result.decision] += 1
            by_prompt[result.prompt_id][result.decision] += 1
            flagged += bool(result.suspect_words)
            yield Outcome(entry, result)

    rows, note = counted(), ""
    if out:
        left_out = write_results(rows, out, pictures, book, pairs)
        note = f" Wrote {out}. {left_out}".rstrip()
    elif always_table or sys.stdout.isatty():
        table = _table(islice(rows, TABLE_ROWS))
        if sum(1 for _ in rows):
            note = f" The table shows the first {TABLE_ROWS}; --out FILE or a pipe gives all."
        Console().print(table)
    else:
        write_json_lines(rows, sys.stdout)
        sys.stdout.flush()
    counts = ", ".join(f"{decisions[each]:,} {describe_decision(each)}" for each in Decision)
    stderr.print(f"Results: {counts}; {flagged:,} with suspect words.{note}")
    if misfits := [name for name, its in by_prompt.items() if mostly_misfit(its)]:
        stderr.print(_plain(f"Warning: {WARNING.format(name_a_few(misfits))}", "bold red"))


def _table(scored: Scored) -> Table:
    table = Table(
        Column("Response", overflow="fold", max_width=24),
        Column("Prompt", overflow="fold", max_width=14),
        Column("Decision", no_wrap=True),
        Column("Mark", justify="right", no_wrap=True),
        Column("Text and explanation", overflow="fold"),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
        collapse_padding=True,
    )
    for entry, result in scored:
        mark = "" if result.mark is None else str(result.mark)
        table.add_row(
            Text("\n").join(map(_plain, filter(None, [result.response_id, entry.candidate]))),
            _plain(result.prompt_id) + Text(f"\n{TASK_NAMES[result.task]}", "dim"),
            Text(describe_decision(result.decision), DECISION_STYLES[result.decision]),
            f"({mark})" if mark and result.decision == Decision.REVIEW else mark,
            _annotated(entry.response.text, as_shown(result)),
        )
    return table


def _annotated(text: str, result: Result) -> Text:
    shown = _plain(text)
    notes = [_plain(" ".join([*result.explanation, describe_pictures(result)]).strip(), "cyan")]
    for point in result.points_covered:
        shown.stylize("bold green", point.start, point.end)
    for word in result.suspect_words:
        shown.stylize("bold underline", word.start, word.end)
    if override := result.override:
        notes.append(_plain(describe_override(override), "magenta"))
    return Text("\n").join([shown, *notes] if text.strip() else notes)


def printable(text: str) -> str:
    """A user's text can't send the terminal commands. Offsets stay as they were."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
