"""An exam's labelled answers once the networks have read them. Fitting needs nothing else."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pictomark.calibration.arrays import Flags, Floats, Integers
from pictomark.calibration.cohort import Terms
from pictomark.calibration.exam_profile import Pairs
from pictomark.calibration.marker import MARK, Wording


@dataclass(frozen=True)
class Answers:
    """A row for each scorable answer. NaN stands for a cell that the examiners left empty."""

    prompts: Integers
    scores: Floats
    vectors: Floats
    advised: Flags
    spared: Flags  # Whether it gets review in place of off_topic.
    wordings: Sequence[Wording]
    terms: Sequence[Terms]
    affirmed: Sequence[Set[int]]  # The words that it says are so, by their ids in the lexicon.
    worst: Floats  # The raw suspicion of its most suspect word.

    labels: Floats  # 1 for on topic, and 0 for off.
    random: Flags  # Whether it is part of the random sample, from which alone rates are estimated.
    unrelated: Flags  # Whether it is one of ours, about something else, and labelled off topic.
    disputed: Flags  # Whether as many of its duplicates were labelled off topic as on.
    truthful: Flags  # Whether it has no word that was marked wrong.
    groups: Sequence[str]
    marks: Floats
    second_marks: Floats
    other_marks: Mapping[str, Floats] = field(default_factory=dict)  # By the column's name.

    @property
    def mark_columns(self) -> dict[str, Floats]:
        return {MARK: self.marks, **self.other_marks}

    @property
    def sampled(self) -> Flags:
        return self.random & np.isfinite(self.labels)


class ModelAnswers(NamedTuple):
    prompts: Integers
    vectors: Floats


class MarkedWords(NamedTuple):
    """Every word of the answers in the random sample, where examiners marked the wrong ones."""

    answers: Integers
    suspicions: Floats
    wrong: Flags


@dataclass(frozen=True)
class LabelledExam:
    name: str
    prompt_names: Sequence[str]
    picture_digests: Sequence[str]
    picture_vectors: Floats  # In the text vectors' space, or zeros for a model that has none.
    answers: Answers
    made: Pairs  # On-topic answers, each set against others of the exam's pictures.
    model_answers: ModelAnswers
    words: MarkedWords
    read_twice: bool = False  # Whether the second reader was there for the doubtful answers.
