"""The settings of the paper's ablations, and of our variant. Imports no torch."""

from dataclasses import dataclass, replace
from enum import StrEnum


class Visual(StrEnum):
    NONE = "none"
    CONCATENATION = "concatenation"
    GATED_BIAS = "gated-bias"


@dataclass(frozen=True)
class VtcSettings:
    size: int = 192
    known_words: int = 6_000  # The most frequent. They have trained vectors, and can be suggested.
    convolutions: int = 2
    window: int = 3
    positions: bool = True
    lstms: int = 2  # The left fragment's, then the right's.
    reconstructs: bool = True  # If not, an LSTM that sees the word itself gives its score.
    visual: str = Visual.GATED_BIAS
    end_to_end: bool = True  # If not, the corrector is trained on the true place.
    weighs_evidence: bool = False  # Our variant, in `learners.py`.
    dropout: float = 0.1


class VtcVariant(StrEnum):
    VANILLA = "vanilla"
    ONE_WAY = "one-way"
    LONG_TERM = "long-term"
    N_GRAMS_NO_POSITIONS = "n-grams-no-positions"
    N_GRAMS = "n-grams"
    TEXT = "text"
    CONCATENATION = "concatenation"
    GATED_BIAS = "gated-bias"
    TWO_STAGE = "two-stage"
    LEARNERS = "learners"


_TEXT = VtcSettings(visual=Visual.NONE)
VTC_SETTINGS = {
    VtcVariant.VANILLA: replace(_TEXT, convolutions=0, lstms=1, reconstructs=False),
    VtcVariant.ONE_WAY: replace(_TEXT, convolutions=0, lstms=1),
    VtcVariant.LONG_TERM: replace(_TEXT, convolutions=0),
    VtcVariant.N_GRAMS_NO_POSITIONS: replace(_TEXT, lstms=0, positions=False),
    VtcVariant.N_GRAMS: replace(_TEXT, lstms=0),
    VtcVariant.TEXT: _TEXT,
    VtcVariant.CONCATENATION: VtcSettings(visual=Visual.CONCATENATION),
    VtcVariant.GATED_BIAS: VtcSettings(),
    VtcVariant.TWO_STAGE: VtcSettings(end_to_end=False),
    VtcVariant.LEARNERS: VtcSettings(weighs_evidence=True),
}


class SwapMethod(StrEnum):
    RANDOM = "random"
    NATURAL = "natural"
    FLUENT = "fluent"
