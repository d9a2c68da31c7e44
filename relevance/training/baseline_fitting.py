"""Fitting the baseline: rival pictures, the styles of drawings, and the test for prose."""

from dataclasses import replace
from itertools import count

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from pictomark.encoders.siglip import Siglip
from pictomark.encoders.training.loop import TrainingRun, optimise
from pictomark.relevance.baseline import RIVALS, TEMPERATURE, Baseline, soft_maximum
from pictomark.relevance.training.datasets import TrainingText

PHOTO_STYLES = ("a photo of", "a stock photo of", "a black and white photo of")
DRAWN_STYLES = ("a cartoon of", "clip art of", "a flat vector illustration of", "a line drawing of",
                "a painting of", "a 3d render of", "an icon of",
                "a children's book illustration of")  # fmt: skip
SUBJECTS = ("a man", "a woman", "a boy", "a girl", "two people", "a dog", "a room", "a street",
            "a person doing something", "a man working", "a child playing",
            "a woman holding something")  # fmt: skip
SHORT_ANSWER_WORDS = 7
MOST_TEXTS = 60_000
RIVAL_STEPS, TEXTS_PER_STEP = 600, 512


def fit_baseline(
    baseline: Baseline,
    teacher: Siglip,
    examples: list[TrainingText],
    texts: Tensor,
    pictures: Tensor,
    run: TrainingRun,
) -> None:
    """`texts` are the teacher's vectors for the lessons."""
    prose = torch.tensor([example.prose for example in examples])
    short = torch.tensor([len(example.words) <= SHORT_ANSWER_WORDS for example in examples])
    # Measured from here, a score means the same for a drawing as for a photo.
    baseline.short_answer.copy_(texts[short & ~prose].mean(dim=0))
    torch.manual_seed(run.seed)
    sample = torch.randperm(len(texts))[:MOST_TEXTS]
    texts, prose = texts[sample], prose[sample]
    _fit_styles(baseline, teacher, texts.mean(dim=0))
    _fit_prose(baseline, texts, prose)
    _fit_rivals(baseline, texts, pictures, replace(run, steps=min(run.steps, RIVAL_STEPS)))


@torch.no_grad()
def _fit_styles(baseline: Baseline, teacher: Siglip, mean_text: Tensor) -> None:
    """The rivals are photos. For drawings, the teacher's words for their style must stand in."""
    names = PHOTO_STYLES + DRAWN_STYLES
    vectors = teacher.texts([f"{style} {subject}" for style in names for subject in SUBJECTS])
    baseline.styles.copy_(vectors.unflatten(0, (len(names), -1)).mean(dim=1))
    baseline.style_shifts.copy_(baseline.styles - mean_text)
    baseline.style_shifts[: len(PHOTO_STYLES)] = 0


@torch.no_grad()
def _fit_prose(baseline: Baseline, texts: Tensor, prose: Tensor) -> None:
    if not prose.any():  # With very few lessons, nothing is taken for prose.
        baseline.prose.bias.fill_(-10)
        return
    test = LogisticRegression(C=3, max_iter=300).fit(texts.cpu().numpy(), prose.numpy())
    baseline.prose.weight.copy_(torch.from_numpy(test.coef_))
    baseline.prose.bias.copy_(torch.from_numpy(test.intercept_))


def _fit_rivals(baseline: Baseline, texts: Tensor, pictures: Tensor, run: TrainingRun) -> None:
    """A few learned vectors give the same soft maximum as all the photos, at a part of the cost."""
    wanted = torch.cat([soft_maximum(part @ pictures.T) for part in texts.split(TEXTS_PER_STEP)])
    with torch.no_grad():
        chosen = torch.randperm(len(pictures))[torch.arange(RIVALS) % len(pictures)]
        baseline.rivals.weight.copy_(pictures[chosen])
        baseline.rivals.bias.fill_(TEMPERATURE * torch.tensor(len(pictures) / RIVALS).log())

    def loss_of(_step: int) -> Tensor:
        rows = torch.randint(len(texts), (TEXTS_PER_STEP,))
        errors = soft_maximum(baseline.rivals(texts[rows])) - wanted[rows]
        return (errors / TEMPERATURE).square().mean()

    optimise(
        "Fitting rivals",
        baseline.rivals.parameters(),
        count(),
        loss_of,
        run,
        learning_rate=5e-4,
        weight_decay=0,
        reduced_precision=False,
    )
