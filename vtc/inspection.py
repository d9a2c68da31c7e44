"""Running the detector over many sentences, and the corrector on the words that it suspects."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from encoders.batching import length_sorted_batches, padded
from encoders.devices import token_budget
from encoders.lexicon import PADDING
from vtc.model import Reading, Seen, VtcNetwork, plain_wording
from vtc.suggestions import suggest

MOST_TOKENS = 16_384  # Each word brings a row of chances for every known word.


class Suspect(NamedTuple):
    place: int
    suspicion: float  # Uncalibrated log odds. Minus infinity for a word that is never suspected.
    rare: bool
    suggestions: list[str]


class Inspection(NamedTuple):
    """A sentence and the pictures, by row, that it was written for."""

    words: Sequence[str]
    pictures: Iterable[int]


@torch.no_grad()
def find_suspects(
    model: VtcNetwork,
    inspections: Sequence[Inspection],
    views: Tensor,
    least: float,
    least_corrected: float,
) -> dict[tuple[int, int], list[Suspect]]:
    """The words under at least that much suspicion, in order, by (inspection, picture).

    Only those at `least_corrected` or above get suggestions.
    """
    device, lexicon, answers = views.device, model.lexicon, model.answer_vectors()
    suspects: dict[tuple[int, int], list[Suspect]] = {}
    sentences = [lexicon.ids(plain_wording(each.words)) for each in inspections]
    for numbers, ids in length_sorted_batches(sentences, min(token_budget(device), MOST_TOKENS)):
        reading = model.read(ids.to(device))
        # A respelt word is only our guess.
        listed = padded([[word in lexicon.index for word in inspections[n].words] for n in numbers])
        eligible = listed.to(device).bool() & model.known.telling[reading.ids]
        pairs = [
            (row, picture)
            for row, number in enumerate(numbers)
            for picture in inspections[number].pictures
        ]
        for start in range(0, len(pairs), len(numbers)):
            chunk = torch.tensor(pairs[start : start + len(numbers)], device=device)
            rows, (present, owners) = chunk[:, 0], chunk[:, 1].unique(return_inverse=True)
            paired, seen = reading.rows(rows), model.see(views[present]).rows(owners)
            suspicion = model.detect(paired, seen, answers).logits
            if not model.evidence:
                suspicion = suspicion.log_softmax(dim=1)  # The paper only ranks a sentence's words.
            suspicion = suspicion.masked_fill(~eligible[rows], -torch.inf)
            flagged = (suspicion >= least) & (paired.ids != PADDING)
            pair, place = flagged.nonzero().T
            corrected = flagged & eligible[rows] & (suspicion >= least_corrected)
            better = iter(_suggestions(model, paired, seen, answers, corrected))
            rare = model.known.rare[paired.ids[flagged]]
            columns = chunk[pair], place, suspicion[flagged], rare, corrected[flagged]
            for (row, picture), *found, has_better in zip(
                *(column.tolist() for column in columns), strict=True
            ):
                suspect = Suspect._make([*found, next(better) if has_better else []])
                suspects.setdefault((numbers[row], picture), []).append(suspect)
    return suspects


def _suggestions(
    model: VtcNetwork, reading: Reading, seen: Seen, answers: Tensor, chosen: Tensor
) -> list[list[str]]:
    known, rows = model.known, chosen.nonzero()[:, 0]
    chances = model.correct(model.questions(reading.rebuilt[chosen]), seen, rows, answers)
    sentences = known.number(reading.ids)
    ids = known.ids[suggest(known, chances, sentences[chosen], sentences[rows])]
    return [[model.lexicon.words[each] for each in row if each] for row in ids.tolist()]
