"""How well a model finds and corrects wrong words, with its pictures and from the text alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pictomark.errors import InputError, ModelError
from pictomark.evaluate.answer_sets import AnswerSet
from pictomark.formats.wrong_words import Falsified
from pictomark.scoring.model import Model
from pictomark.scoring.suspect_words import Finding

FALSE_FLAGS = 0.05


class WordMeasures(NamedTuple):
    """Shares of the wrong words. With k in a text, its k most suspect words are taken."""

    found: float
    fixed: float
    caught_at_5: float


@dataclass(frozen=True)
class WordEvaluation:
    model: str
    texts: int
    left_out: int  # They differ from their true text by more than words swapped one for one.
    with_picture: WordMeasures
    text_only: WordMeasures


def evaluate_words(model: Model, rows: Sequence[Falsified], pictures: Path) -> WordEvaluation:
    if model.vtc is None:
        raise ModelError("This model flags no words. Run `pictomark train vtc` for it.")
    usable = [each for each in rows if each.wrong_words()]
    if not usable:
        raise InputError("No text differs from its true_text by words swapped one for one.")
    wrong = AnswerSet(model, [each.response for each in usable], pictures)
    true = AnswerSet(model, [replace(one, text=text) for one, text in usable], pictures)
    sighted, blind = (
        _measures(usable, wrong.findings(blind), true.findings(blind)) for blind in (False, True)
    )
    return WordEvaluation(model.version, len(usable), len(rows) - len(usable), sighted, blind)


def _measures(
    rows: list[Falsified], in_wrong: list[list[Finding]], in_true: list[list[Finding]]
) -> WordMeasures:
    worst = [max(word.suspicion for word in words) for words in in_true]
    threshold = np.quantile(worst, 1 - FALSE_FLAGS, method="higher")
    outcomes = []
    for row, words in zip(rows, in_wrong, strict=True):
        wrong_words = row.wrong_words()
        ranked = sorted(words, key=lambda word: -word.suspicion)
        chosen = {word.start: word for word in ranked[: len(wrong_words)]}
        for start, _, true_word in wrong_words:
            word = chosen.get(start)
            fixed = word is not None and word.suggestions[:1] == [true_word]
            outcomes.append((word is not None, fixed, bool(word and word.suspicion > threshold)))
    return WordMeasures(*np.mean(outcomes, axis=0).tolist())
