"""Plain tables for the terminal."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from pictomark.cli.output import printable


def print_table(
    titles: Sequence[str], rows: Sequence[Sequence[object]], if_empty: str = ""
) -> None:
    """A cell that is a list has a line for each item."""
    if not rows:
        print(if_empty)
        return
    numeric = [any(isinstance(cell, int) for cell in cells) for cells in zip(*rows, strict=True)]
    columns = [
        Column(title, justify="right" if counts else "left", overflow="fold")
        for title, counts in zip(titles, numeric, strict=True)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*(Text(_shown(cell)) for cell in row))
    Console().print(table)


def _shown(cell: object) -> str:
    if isinstance(cell, list):
        return "\n".join(map(_shown, cell))
    return f"{cell:,}" if isinstance(cell, int) else printable(str(cell or ""))
