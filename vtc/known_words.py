"""The words that the network knows well, and how they are related in form, spelling and sense."""

import torch
from torch import Tensor, nn

from pictomark.encoders.lexicon import UNKNOWN

SHAPES = ("base", "-s", "-ing", "past", "participle", "-er", "-est")
MOST_RELATED = 16


class KnownWords(nn.Module):
    """Each has a number of its own. Padding and unknown keep the lexicon's, and 0 means none."""

    ids: Tensor  # (known,): its id in the lexicon.
    numbers: Tensor  # (lexicon,): a word's number, which for any other is UNKNOWN.
    telling: Tensor  # (lexicon,): whether a word could contradict a picture.
    rare: Tensor  # (lexicon,): whether a word is neither known nor common in general English.
    forms: Tensor  # (known, shapes): the word in each shape. It may have several itself.
    lookalikes: Tensor  # (known, most): the words that it could be a misspelling of.
    synonyms: Tensor  # (known, most): the words that could stand for it.
    log_shares: Tensor  # (known,): its frequency.

    def __init__(self, count: int, lexicon_size: int) -> None:
        super().__init__()
        self.register_buffer("ids", torch.zeros(count, dtype=torch.int32))
        self.register_buffer("numbers", torch.full((lexicon_size,), UNKNOWN, dtype=torch.int32))
        self.register_buffer("telling", torch.zeros(lexicon_size, dtype=torch.bool))
        self.register_buffer("rare", torch.zeros(lexicon_size, dtype=torch.bool))
        self.register_buffer("forms", torch.zeros(count, len(SHAPES), dtype=torch.int16))
        self.register_buffer("lookalikes", torch.zeros(count, MOST_RELATED, dtype=torch.int16))
        self.register_buffer("synonyms", torch.zeros(count, MOST_RELATED, dtype=torch.int16))
        self.register_buffer("log_shares", torch.zeros(count))

    def __len__(self) -> int:
        return len(self.ids)

    def number(self, ids: Tensor) -> Tensor:
        return self.numbers[ids].long()
