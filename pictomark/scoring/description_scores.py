"""A description's raw relevance: as a whole, sentence by sentence, and where it strays."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from pictomark.calibration.arrays import Floats
from pictomark.calibration.calibration import Calibration
from pictomark.calibration.cohort import Support
from pictomark.relevance.model import GatedLstm
from pictomark.scoring.advisories.strays import MARGIN, Strays
from pictomark.scoring.cohort_support import cohort_support
from pictomark.scoring.second_reader import SecondReader
from pictomark.scoring.text_batch import TextBatch
from pictomark.scoring.windows import Pair, Windows


class RelevanceScores(NamedTuple):
    score: float
    by_sentence: list[float]  # Empty if there is only one.
    read_twice: bool
    strays: bool
    vector: Floats | None  # Only an exam's own calibration needs it.
    # The pictures that each sentence is about, counted from 0. Empty for a description.
    pictures: Sequence[tuple[int, ...]] = ()
    only_restates: bool = False  # Whether it says no more than the question does.
    gain: float = 0  # What the cohort adds to the score.
    typicality: float = 1
    vouched: bool = False  # Whether a doubt passed without the second reader, as a cohort allows.


def description_scores(
    network: GatedLstm,
    second: SecondReader | None,
    calibration: Calibration,
    batch: TextBatch,
    pairs: list[Pair],
    pictures: Tensor,
    known: Mapping[int, str],
) -> dict[Pair, RelevanceScores]:
    """`known` has the digest of each of an exam's own pictures, by its row."""

    def read(
        asked: Iterable[Pair], second: SecondReader | None = None
    ) -> tuple[dict[Pair, float], Windows | None]:
        if not (distinct := list(dict.fromkeys(asked))):
            return {}, None
        windows = Windows(network, batch, distinct, pictures)
        values = windows.of_pairs(second, known.keys()).values
        return dict(zip(distinct, values.tolist(), strict=True)), windows

    windows = Windows(network, batch, pairs, pictures)
    vectors = windows.vectors().cpu().numpy() if known else None
    support, gains = Support.none(len(pairs)), None
    if calibration.cohort and vectors is not None:
        passages, digests = [each for each, _ in pairs], [known.get(row, "") for _, row in pairs]
        support = cohort_support(calibration.cohort, batch, passages, digests, vectors)
        # An exam's own thresholds were fitted with every doubt read again.
        if not calibration.exam:
            gains = torch.from_numpy(support.gain).to(pictures.device, torch.float32)
    values, reread, vouched = windows.of_pairs(second, known.keys(), gains)
    wholes = dict(zip(pairs, values.tolist(), strict=True))
    longer = [(passage, row) for passage, row in pairs if len(passage) > 1]
    alone, singly = read(((n,), row) for passage, row in longer for n in passage)
    prose = {number for (number,) in singly.prose_windows()} if singly else set()
    failing, passing = map(calibration.score_at, calibration.straying)

    straying, parts = set(), {}
    for passage, row in longer:
        if wholes[passage, row] >= failing:
            strays = Strays(batch, passage, {n: alone[(n,), row] for n in passage}, passing)
            if strays.hold_prose(prose):
                straying.add((passage, row))
            elif part := strays.part_to_read():
                parts[passage, row] = part, row
    far_off = failing - MARGIN / calibration.slope
    # Rare words can mislead the first reader, so the second has a say here too.
    together, _ = read(parts.values(), second)
    straying.update(pair for pair, part in parts.items() if together[part] < far_off)

    return {
        (passage, row): RelevanceScores(
            wholes[passage, row],
            [alone[(n,), row] for n in passage] if len(passage) > 1 else [],
            read_twice,
            (passage, row) in straying,
            None if vectors is None else vectors[at],
            gain=gain,
            typicality=typicality,
            vouched=is_vouched,
        )
        for at, ((passage, row), read_twice, is_vouched, gain, typicality) in enumerate(
            zip(pairs, *(each.tolist() for each in (reread, vouched, *support)), strict=True)
        )
    }
