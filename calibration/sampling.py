"""Which answers examiners should label: a random sample, and the doubtful ones."""

import math
import random
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple, Self

from pictomark.calibration.decisions import Thresholds, logit
from pictomark.encoders.text import words_of

USUAL_RANDOM, USUAL_DOUBTFUL = 400, 100


class Candidate(NamedTuple):
    prompt: str
    wording: Hashable  # Answers that share it would teach the same.
    sureness: float  # How far it lies from the off_topic threshold. Infinite if unscorable.

    @classmethod
    def of(cls, prompt: str, text: str, relevance: float | None, thresholds: Thresholds) -> Self:
        """Without a relevance, it can only be drawn at random."""
        odds = math.inf if relevance is None else logit(relevance)
        return cls(prompt, tuple(words_of(text)), abs(odds - logit(thresholds.off_topic_below)))


def choose(
    candidates: Sequence[Candidate], sampled: int, doubtful: int, seed: int
) -> list[tuple[int, bool]]:
    """Each chosen answer's place and whether it was drawn at random, in an order that hides which.

    The sample is drawn first and from all, or it would be tidier than the exam.
    """
    rng = random.Random(seed)
    sample = rng.sample(range(len(candidates)), min(sampled, len(candidates)))
    seen = {candidates[place][:2] for place in sample}
    turns: Counter[str] = Counter()
    ranked = []
    for place in sorted(range(len(candidates)), key=lambda place: candidates[place].sureness):
        prompt, wording, sureness = candidates[place]
        if (prompt, wording) not in seen and sureness < math.inf:
            seen.add((prompt, wording))
            turns[prompt] += 1
            ranked.append((turns[prompt], sureness, place))  # The prompts take turns.
    chosen = [(place, True) for place in sample]
    chosen += [(place, False) for *_, place in sorted(ranked)[:doubtful]]
    return rng.sample(chosen, len(chosen))
