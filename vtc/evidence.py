"""What we add to the paper's network, so that it can leave a true sentence alone.

The paper's visual paths learn only from the training photos. These compare a word with the picture
in the encoder's own space, which carries over to drawings and to subjects that no photo showed.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, normalize, pad

from pictomark.encoders.dense import Dense, linear
from pictomark.encoders.lexicon import UNKNOWN
from pictomark.vtc.context import picked, scattered
from pictomark.vtc.known_words import MOST_RELATED, SHAPES, KnownWords
from pictomark.vtc.suggestions import top_few

JUDGE_SIZE = 96
SHARPNESS = 50  # Of the soft maximum over a picture's regions.
GUESSES = 3
CLUES = 17
LEAST_CHANCE = 1e-7
# See `inference_bias`. They were chosen on held-out pictures.
LOOK_WEIGHT, REGION_WEIGHT, FREQUENCY_WEIGHT, LEAST_LOG_SHARE, OFFSET = 0.6, 1.1, 0.25, -11.0, 3.6


class GuessSummary(NamedTuple):
    """The few log probabilities that matter among a blank's guesses."""

    kin: Tensor  # Of the written word, and then of its forms, lookalikes and synonyms.
    best_chances: Tensor
    best: Tensor


class Evidence(nn.Module):
    looks: Tensor  # (known, word size): how each word shows in a picture, as a unit vector.

    def __init__(self, known: int, word_size: int, size: int) -> None:
        super().__init__()
        self.register_buffer("looks", torch.zeros(known, word_size))
        # A blank for a colour or a thing leans on the picture more than one in a set phrase.
        self.support_weight = Dense(size, 1)
        self.from_text = Dense(3 * size, JUDGE_SIZE)
        self.from_clues = Dense(CLUES, JUDGE_SIZE)
        self.logit_alone = Dense(JUDGE_SIZE, 1)
        self.from_sentence = Dense(3 * JUDGE_SIZE + 3, JUDGE_SIZE)
        self.logit_in_sentence = Dense(JUDGE_SIZE, 1)

    def support(self, views: Tensor) -> Tensor:
        """(pictures, known): how much each picture shows of each word."""
        return linear(10 * (views[:, 0] + views.mean(dim=1)), self.looks)

    def likenesses(
        self, known: KnownWords, word_vectors: Tensor, ids: Tensor, views: Tensor, owners: Tensor
    ) -> Tensor:
        """Each word's look, and its lexicon vector, against the whole picture and its best part."""
        pairs, where = (ids * len(views) + owners).unique(return_inverse=True)
        ids, owners = pairs // len(views), pairs % len(views)
        probes = torch.stack([self.looks[known.number(ids)], normalize(word_vectors[ids])], dim=1)
        cosines = (probes @ views.index_select(0, owners).mT).float()
        best = (SHARPNESS * cosines).logsumexp(dim=-1) / SHARPNESS
        return 10 * torch.cat([cosines[..., 0], best], dim=-1)[where]

    @torch.no_grad()
    def guess_summary(self, known: KnownWords, numbers: Tensor, guesses: Tensor) -> GuessSummary:
        related = (table[numbers] for table in (known.forms, known.lookalikes, known.synonyms))
        kin = guesses.gather(1, torch.cat([numbers[:, None], *related], dim=1))
        return GuessSummary(kin, *top_few(guesses, GUESSES))

    @torch.no_grad()
    def expectations(
        self,
        known: KnownWords,
        numbers: Tensor,
        found: GuessSummary,
        support: Tensor,
        owners: Tensor,
    ) -> Tensor:
        """How well each word fits its blank, and how it compares with the best guesses there."""
        own = numbers[:, None]
        # As it is, in another form, as a misspelling, or as a synonym.
        kinds = found.kin.float().exp().split([1, len(SHAPES), MOST_RELATED, MOST_RELATED], dim=1)
        chances = torch.stack([kind.sum(dim=1) for kind in kinds], dim=1)
        shares, fits = known.log_shares[own], (chances + LEAST_CHANCE).log()
        shown = support[owners[:, None], torch.cat([found.best[:, :1], own], dim=1)]
        # Where the guesses would look just the same, the word is another way to say it.
        alike = embedding(found.best, self.looks).mul_(embedding(own, self.looks)).sum(dim=-1)
        usually = (alike * found.best_chances.softmax(dim=1)).sum(dim=1, keepdim=True)
        # Each is brought to about unit size.
        clues = [
            (fits - shares) / 4,
            fits[:, :1] / 4 + 1,
            shares / 4 + 2,
            found.best_chances[:, :1] / 2,
        ]
        return torch.cat([*clues, shown / 2, 3 * usually, 3 * alike.amax(1, keepdim=True)], dim=1)

    def weigh(
        self, distances: Tensor, text: Tensor, clues: Tensor, telling: Tensor, has_picture: Tensor
    ) -> Tensor:
        """Each telling word's log odds of being wrong. A sentence may have none, one or several."""
        counts, sentences = telling.sum(dim=1), telling.nonzero()[:, 0]
        setting = torch.stack([has_picture.float(), counts.log1p()], dim=-1)
        clues = torch.cat([clues, setting[sentences]], dim=-1)
        alone = (self.from_text(text) + self.from_clues(clues)).relu()
        first = (distances + self.logit_alone(alone).squeeze(-1)).float()
        # When two words clash, one is enough to blame. So each is then judged with the others.
        slots = torch.arange(int(counts.max()), device=text.device)
        filled = slots < counts[:, None]
        places = filled.ravel().nonzero()[:, 0]
        others, theirs = (
            filled[:, None] & (slots[:, None] != slots),
            scattered(alone, places, filled.shape),
        )
        firsts = scattered(first, places, filled.shape)[:, None]
        rivals = pad(firsts.masked_fill(~others, -torch.inf), (0, 1), value=-8.0)
        worst = picked(rivals.softmax(dim=-1)[..., :-1] @ theirs, places)
        usual = (theirs.sum(dim=1)[sentences] - alone) / (counts[sentences, None] - 1).clamp(min=1)
        rival = picked(rivals, places).logsumexp(dim=-1)
        comparison = torch.stack([first, rival, (first - rival).clamp(-4, 4)], dim=-1) / 4
        together = self.from_sentence(torch.cat([alone, worst, usual, comparison], dim=-1)).relu()
        logits: Tensor = first + self.logit_in_sentence(together).squeeze(-1)
        return logits


def inference_bias(likenesses: Tensor, known: KnownWords, numbers: Tensor) -> Tensor:
    """Log odds to add outside training, where sentences are newer than those it has learnt.

    The picture then deserves more trust, real regions show more than imagined ones, and a word
    that was seldom met is less sure to be out of place.
    """
    _, word_in_whole, look_in_part, word_in_part = likenesses.unbind(dim=-1)
    shares = known.log_shares[numbers].masked_fill(numbers == UNKNOWN, LEAST_LOG_SHARE)
    shown = LOOK_WEIGHT * look_in_part + REGION_WEIGHT * (word_in_part - word_in_whole)
    return OFFSET + FREQUENCY_WEIGHT * shares - shown
