"""Knowing a column by what it holds, since titles change with the language."""

import re
from collections.abc import Callable, Iterable
from statistics import median

WORDS_IN_A_SENTENCE = 4
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")
_SCORE = re.compile(r"(?:-?\d+(?:[.,]\d+)?|--?) ?/ ?\d+(?:[.,]\d+)?")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?%?")
_DATE = re.compile(r"\d{1,4} ?[-/.年년] ?\d{1,2} ?[-/.月월] ?\d{1,4}")
_YEAR = re.compile(r"(?<!\d)2[05]\d\d(?!\d)")
CLOCK = re.compile(r"(?<![\d.])\d{1,2}(?::|時 ?|时|시 ?|h|\.(?=\d\d(?:\.\d\d)?$))(\d\d)(?!\d)")


def filled(cells: Iterable[str]) -> list[str]:
    return [cell for cell in map(str.strip, cells) if cell not in ("", "-", "'-")]


def _mostly(is_one: Callable[[str], object], cells: Iterable[str]) -> bool:
    values = filled(cells)
    return 2 * sum(len(cell) < 100 and bool(is_one(cell)) for cell in values) > len(values)


def holds_addresses(cells: Iterable[str]) -> bool:
    return _mostly(_ADDRESS.fullmatch, cells)


def holds_scores(cells: Iterable[str]) -> bool:
    return _mostly(_SCORE.fullmatch, cells)


def holds_numbers(cells: Iterable[str]) -> bool:
    return _mostly(_NUMBER.fullmatch, cells)


def holds_times(cells: Iterable[str]) -> bool:
    return _mostly(_is_time, cells)


def holds_sentences(cells: Iterable[str]) -> bool:
    values = filled(cells)
    return typical_words(values) >= WORDS_IN_A_SENTENCE and not holds_times(values)


def typical_words(cells: Iterable[str]) -> float:
    return median([len(cell.split()) for cell in filled(cells)] or [0])


def _is_time(cell: str) -> bool:
    if len(re.findall(r"[^\W\d]+", cell)) > 6:
        return False
    clock = CLOCK.search(cell)
    return bool(_DATE.match(cell) or (clock and (_YEAR.search(cell) or cell[:3].count(":"))))
