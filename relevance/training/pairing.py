"""The paper's training: each caption against its own picture and the batch's other pictures."""

import random
from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from pictomark.encoders.batching import padded
from pictomark.encoders.training.corpus import Corpus
from pictomark.encoders.training.loop import TrainingRun, optimise
from pictomark.relevance.baseline import TEMPERATURE
from pictomark.relevance.model import GatedLstm

PAIRS_PER_STEP = 32
MARGIN = 0.2


def learn_from_pictures(
    model: GatedLstm, corpus: Corpus, run: TrainingRun, learning_rate: float
) -> None:
    """A distilled model learns only its gate and map, so that the second reader can share them."""
    settings, device = model.settings, model.word_vectors.device
    sentences = [model.lexicon.ids(caption.words) for caption in corpus.captions]
    owners = torch.tensor([caption.picture for caption in corpus.captions], device=device)
    pictures = corpus.pictures.to(device)
    fixed = model.eval().encode_all(sentences) if settings.distilled else None

    def batches() -> Iterator[list[int]]:
        rng, size = random.Random(run.seed), min(PAIRS_PER_STEP, len(sentences))
        while True:
            order = rng.sample(range(len(sentences)), len(sentences))
            yield from (order[end - size : end] for end in range(size, len(order) + 1, size))

    def loss_of(chosen: list[int]) -> Tensor:
        if fixed is None:
            vectors = model.encode(padded([sentences[at] for at in chosen]).to(device))
        else:
            vectors = fixed[chosen]
        own, texts = owners[chosen], model.prepare(vectors[:, None])
        # Every pair is gated by its own text, as it will be in scoring.
        scores = (model.match(texts, pictures[own]) - texts.baselines).float()
        right = torch.arange(len(own), device=device)
        rival = own[:, None] != own
        if not settings.cross_entropy:
            return ((MARGIN - scores.diagonal()[:, None] + scores).relu() * rival).sum(1).mean()
        logits = scores.masked_fill(~rival & (right[:, None] != right), -torch.inf)
        if not settings.distilled:
            return cross_entropy(logits, right)
        # One threshold serves all texts, so they must also be ranked rightly for each picture.
        logits = logits / TEMPERATURE
        return cross_entropy(logits, right) + cross_entropy(logits.T, right)

    model.requires_grad_(not settings.distilled)
    for layer in filter(None, (model.gate, model.map)):
        layer.weight.requires_grad_()
    model.train()
    optimise(
        "Learning from pictures",
        [parameter for parameter in model.parameters() if parameter.requires_grad],
        batches(),
        loss_of,
        run,
        learning_rate=learning_rate,
        weight_decay=0.1,
        reduced_precision=not settings.distilled,
    )
    model.eval().requires_grad_(False)
