"""A description's raw relevance: as a whole, sentence by sentence, and where it strays."""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from torch import Tensor

from pictomark.calibration.arrays import Floats
from pictomark.calibration.calibration import Calibration
from pictomark.relevance.model import GatedLstm
from pictomark.scoring.advisories.strays import MARGIN, Strays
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


def description_scores(
    network: GatedLstm,
    second: SecondReader | None,
    calibration: Calibration,
    batch: TextBatch,
    pairs: list[Pair],
    pictures: Tensor,
    read_once: Set[int],
) -> dict[Pair, RelevanceScores]:
    def read(
        asked: Iterable[Pair], second: SecondReader | None = None
    ) -> tuple[dict[Pair, float], Windows | None]:
        if not (distinct := list(dict.fromkeys(asked))):
            return {}, None
        windows = Windows(network, batch, distinct, pictures)
        values = windows.of_pairs(second, read_once).values
        return dict(zip(distinct, values.tolist(), strict=True)), windows

    windows = Windows(network, batch, pairs, pictures)
    values, reread = windows.of_pairs(second, read_once)
    vectors = windows.vectors().cpu().numpy() if read_once else [None] * len(pairs)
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
            vector,
        )
        for (passage, row), read_twice, vector in zip(pairs, reread.tolist(), vectors, strict=True)
    }
