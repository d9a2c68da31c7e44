"""The columns that say who answered, and when."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, islice

from pictomark.formats.exports.contents import (
    filled,
    holds_addresses,
    holds_times,
)
from pictomark.formats.grids.grid import Grid
from pictomark.formats.titles import key

ROWS_SAMPLED, SHORT = 500, 16
_ACCOUNTS = ("emailaddress", "username", "idnumber", "orgdefinedid", "studentid", "candidateid")
_NAMES = re.compile(
    "(?:full|student|learner)?name|student|learner|candidate|nom|nombre|nome|naam|имя|фио"
    "|이름|성명|氏名|名前|姓名"
)
_PART_OF_NAME = re.compile("(?:last|first|sur|family|given)name")
_ASKS_A_NAME = re.compile(r"(?:whatis)?(?:your|first|last|full)+name")


class TableSample:
    """A table's titles, and its first rows column by column."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.titles = [title.strip() for title in grid.titles]
        self.keys = list(map(key, self.titles))
        self.columns = list(zip(*(c for _, c in islice(grid.rows, ROWS_SAMPLED)), strict=True))

    @cached_property
    def times(self) -> list[int]:
        return [at for at, cells in enumerate(self.columns) if holds_times(cells)]

    def titled(self, *keys: str) -> list[int]:
        """In the order of the keys."""
        return [at for wanted in keys for at, each in enumerate(self.keys) if each == wanted]

    def is_personal(self, place: int) -> bool:
        cells, title = self.columns[place], self.keys[place]
        if _NAMES.fullmatch(title) or _ASKS_A_NAME.fullmatch(title) or title in _ACCOUNTS:
            return True
        # Answers are in English, so a few letters of another script is a name or a class.
        latin = re.search("[A-Za-z]", "".join(cells))
        return holds_addresses(cells) or (0 < max(map(len, cells)) <= SHORT and not latin)

    def learner(self, among: Sequence[int]) -> list[int]:
        """An address if there is one, or else an account, or else a name."""
        used = [at for at in among if filled(self.columns[at])]
        single = chain(
            (at for at in used if holds_addresses(self.columns[at])),
            (at for at in self.titled(*_ACCOUNTS) if at in used),
            (at for at in used if _NAMES.fullmatch(self.keys[at])),
        )
        parts = [at for at in used if _PART_OF_NAME.fullmatch(self.keys[at])]
        return list(islice(single, 1)) or parts

    def attempt(self, among: Sequence[int]) -> int | None:
        """An attempt's start is there before it ends, so it is the best sign."""
        titled = self.titled("started", "startedon", "submitted", "timestamp")
        found = chain(titled, self.times, self.titled("attempt", "attemptnumber"))
        return next((at for at in found if at in among), None)
