"""The stages that make a first reader, or adapt one."""

import logging
from dataclasses import replace

import torch

from pictomark.encoders.lexicon import RESERVED, Lexicon
from pictomark.encoders.siglip import Siglip
from pictomark.encoders.text import join_words
from pictomark.encoders.training.corpus import Corpus
from pictomark.encoders.training.loop import TrainingRun
from pictomark.relevance.distilled import DistilledLstm
from pictomark.relevance.model import GatedLstm
from pictomark.relevance.training.baseline_fitting import fit_baseline
from pictomark.relevance.training.datasets import make_training_texts
from pictomark.relevance.training.distillation import distil
from pictomark.relevance.training.pairing import learn_from_pictures
from pictomark.relevance.variants import SETTINGS, Variant

log = logging.getLogger("pictomark.train.networks")
GATE_STEPS = 900


def train_as_in_paper(
    corpus: Corpus, lexicon: Lexicon, variant: Variant, run: TrainingRun, device: torch.device
) -> GatedLstm:
    torch.manual_seed(run.seed)
    model = GatedLstm(lexicon, SETTINGS[variant]).to(device)
    learn_from_pictures(model, corpus, run, learning_rate=1e-3)
    return model


def train_distilled(
    corpus: Corpus, lexicon: Lexicon, teacher: Siglip, example_count: int, run: TrainingRun
) -> GatedLstm:
    torch.manual_seed(run.seed)
    device = teacher.device
    model = DistilledLstm(lexicon, SETTINGS[Variant.DISTILLED]).to(device)
    pictures = corpus.pictures.to(device)
    examples = make_training_texts(corpus, lexicon, example_count, run.seed)
    log.info("Asking the teacher about %d texts, unless its vectors are cached", len(examples))
    targets = teacher.texts([join_words(example.words) for example in examples]).to(device)
    word_targets = teacher.texts(lexicon.words[len(RESERVED) :]).to(device)
    ids = [lexicon.ids(example.words) for example in examples]
    distil(model, ids, targets, word_targets, pictures, run)
    fit_baseline(model.baseline, teacher, examples, targets, pictures, run)
    # Any faster or longer, and the gate would trade drawings for photos.
    learn_from_pictures(model, corpus, replace(run, steps=min(run.steps, GATE_STEPS)), 1e-5)
    return model


def fine_tune(model: GatedLstm, corpus: Corpus, run: TrainingRun) -> GatedLstm:
    learn_from_pictures(model, corpus, run, learning_rate=1e-4)
    return model
