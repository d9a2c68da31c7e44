"""Training the gated LSTM: first distil the teacher's text tower, then learn the gate."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from encoders.batching import length_sorted_batches
from encoders.lexicon import PADDING, RESERVED, UNKNOWN, Lexicon
from encoders.siglip import Siglip
from encoders.text import join_words
from encoders.training.corpus import Caption, Corpus
from encoders.training.loop import optimise
from relevance.lessons import lesson_sentences
from relevance.model import GatedLstm, RelevanceSettings

TOKENS_PER_STEP = 2_048
WORDS_PER_STEP = 32
UNKNOWN_RATE = 0.01
PAIRS_PER_STEP, HARD_NEGATIVES = 256, 7
TEMPERATURE = 0.01


@dataclass(frozen=True)
class RelevanceTraining:
    sentences: int
    steps: int
    seed: int


def train_relevance(
    corpus: Corpus, lexicon: Lexicon, teacher: Siglip, training: RelevanceTraining
) -> GatedLstm:
    torch.manual_seed(training.seed)
    model = GatedLstm(lexicon, RelevanceSettings()).to(teacher.device)
    pictures = corpus.pictures.to(teacher.device)
    lessons = lesson_sentences(corpus, lexicon, training.sentences, training.seed)
    sentences = [lexicon.ids(words) for words in lessons]
    targets = teacher.texts([*map(join_words, lessons), *lexicon.words[len(RESERVED) :]])
    distil(model, sentences, targets.to(teacher.device), pictures, training)
    learn_gate(model.eval(), corpus.captions, pictures, max(training.steps // 30, 1))
    return model


def distil(
    model: GatedLstm,
    sentences: list[list[int]],
    targets: Tensor,
    pictures: Tensor,
    training: RelevanceTraining,
) -> None:
    """`targets` holds the teacher's vector for each sentence, then for each word alone."""
    device, word_targets = targets.device, targets[len(sentences) :]
    # An error counts for more in the directions along which pictures differ.
    spread = pictures.T.cov(correction=0)
    spread *= spread.trace() / spread.square().sum().clamp(min=1e-12)
    # Most of every target is their common mean, so the output starts out pointing that way.
    with torch.no_grad():
        model.to_text_vector.bias.copy_(targets[: len(sentences)].mean(dim=0) * 8)

    def batches() -> Iterator[tuple[list[int], Tensor]]:
        rng = random.Random(training.seed)
        while True:
            order = rng.sample(range(len(sentences)), len(sentences))
            epoch = list(length_sorted_batches([sentences[at] for at in order], TOKENS_PER_STEP))
            for places, ids in rng.sample(epoch, len(epoch)):
                yield [order[place] for place in places], ids.to(device)

    def loss_of(batch: tuple[list[int], Tensor]) -> Tensor:
        places, ids = batch
        hidden = (torch.rand(ids.shape, device=device) < UNKNOWN_RATE) & (ids != PADDING)
        words = torch.randint(len(word_targets), (WORDS_PER_STEP,), device=device)
        errors = torch.cat(
            [
                model.encode(ids.masked_fill(hidden, UNKNOWN)) - targets[places],
                model.encode(words[:, None] + len(RESERVED)) - word_targets[words],
            ]
        )
        weighted = errors + errors @ spread
        return (errors * weighted).sum(dim=1).mean()

    gate = {*model.gate.parameters(), *model.map_change.parameters()}
    encoder = [parameter for parameter in model.parameters() if parameter not in gate]
    optimise(
        "Distilling",
        encoder,
        batches(),
        loss_of,
        steps=training.steps,
        learning_rate=4e-3,
        weight_decay=0.1,
    )


def learn_gate(model: GatedLstm, captions: list[Caption], pictures: Tensor, steps: int) -> None:
    """The paper's in-batch cross-entropy. The text vectors stay as the teacher taught them."""
    texts = model.encode_all([model.lexicon.ids(caption.words) for caption in captions])
    owners = torch.tensor([caption.picture for caption in captions], device=texts.device)

    def loss_of(chosen: Tensor) -> Tensor:
        # Each pair costs a matrix product, so only a text's hardest rivals in the batch are gated.
        text, own = texts[chosen], owners[chosen]
        same_picture = own[:, None] == own
        cosines = (text @ pictures[own].T).masked_fill(same_picture, -torch.inf)
        rivals = own[cosines.topk(HARD_NEGATIVES).indices]
        scores = model.score(text[:, None], pictures[torch.cat([own[:, None], rivals], dim=1)])
        return cross_entropy(scores / TEMPERATURE, torch.zeros_like(own))

    optimise(
        "Learning the gate",
        [model.gate.weight, model.map_change.weight],
        (torch.randint(len(captions), (PAIRS_PER_STEP,)) for _ in range(steps)),
        loss_of,
        steps=steps,
        learning_rate=1e-4,
        weight_decay=0.1,
        reduced_precision=False,
    )
