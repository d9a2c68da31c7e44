"""The VTC paper's measures. It is told how many words of each sentence are wrong."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pictomark.encoders.batching import length_sorted_batches
from pictomark.encoders.lexicon import UNKNOWN
from pictomark.encoders.text import words_of
from pictomark.formats.wrong_words import Falsified
from pictomark.vtc.model import VtcNetwork
from pictomark.vtc.wording import plain_wording

TOKENS_AT_ONCE = 1_024


class PaperMeasures(NamedTuple):
    """Word-based counts each wrong word; sentence-based needs all of a sentence's right."""

    detected_words: float
    detected_sentences: float
    corrected_words: float
    corrected_sentences: float
    words_map: float
    sentences_map: float


class Outcome(NamedTuple):
    """For one sentence. All but the last have an entry for each wrong word."""

    detected: list[bool]
    corrected: list[bool]
    word_precisions: list[float]
    sentence_precision: float


def outcome_of(suspicion: Tensor, corrections: Tensor, truth: dict[int, int]) -> Outcome:
    """From the log chances of each place, and of each known word there. `truth` is by place."""
    chosen, joint = suspicion.topk(len(truth)).indices.tolist(), suspicion[:, None] + corrections
    detected = [place in chosen for place in truth]
    corrected = [
        place in chosen and word != UNKNOWN and int(corrections[place].argmax()) == word
        for place, word in truth.items()
    ]
    # Each right answer's rank among all N x |β| pairs. A word that can't be suggested has none.
    ranks = np.sort(
        [
            np.inf if word == UNKNOWN else int((joint >= joint[place, word]).sum())
            for place, word in truth.items()
        ]
    )
    ahead = np.arange(len(ranks))  # Other right answers don't count against a word's own rank.
    word_precisions = (1 / (ranks - ahead).clip(min=1)).tolist()
    return Outcome(detected, corrected, word_precisions, float(((ahead + 1) / ranks).mean()))


@torch.no_grad()
def measure(model: VtcNetwork, rows: Sequence[Falsified], views: Tensor) -> PaperMeasures:
    """`views` has each row's picture."""
    lexicon, answers, outcomes = model.lexicon, model.answer_vectors(), []
    written = [words_of(each.response.text) for each in rows]
    sentences = [lexicon.ids(plain_wording(words)) for words in written]
    for numbers, ids in length_sorted_batches(sentences, TOKENS_AT_ONCE):
        encoded, pictures = model.encode_sentences(ids), model.encode_pictures(views[numbers])
        suspicion = model.detect(encoded, pictures, answers).log_softmax(dim=1)
        owners = torch.arange(len(ids)).repeat_interleave(ids.shape[1])
        questions = model.questions(encoded.rebuilt).flatten(0, 1)
        corrections = model.correct(questions, pictures, owners, answers).unflatten(0, ids.shape)
        for at, number in enumerate(numbers):
            true_words = words_of(rows[number].true_text)
            true_numbers = model.known.numbers[lexicon.ids(true_words)].tolist()
            truth = {
                place: true_numbers[place]
                for place, word in enumerate(written[number])
                if word != true_words[place]
            }
            outcomes.append(outcome_of(suspicion[at], corrections[at], truth))
    detected, corrected, word_precisions, sentence_precisions = zip(*outcomes, strict=True)
    columns = (
        *(part for each in (detected, corrected) for part in (np.hstack(each), [*map(all, each)])),
        np.hstack(word_precisions),
        sentence_precisions,
    )
    return PaperMeasures(*(float(np.mean(column)) for column in columns))
