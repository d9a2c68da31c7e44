"""Files of sentences with wrong words, each beside the true sentence that it was made from."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from encoders.errors import InputError
from encoders.files import replacing
from encoders.text import word_spans, words_of
from pictomark.formats.captions import require_columns
from pictomark.formats.responses import read_rows
from pictomark.formats.result_files import never_a_formula, require_replaceable
from scoring.results import Response

COLUMNS = ("response_id", "prompt_id", "text", "start", "end", "true_word", "true_text")


class WrongWord(NamedTuple):
    start: int
    end: int
    true_word: str


class Falsified(NamedTuple):
    response: Response
    true_text: str

    def wrong_words(self) -> list[WrongWord]:
        """Where the two texts differ. There are none if their words don't pair off."""
        text, true_words = self.response.text, words_of(self.true_text)
        if len(written := words_of(text)) != len(true_words):
            return []
        return [
            WrongWord(*span, true_word)
            for span, word, true_word in zip(word_spans(text), written, true_words, strict=True)
            if word != true_word
        ]


def read_wrong_words(path: Path, where: Mapping[str, str]) -> list[Falsified]:
    """The texts themselves say where the wrong words are, so no offset can go stale."""
    require_columns([path], where)
    return [
        Falsified(response, row.cells["true_text"])
        for response, row in read_rows(path, where, ["true_text"])
    ]


def write_wrong_words(rows: Iterable[Falsified], path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path} will be a CSV file. End its name in .csv.")
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as stream:
        require_replaceable(path, "true_text", "swapped words")
        writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
        writer.writerow(COLUMNS)
        for response, true_text in rows:
            cells = response.response_id, response.prompt_id, response.text, true_text
            *ids, text, true_text = (str(never_a_formula(cell)) for cell in cells)
            wrong = Falsified(Response("", "", text), true_text).wrong_words()
            places = (" ".join(map(str, column)) for column in zip(*wrong, strict=True))
            writer.writerow([*ids, text, *places, true_text])
