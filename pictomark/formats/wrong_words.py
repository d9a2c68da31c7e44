"""Files of sentences with wrong words, each beside the true sentence that it was made from."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from pictomark.encoders.text import word_spans, words_of
from pictomark.formats.captions import require_columns
from pictomark.formats.responses import read_rows
from pictomark.formats.result_files import require_replaceable, writing_csv
from pictomark.formats.results.text_files import never_a_formula
from pictomark.scoring.results import Response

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
    with writing_csv(path) as write:
        require_replaceable(path, "true_text", "swapped words")
        write(COLUMNS)
        for response, original in rows:
            # The spans count in the text as it will stand in the file.
            text, true_text = (str(never_a_formula(each)) for each in (response.text, original))
            wrong = Falsified(Response("", "", text), true_text).wrong_words()
            places = (" ".join(map(str, column)) for column in zip(*wrong, strict=True))
            write([response.response_id, response.prompt_id, text, *places, true_text])
