"""What we add to the paper's network, so that it can leave a true sentence alone.

The paper's visual paths learn only from the training photos. These compare a word with the picture
in the encoder's own space, which carries over to drawings and to subjects that no photo showed.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from encoders.lexicon import UNKNOWN
from vtc.known_words import KnownWords

JUDGE_SIZE = 96
SHARPNESS = 50  # Of the soft maximum over a picture's regions.
GUESSES = 3
CLUES = 17
LEAST_CHANCE = 1e-7
# See `afterthought`. They were chosen on held-out pictures.
LOOK_WEIGHT, REGION_WEIGHT, FREQUENCY_WEIGHT, LEAST_LOG_SHARE, OFFSET = 0.6, 1.1, 0.25, -11.0, 3.6


class Evidence(nn.Module):
    looks: Tensor  # (known, word size): how each word shows in a picture, as a unit vector.

    def __init__(self, known: int, word_size: int, size: int) -> None:
        super().__init__()
        self.register_buffer("looks", torch.zeros(known, word_size))
        self.trust = nn.Linear(size, 1)
        self.from_text = nn.Linear(3 * size, JUDGE_SIZE)
        self.from_clues = nn.Linear(CLUES, JUDGE_SIZE)
        self.first_verdict = nn.Linear(JUDGE_SIZE, 1)
        self.from_sentence = nn.Linear(3 * JUDGE_SIZE + 3, JUDGE_SIZE)
        self.second_verdict = nn.Linear(JUDGE_SIZE, 1)

    def support(self, views: Tensor) -> Tensor:
        """(pictures, known): how much each picture shows of each word."""
        return (10 * (views[:, 0] + views.mean(dim=1))) @ self.looks.T

    def leaning(self, questions: Tensor) -> Tensor:
        """A blank for a colour or a thing leans on the picture more than one in a set phrase."""
        leaning: Tensor = 1 + self.trust(questions)
        return leaning

    def likenesses(self, numbers: Tensor, word_vectors: Tensor, views: Tensor) -> Tensor:
        """Each word's look, and its lexicon vector, against the whole picture and its best part."""
        probes = torch.stack([self.looks[numbers], normalize(word_vectors, dim=-1)], dim=2)
        cosines = torch.einsum("swpd,svd->swpv", probes, views).float()
        best = (SHARPNESS * cosines).logsumexp(dim=-1) / SHARPNESS
        return 10 * torch.cat([cosines[..., 0], best], dim=-1)

    @torch.no_grad()
    def expectations(
        self, known: KnownWords, numbers: Tensor, guesses: Tensor, support: Tensor, owners: Tensor
    ) -> Tensor:
        """How well each word fits its blank, and how it compares with the best guesses there."""
        own, best = numbers[:, None], guesses.topk(GUESSES)
        # As it is, in another form, as a misspelling, or as a synonym.
        related = (table[numbers] for table in (known.forms, known.lookalikes, known.synonyms))
        chances = [
            guesses.gather(1, words.long()).float().exp().sum(dim=1, keepdim=True)
            for words in (own, *related)
        ]
        shares, fits = known.log_shares[own], (torch.cat(chances, dim=1) + LEAST_CHANCE).log()
        shown = support[owners[:, None], torch.cat([best.indices[:, :1], own], dim=1)]
        # Where the guesses would look just the same, the word is another way to say it.
        alike = (self.looks[best.indices] * self.looks[own]).sum(dim=-1)
        usually = (alike * best.values.softmax(dim=1)).sum(dim=1, keepdim=True)
        # Each is brought to about unit size.
        clues = [(fits - shares) / 4, fits[:, :1] / 4 + 1, shares / 4 + 2, best.values[:, :1] / 2]
        return torch.cat([*clues, shown / 2, 3 * usually, 3 * alike.amax(1, keepdim=True)], dim=1)

    def weigh(
        self, distances: Tensor, text: Tensor, clues: Tensor, telling: Tensor, sighted: Tensor
    ) -> Tensor:
        """Each word's log odds of being wrong. A sentence may have none, one or several."""
        setting = torch.stack([sighted.float(), telling.sum(dim=1).log1p()], dim=-1)
        clues = torch.cat([clues, setting[:, None].expand(-1, text.shape[1], -1)], dim=-1)
        alone = (self.from_text(text) + self.from_clues(clues)).relu()
        first = (distances + self.first_verdict(alone).squeeze(-1)).float()
        # When two words clash, one is enough to blame. So each then hears of the others.
        others = telling[:, None] & ~torch.eye(telling.shape[1], dtype=torch.bool).to(text.device)
        rivals = pad(first[:, None].masked_fill(~others, -torch.inf), (0, 1), value=-8.0)
        worst = rivals.softmax(dim=-1)[..., :-1] @ alone
        usual = others / others.sum(dim=-1, keepdim=True).clamp(min=1) @ alone
        rival = rivals.logsumexp(dim=-1)
        standing = torch.stack([first, rival, (first - rival).clamp(-4, 4)], dim=-1) / 4
        together = self.from_sentence(torch.cat([alone, worst, usual, standing], dim=-1)).relu()
        logits: Tensor = first + self.second_verdict(together).squeeze(-1)
        return logits


def afterthought(likenesses: Tensor, known: KnownWords, numbers: Tensor) -> Tensor:
    """Log odds to add outside training, where sentences are newer than those it has learnt.

    The picture then deserves more trust, real regions show more than imagined ones, and a word
    that was seldom met is less sure to be out of place.
    """
    _, word_in_whole, look_in_part, word_in_part = likenesses.unbind(dim=-1)
    shares = known.log_shares[numbers].masked_fill(numbers == UNKNOWN, LEAST_LOG_SHARE)
    shown = LOOK_WEIGHT * look_in_part + REGION_WEIGHT * (word_in_part - word_in_whole)
    return OFFSET + FREQUENCY_WEIGHT * shares - shown
