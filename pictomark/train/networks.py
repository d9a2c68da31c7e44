"""From training files to the networks of a model folder."""

import hashlib
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from pictomark.atomic_write import replacing
from pictomark.encoders.devices import best_device, fast_dtype
from pictomark.encoders.imagenet import PART, store_encoder
from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.picture_encoder import PictureEncoder
from pictomark.encoders.siglip import Siglip
from pictomark.encoders.storage import has_part
from pictomark.encoders.training.checkpoints import Checkpoints
from pictomark.encoders.training.corpus import Corpus
from pictomark.encoders.training.loop import TrainingRun
from pictomark.encoders.training.vocabulary import adapted_lexicon, build_lexicon
from pictomark.errors import InputError
from pictomark.formats.training_data import Material, read_corpus
from pictomark.relevance.distilled import load_relevance
from pictomark.relevance.model import GatedLstm
from pictomark.relevance.training import recipes
from pictomark.relevance.training.pairing import PAIRS_PER_STEP
from pictomark.relevance.variants import SIGLIP, Variant
from pictomark.scoring.model import open_encoder
from pictomark.settings import SHIPPED_MODEL, ScoringSettings
from pictomark.vtc.model import VtcNetwork
from pictomark.vtc.training.datasets import TOKENS_PER_STEP, LearnerDataset, PaperDataset
from pictomark.vtc.training.recipes import train_vtc
from pictomark.vtc.variants import VTC_SETTINGS, VtcVariant

DISTILLATION_STEPS, VTC_STEPS = 24_000, 15_000
VTC_PAPER_PASSES = 10
PAPER_PASSES, FINE_TUNING_PASSES, FINE_TUNING_STEPS = 6, 3, 100


@dataclass(frozen=True)
class TrainingJob:
    settings: ScoringSettings
    material: Material
    folder: Path
    steps: int | None = None
    seed: int = 0

    def require_room(self, *networks: str) -> None:
        """Fail before the training, not after it."""
        for network in networks:
            if (self.folder / f"{network}.json").exists():
                raise InputError(
                    f"{self.folder} already holds a {network} network. "
                    f"Choose another folder, or delete its {network}.* files."
                )
        with replacing(probe := self.folder / ".pictomark-probe"):
            pass
        probe.unlink()

    def read(
        self, encoder_name: str, encoder_folder: Path, regions: bool = False
    ) -> tuple[PictureEncoder, Corpus]:
        device = best_device()
        encoder = open_encoder(encoder_name, encoder_folder, self.settings, device)
        if isinstance(encoder, Siglip):
            encoder = replace(encoder, dtype=fast_dtype(device))
        return encoder, read_corpus(self.material, encoder, regions)

    def run(self, corpus: Corpus, usual_steps: int, *inputs: object) -> TrainingRun:
        steps, pictures = self.steps or usual_steps, hashlib.sha256(corpus.views.numpy().data)
        data = corpus.captions, corpus.texts, pictures.hexdigest()
        checkpoints = Checkpoints(self.folder / "checkpoints", steps, self.seed, data, inputs)
        return TrainingRun(steps, self.seed, checkpoints)

    def finish(
        self, network: GatedLstm | VtcNetwork, run: TrainingRun, **made_with: object
    ) -> None:
        network.save(self.folder, {"steps": run.steps, "seed": run.seed, **made_with})
        run.checkpoints.discard()


def make_distilled(job: TrainingJob, vocabulary: int, lessons: int) -> None:
    job.require_room(GatedLstm.name, VtcNetwork.name)
    teacher, corpus = job.read(Siglip.name, job.folder)
    assert isinstance(teacher, Siglip)
    # Training on the lexicon as it is stored lets the network learn around its rounding.
    build_lexicon(corpus, teacher, vocabulary).save(job.folder)
    lexicon = Lexicon.load(job.folder)
    run = job.run(corpus, DISTILLATION_STEPS, lexicon.digest, lessons)
    network = recipes.train_distilled(corpus, lexicon, teacher, lessons, run)
    job.finish(network, run, lessons=lessons)


def make_paper_variant(
    job: TrainingJob, variant: Variant, encoder_name: str, weights: Path | None
) -> None:
    """As in the paper, the words start from pretrained vectors: here, the shipped lexicon's."""
    job.require_room(GatedLstm.name, VtcNetwork.name)
    if encoder_name != SIGLIP:
        store_encoder(encoder_name, weights, job.folder)
    encoder, corpus = job.read(Siglip.name if encoder_name == SIGLIP else encoder_name, job.folder)
    run = job.run(corpus, _steps_for(corpus, PAPER_PASSES), variant)
    if encoder_name == SIGLIP:
        _copy_parts(SHIPPED_MODEL, job.folder, "lexicon")
    else:
        adapted_lexicon(Lexicon.load(SHIPPED_MODEL), corpus, encoder.name).save(job.folder)
    lexicon = Lexicon.load(job.folder)
    job.finish(recipes.train_as_in_paper(corpus, lexicon, variant, run, encoder.device), run)
    if encoder_name == SIGLIP:
        _copy_parts(SHIPPED_MODEL, job.folder, VtcNetwork.name)


def make_fine_tuned(job: TrainingJob) -> None:
    """Starts from the model that the settings name, and keeps all its other parts."""
    job.require_room(GatedLstm.name, VtcNetwork.name)
    parent = job.settings.model
    network = load_relevance(parent, Lexicon.load(parent))
    encoder, corpus = job.read(network.lexicon.encoder, parent)
    steps = max(_steps_for(corpus, FINE_TUNING_PASSES), FINE_TUNING_STEPS)
    run = job.run(corpus, steps, network.digest)
    tuned = recipes.fine_tune(network.to(encoder.device), corpus, run)
    _copy_parts(parent, job.folder, "lexicon", PART, VtcNetwork.name)
    job.finish(tuned, run, fine_tuned_from=network.digest)


def make_vtc(job: TrainingJob, variant: VtcVariant) -> None:
    job.require_room(VtcNetwork.name)
    source = job.folder if has_part(job.folder, "lexicon") else SHIPPED_MODEL
    reader = load_relevance(source, Lexicon.load(source))
    lexicon, settings = reader.lexicon, VTC_SETTINGS[variant]
    ours = settings.weighs_evidence
    encoder, corpus = job.read(lexicon.encoder, source, regions=ours)
    run = job.run(corpus, VTC_STEPS if ours else paper_vtc_steps(corpus), reader.digest, variant)
    if source != job.folder:
        _copy_parts(source, job.folder, "lexicon", GatedLstm.name)
    if ours:
        encode, shared_space = reader.to(encoder.device).encode_all, reader.settings.distilled
        dataset: PaperDataset = LearnerDataset(corpus, lexicon, run.seed, encode, shared_space)
    else:
        dataset = PaperDataset(corpus, lexicon, run.seed)
    job.finish(train_vtc(settings, dataset, run, encoder.device), run)


def paper_vtc_steps(corpus: Corpus) -> int:
    words = sum(len(caption.words) for caption in corpus.captions)
    return max(VTC_PAPER_PASSES * words // TOKENS_PER_STEP, FINE_TUNING_STEPS)


def _steps_for(corpus: Corpus, passes: int) -> int:
    return passes * max(len(corpus.captions) // PAIRS_PER_STEP, 1)


def _copy_parts(source: Path, folder: Path, *parts: str) -> None:
    for path in (path for part in parts for path in source.glob(f"{part}.*")):
        shutil.copyfile(path, folder / path.name)
