"""Training the detector and the corrector together."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from pictomark.encoders.lexicon import RESERVED
from pictomark.encoders.training.loop import TrainingRun, optimise
from pictomark.vtc.encoded import EncodedPictures, EncodedSentences
from pictomark.vtc.learners import LearnerVtc, build_vtc
from pictomark.vtc.model import VtcNetwork
from pictomark.vtc.training.datasets import Batch, LearnerDataset, PaperDataset
from pictomark.vtc.training.imagined import word_looks
from pictomark.vtc.training.word_tables import fill_known_words
from pictomark.vtc.variants import VtcSettings

LEARNING_RATE = 3.5e-3
LEXICON_WEIGHT = 0.5
BLANK_WEIGHT = 0.5


def train_vtc(
    settings: VtcSettings, dataset: PaperDataset, run: TrainingRun, device: torch.device
) -> VtcNetwork:
    torch.manual_seed(run.seed)
    model = _untrained(settings, dataset)
    batches = dataset.batches(model.known)
    model.to(device)
    optimise(
        "Training VTC",
        model.parameters(),
        batches,
        lambda batch: loss_of(model, Batch(*(tensor.to(device) for tensor in batch))),
        run,
        learning_rate=LEARNING_RATE,
        weight_decay=0.05,
    )
    return model.eval()


def _untrained(settings: VtcSettings, dataset: PaperDataset) -> VtcNetwork:
    """With everything filled in that needs no gradient."""
    lexicon = dataset.lexicon
    known_words = min(settings.known_words, len(lexicon.words))
    model = build_vtc(lexicon, replace(settings, known_words=known_words))
    fill_known_words(model.known, lexicon, dataset.word_counts())
    model.usual_picture.copy_(normalize(dataset.views[:, 0].mean(dim=0), dim=0))
    model.answers.bias.data.copy_(model.known.log_shares)
    if isinstance(model, LearnerVtc) and isinstance(dataset, LearnerDataset):
        numbers = model.known.numbers.tolist()
        sentences = [[numbers[each] for each in lexicon.ids(words)] for words in dataset.imagined]
        looks = word_looks(sentences, dataset.imagination.expected @ lexicon.basis.T, known_words)
        looks += LEXICON_WEIGHT * normalize(lexicon.vectors[model.known.ids])
        model.evidence.looks[len(RESERVED) :] = normalize(looks)[len(RESERVED) :]
    return model


def loss_of(model: VtcNetwork, batch: Batch) -> Tensor:
    """To the paper's loss, ours adds each word as right or wrong, and as a blank to fill."""
    sentences, pictures = model.encode_sentences(batch.ids), model.encode_pictures(batch.views)
    answers = model.answer_vectors()
    if not isinstance(model, LearnerVtc):
        logits = model.detect(sentences, pictures, answers)
        return _paper_loss(model, batch, logits, sentences, pictures, answers) / len(logits)
    logits, guesses = model.detect_and_guess(sentences, pictures, answers)
    assert guesses is not None
    paper = _paper_loss(model, batch, logits, sentences, pictures, answers)
    judged = model.judges(batch.ids)
    each_word = binary_cross_entropy_with_logits(
        logits[judged], batch.wrong[judged].float(), reduction="sum"
    )
    blanks = _surprise(guesses, model.known.number(batch.true_ids)[judged])
    return (0.5 * paper + each_word + BLANK_WEIGHT * blanks) / len(logits)


def _paper_loss(
    model: VtcNetwork,
    batch: Batch,
    logits: Tensor,
    sentences: EncodedSentences,
    pictures: EncodedPictures,
    answers: Tensor,
) -> Tensor:
    """l_d + l_f, summed over the sentences that have exactly one wrong word."""
    true_numbers, wrong = model.known.number(batch.true_ids), batch.wrong & logits.isfinite()
    single = wrong.sum(dim=1) == 1
    suspicion = logits[single].log_softmax(dim=1)  # T*
    detection = -suspicion[wrong[single]].sum()
    weights = suspicion.exp() if model.settings.end_to_end else wrong[single]
    question = (weights[..., None] * model.questions(sentences.rebuilt[single])).sum(dim=1)  # (13)
    corrections = model.correct(question, pictures, single.nonzero()[:, 0], answers)
    return detection + _surprise(corrections, true_numbers[single][wrong[single]])


def _surprise(log_chances: Tensor, outcomes: Tensor) -> Tensor:
    """`nll_loss` would first copy every known word's chance to float32."""
    return -log_chances.gather(1, outcomes[:, None]).float().sum()
