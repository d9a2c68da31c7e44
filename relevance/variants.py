"""The gated LSTM's settings: the paper's four variants, and the distilled one that we ship."""

from dataclasses import dataclass, replace
from enum import StrEnum

SIGLIP = "siglip2"  # The only encoder with a text tower to distil.


@dataclass(frozen=True)
class RelevanceSettings:
    hidden_size: int = 300
    frequent_words: int = 6_000  # Their vectors are trained further.
    gating: bool = False
    cross_entropy: bool = False  # Dot products under a softmax; otherwise cosines under a hinge.
    dropout: float = 0.0
    distilled: bool = False  # The text vector lies in SigLIP 2's space, and is taught by it.


class Variant(StrEnum):
    """Each of the paper's adds to the one before."""

    COSINE = "cosine"
    GATING = "gating"
    CROSS_ENTROPY = "cross-entropy"
    DROPOUT = "dropout"
    DISTILLED = "distilled"


_COSINE = RelevanceSettings()
_GATING = replace(_COSINE, gating=True)
_CROSS_ENTROPY = replace(_GATING, cross_entropy=True)
SETTINGS = {
    Variant.COSINE: _COSINE,
    Variant.GATING: _GATING,
    Variant.CROSS_ENTROPY: _CROSS_ENTROPY,
    Variant.DROPOUT: replace(_CROSS_ENTROPY, dropout=0.5),
    Variant.DISTILLED: replace(_CROSS_ENTROPY, hidden_size=384, distilled=True),
}
