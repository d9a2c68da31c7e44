"""From the corrector's chances to a few words that could stand where the wrong one does."""

import torch
from torch import Tensor
from torch.nn.functional import embedding

from pictomark.vtc.known_words import KnownWords

MOST_SUGGESTIONS = 3
CANDIDATES = 24
GROUP = 80
# A runner-up is offered only if it is at least this likely, next to the best suggestion.
RUNNER_UP_RATIO = 0.1
OWN_SHAPE_WEIGHT = 8
REINFLECTED_WEIGHT = 0.2
REPEATED_WEIGHT = 0.3


def top_few(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """As `topk`, and far quicker: the best lie within the groups that have the highest maxima."""
    groups, rest = divmod(scores.shape[1], GROUP)
    if rest or groups < count:
        return scores.topk(count)
    grouped = scores.unflatten(1, (groups, GROUP))
    chosen = grouped.amax(dim=2).topk(count).indices
    rows = torch.arange(len(scores), device=scores.device)[:, None] * groups + chosen
    best, within = embedding(rows, grouped.flatten(0, 1)).flatten(1).topk(count)
    return best, chosen.gather(1, within // GROUP) * GROUP + within % GROUP


def suggest(known: KnownWords, log_chances: Tensor, written: Tensor, sentences: Tensor) -> Tensor:
    """A row of known numbers for each written word, the best first, and then zeros.

    All are inflected alike: as the written word is, unless the sentence plainly calls for another
    form, as it does in "He is swim".
    """
    best = log_chances.topk(min(CANDIDATES, len(known)))
    candidates, forms = best.indices, known.forms[best.indices].long()
    chances = best.values.exp() * known.telling[known.ids[candidates]]
    own_forms = known.forms[written]
    chances *= (candidates[..., None] != own_forms[:, None]).all(dim=-1)
    votes = (chances[..., None] * (forms == candidates[..., None])).sum(dim=1)
    shape = (votes * torch.where(own_forms == written[:, None], OWN_SHAPE_WEIGHT, 1)).argmax(dim=1)
    inflected = forms[torch.arange(len(forms)), :, shape]
    chances *= (inflected != 0) & (inflected != written[:, None])
    chances *= torch.where(inflected == candidates, 1, REINFLECTED_WEIGHT)
    repeated = (inflected[..., None] == sentences[:, None]).any(dim=-1)
    chances *= torch.where(repeated, REPEATED_WEIGHT, 1)

    same = inflected[..., None] == inflected[:, None]
    pooled = (same * chances[:, None]).sum(dim=-1) * ~same.tril(-1).any(dim=-1)
    top = pooled.topk(MOST_SUGGESTIONS)
    return inflected.gather(1, top.indices) * (top.values > RUNNER_UP_RATIO * top.values[:, :1])
