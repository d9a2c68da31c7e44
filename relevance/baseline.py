"""What a text would score with any picture. Taking it off leaves the evidence for this one.

A cosine alone favours vague texts, which resemble every picture a little.
"""

import torch
from torch import Tensor, nn

from pictomark.encoders.dense import Dense

TEMPERATURE = 0.01  # SigLIP 2's own: one nat of evidence is about this much cosine.
RIVALS = 1_024
RIVAL_WEIGHT = 0.5
STYLES = 11
STYLE_WEIGHT = 0.3
PROSE_PENALTY = 0.03


def soft_maximum(cosines: Tensor) -> Tensor:
    return TEMPERATURE * (cosines / TEMPERATURE).logsumexp(dim=-1)


class Baseline(nn.Module):
    styles: Tensor
    style_shifts: Tensor
    short_answer: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.rivals = Dense(size, RIVALS)  # They stand for photos in general.
        self.prose = Dense(size, 1)
        self.register_buffer("styles", torch.zeros(STYLES, size))
        self.register_buffer("style_shifts", torch.zeros(STYLES, size))
        self.register_buffer("short_answer", torch.zeros(size))

    def of_texts(self, texts: Tensor) -> Tensor:
        return RIVAL_WEIGHT * soft_maximum(self.rivals(texts)) + PROSE_PENALTY * self.is_prose(
            texts
        )

    def is_prose(self, texts: Tensor) -> Tensor:
        """The probability that a text describes no scene at all."""
        return torch.sigmoid(self.prose(texts).squeeze(-1))

    def of_style(self, texts: Tensor, picture: Tensor) -> Tensor:
        """What each text gains from any drawing in this picture's style, over the usual answer."""
        shift = (self.styles @ picture / TEMPERATURE).softmax(0) @ self.style_shifts
        return STYLE_WEIGHT * (texts @ shift - self.short_answer @ shift)
