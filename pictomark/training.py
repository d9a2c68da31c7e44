"""From training files to the networks of a model folder."""

import hashlib
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from encoders.devices import best_device, fast_dtype
from encoders.errors import InputError
from encoders.files import replacing
from encoders.imagenet import PART, store_encoder
from encoders.lexicon import Lexicon
from encoders.picture_encoder import PictureEncoder
from encoders.siglip import Siglip
from encoders.storage import has_part
from encoders.training.checkpoints import Checkpoints
from encoders.training.corpus import Corpus
from encoders.training.loop import Run
from encoders.training.vocabulary import adapted_lexicon, build_lexicon
from pictomark.formats.training_data import Material, read_corpus
from relevance.model import GatedLstm
from relevance.training import recipes
from relevance.training.pairing import PAIRS_PER_STEP
from relevance.variants import SIGLIP, Variant
from scoring.model import open_encoder
from scoring.settings import SHIPPED_MODEL, ScoringSettings
from vtc.model import VtcNetwork
from vtc.training.lessons import TOKENS_PER_STEP, LearnerLessons, PaperLessons
from vtc.training.recipes import train_vtc
from vtc.variants import VTC_SETTINGS, VtcVariant

DISTILLATION_STEPS, VTC_STEPS = 24_000, 15_000
VTC_PAPER_PASSES = 10
PAPER_PASSES, FINE_TUNING_PASSES, FINE_TUNING_STEPS = 6, 3, 100


@dataclass(frozen=True)
class Job:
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

    def run(self, corpus: Corpus, usual_steps: int, *inputs: object) -> Run:
        steps, pictures = self.steps or usual_steps, hashlib.sha256(corpus.views.numpy().data)
        data = corpus.captions, corpus.texts, pictures.hexdigest()
        checkpoints = Checkpoints(self.folder / "checkpoints", steps, self.seed, data, inputs)
        return Run(steps, self.seed, checkpoints)

    def finish(self, network: GatedLstm | VtcNetwork, run: Run, **made_with: object) -> None:
        network.save(self.folder, {"steps": run.steps, "seed": run.seed, **made_with})
        run.checkpoints.discard()


def make_distilled(job: Job, vocabulary: int, lessons: int) -> None:
    job.require_room(GatedLstm.name, VtcNetwork.name)
    teacher, corpus = job.read(Siglip.name, job.folder)
    assert isinstance(teacher, Siglip)
    # Training on the lexicon as it is stored lets the network learn around its rounding.
    build_lexicon(corpus, teacher, vocabulary).save(job.folder)
    lexicon = Lexicon.load(job.folder)
    run = job.run(corpus, DISTILLATION_STEPS, lexicon.digest, lessons)
    network = recipes.train_distilled(corpus, lexicon, teacher, lessons, run)
    job.finish(network, run, lessons=lessons)


def make_paper_variant(job: Job, variant: Variant, encoder_name: str, weights: Path | None) -> None:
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


def make_fine_tuned(job: Job) -> None:
    """Starts from the model that the settings name, and keeps all its other parts."""
    job.require_room(GatedLstm.name, VtcNetwork.name)
    parent = job.settings.model
    network = GatedLstm.load(parent, Lexicon.load(parent))
    encoder, corpus = job.read(network.lexicon.encoder, parent)
    steps = max(_steps_for(corpus, FINE_TUNING_PASSES), FINE_TUNING_STEPS)
    run = job.run(corpus, steps, network.digest)
    tuned = recipes.fine_tune(network.to(encoder.device), corpus, run)
    _copy_parts(parent, job.folder, "lexicon", PART, VtcNetwork.name)
    job.finish(tuned, run, fine_tuned_from=network.digest)


def make_vtc(job: Job, variant: VtcVariant) -> None:
    job.require_room(VtcNetwork.name)
    source = job.folder if has_part(job.folder, "lexicon") else SHIPPED_MODEL
    reader = GatedLstm.load(source, Lexicon.load(source))
    lexicon, settings = reader.lexicon, VTC_SETTINGS[variant]
    ours = settings.weighs_evidence
    encoder, corpus = job.read(lexicon.encoder, source, regions=ours)
    run = job.run(corpus, VTC_STEPS if ours else paper_vtc_steps(corpus), reader.digest, variant)
    if source != job.folder:
        _copy_parts(source, job.folder, "lexicon", GatedLstm.name)
    if ours:
        encode, shared_space = reader.to(encoder.device).encode_all, reader.settings.distilled
        lessons: PaperLessons = LearnerLessons(corpus, lexicon, run.seed, encode, shared_space)
    else:
        lessons = PaperLessons(corpus, lexicon, run.seed)
    job.finish(train_vtc(settings, lessons, run, encoder.device), run)


def paper_vtc_steps(corpus: Corpus) -> int:
    words = sum(len(caption.words) for caption in corpus.captions)
    return max(VTC_PAPER_PASSES * words // TOKENS_PER_STEP, FINE_TUNING_STEPS)


def _steps_for(corpus: Corpus, passes: int) -> int:
    return passes * max(len(corpus.captions) // PAIRS_PER_STEP, 1)


def _copy_parts(source: Path, folder: Path, *parts: str) -> None:
    for path in (path for part in parts for path in source.glob(f"{part}.*")):
        shutil.copyfile(path, folder / path.name)
