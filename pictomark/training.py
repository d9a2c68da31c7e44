"""From training files to the networks of a model folder."""

import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from encoders.devices import best_device, training_dtype
from encoders.errors import InputError
from encoders.files import replacing
from encoders.lexicon import Lexicon
from encoders.siglip import Siglip
from encoders.training.corpus import Corpus
from encoders.training.vocabulary import build_lexicon
from pictomark.formats.training_data import read_corpus
from relevance.model import GatedLstm
from relevance.training import RelevanceTraining, train_relevance
from scoring.settings import SHIPPED_MODEL, ScoringSettings
from vtc.model import VtcNetwork
from vtc.training import VtcTraining, train_vtc


@dataclass(frozen=True)
class Material:
    captions: Path
    pictures: Path
    texts: list[Path]


def make_relevance(
    settings: ScoringSettings,
    material: Material,
    folder: Path,
    vocabulary: int,
    training: RelevanceTraining,
) -> None:
    _require_room(folder, GatedLstm.name)
    teacher, corpus = _prepare(settings, material)
    # Training on the lexicon as it is stored lets the network learn around its rounding.
    build_lexicon(corpus, teacher, vocabulary).save(folder)
    network = train_relevance(corpus, Lexicon.load(folder), teacher, training)
    network.save(folder, asdict(training))


def make_vtc(
    settings: ScoringSettings, material: Material, folder: Path, training: VtcTraining
) -> None:
    _require_room(folder, VtcNetwork.name)
    teacher, corpus = _prepare(settings, material)
    if not (folder / f"{GatedLstm.name}.json").exists():
        for path in (*SHIPPED_MODEL.glob("lexicon.*"), *SHIPPED_MODEL.glob(f"{GatedLstm.name}.*")):
            shutil.copyfile(path, folder / path.name)
    lexicon = Lexicon.load(folder)
    reader = GatedLstm.load(folder, lexicon).to(teacher.device)
    network = train_vtc(corpus, lexicon, reader.encode_all, training, teacher.device)
    network.save(folder, asdict(training))


def _require_room(folder: Path, network: str) -> None:
    """Fail before the training, not after it."""
    if (folder / f"{network}.json").exists():
        raise InputError(
            f"{folder} already holds a {network} network. "
            f"Choose another folder, or delete its {network}.* files."
        )
    with replacing(probe := folder / ".probe"):
        pass
    probe.unlink()


def _prepare(settings: ScoringSettings, material: Material) -> tuple[Siglip, Corpus]:
    device = best_device()
    teacher = Siglip.open(
        settings.encoder_dir, settings.cache_folder, device, training_dtype(device)
    )
    return teacher, read_corpus(material.captions, material.pictures, material.texts, teacher)
