"""An LSTM that, outside training, does once what its sentences have in common.

Answers to one picture use few words and often open alike. So each distinct word is projected once,
and each distinct opening is read once.
"""

import numpy as np
import torch
from torch import Tensor, nn

from pictomark.encoders.dense import inferring_on_cpu, linear, prepared

USUAL_SENTENCES = 256
FEWEST_SENTENCES = 24  # With fewer, the steps' overhead outweighs the saving.


class Lstm(nn.LSTM):
    weight_ih_l0: Tensor
    weight_hh_l0: Tensor
    bias_ih_l0: Tensor
    bias_hh_l0: Tensor

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__(input_size, hidden_size, batch_first=True)

    def states(self, inputs: Tensor, ids: Tensor) -> Tensor:
        """(sentences, places, size). Outside training, equal ids must have equal inputs."""
        if self.training or not inferring_on_cpu(inputs) or len(ids) < FEWEST_SENTENCES:
            states: Tensor = self(inputs)[0]
            return states
        _, firsts, words = np.unique(ids.numpy(), return_index=True, return_inverse=True)
        bias = self.bias_ih_l0 + self.bias_hh_l0
        projected = linear(inputs.flatten(0, 1)[firsts], self.weight_ih_l0, bias)
        order = np.lexsort(words.T[::-1])
        words = words[order].T  # (places, sentences), with like openings side by side.
        opens = np.ones(words.shape, bool)
        opens[:, 1:] = np.logical_or.accumulate(words[:, 1:] != words[:, :-1])
        openings = opens.cumsum(axis=1) - 1  # Each one's number among those of its length.

        counts, recurrent = openings[:, -1] + 1, prepared(self.weight_hh_l0, USUAL_SENTENCES)
        states = inputs.new_empty(int(counts.sum()), self.hidden_size)
        hidden = cell = inputs.new_zeros(1, self.hidden_size)
        for place, out in enumerate(states.split(counts.tolist())):
            new = opens[place]
            parents = torch.from_numpy(openings[place - 1, new] * bool(place))
            gates = projected.index_select(0, torch.from_numpy(words[place, new]))
            gates += linear(hidden, recurrent).index_select(0, parents)
            hidden, cell = _step(gates, cell.index_select(0, parents), out)
        rows = (openings + (counts.cumsum() - counts)[:, None]).T[order.argsort()]
        return states.index_select(0, torch.from_numpy(rows.ravel())).view(*ids.shape, -1)


def _step(gates: Tensor, cell: Tensor, out: Tensor) -> tuple[Tensor, Tensor]:
    """With tanh(x) as 2 sigmoid(2x) - 1, which torch works out several times as fast."""
    keep_new, keep_old, new, show = gates.chunk(4, dim=1)
    new *= 2
    gates.sigmoid_()
    cell.mul_(keep_old).addcmul_(keep_new, new, value=2).sub_(keep_new)
    torch.addcmul(-show, show, (2 * cell).sigmoid_(), value=2, out=out)
    return out, cell
