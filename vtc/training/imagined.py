"""Pictures for sentences that came without one, and how each word would show in a picture."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from scipy.sparse import csr_matrix
from torch import Tensor
from torch.nn.functional import normalize

RIDGE = 10.0
WORD_RIDGE = 2.0
SETTING_WEIGHT = 0.5
# How plainly a picture shows its text, next to the usual photo, and at most something else.
FAINTEST, PLAINEST, DISTRACTION = 0.6, 1.9, 0.65


class ImaginedPictures:
    """A real photo, less what its caption explains of it, plus what another text would put there.

    The borrowed remainder keeps an imagined picture as loosely tied to its text as a real one.
    """

    def __init__(
        self, paired: Tensor, owners: Tensor, views: Tensor, texts: Tensor, shared_space: bool
    ) -> None:
        """Each paired text describes the real picture, given as views, in its row of `owners`."""
        text_mean, wholes = paired.mean(dim=0), views[owners, 0]
        inputs, outputs = paired - text_mean, wholes - wholes.mean(dim=0)
        pull, identity = inputs.T @ outputs, torch.eye(inputs.shape[1])
        weights = torch.linalg.solve(inputs.T @ inputs + RIDGE * identity, pull)
        self._views, self._owners, self._explained = views, owners, inputs @ weights
        if shared_space:
            # There, the regression would bend every subject towards the photos'.
            weights = identity * pull.trace() / inputs.square().sum().clamp(min=1e-9)
        self.expected: Tensor = (texts - text_mean) @ weights
        # A region shows less of what is said about the whole.
        shown = torch.stack([(view[owners] * self._explained).sum() for view in views.unbind(1)])
        self._shown = (shown / shown[0].clamp(min=1e-9))[:, None]

    def draw(self, rows: Tensor, generator: torch.Generator) -> Tensor:
        borrowed = torch.randint(len(self._owners), rows.shape, generator=generator)
        others = torch.randint(len(self.expected), rows.shape, generator=generator)
        plainness, distraction = torch.rand(2, len(rows), 1, generator=generator)
        change = (FAINTEST + (PLAINEST - FAINTEST) * plainness) * self.expected[rows]
        change += DISTRACTION * distraction * self.expected[others] - self._explained[borrowed]
        views = self._views[self._owners[borrowed]]
        return normalize(views + change[:, None] * self._shown, dim=-1)


def word_looks(sentences: Sequence[Sequence[int]], pictures: Tensor, words: int) -> Tensor:
    """Each word's own part in its sentences' pictures, plus their mean, which adds its setting."""
    bags = [set(each) for each in sentences]
    starts = np.cumsum([0, *map(len, bags)])
    uses = csr_matrix(
        (np.ones(starts[-1], np.float32), list(chain.from_iterable(bags)), starts),
        shape=(len(bags), words),
    )
    sums = torch.from_numpy(uses.T @ (pictures - pictures.mean(dim=0)).numpy())
    together = torch.from_numpy((uses.T @ uses).toarray()) + WORD_RIDGE * torch.eye(words)
    return normalize(torch.linalg.solve(together, sums)) + SETTING_WEIGHT * normalize(sums)
