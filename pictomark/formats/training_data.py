"""Reading what the networks learn from."""

import gzip
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pictomark.encoders.picture_encoder import PictureEncoder
from pictomark.encoders.training.corpus import (
    Caption,
    Corpus,
    Words,
    training_parts,
    training_words,
)
from pictomark.errors import InputError
from pictomark.formats.captions import read_captions, require_columns
from pictomark.formats.picture_folder import encode_pictures


@dataclass(frozen=True)
class Material:
    captions: Path
    pictures: Path
    texts: Sequence[Path] = ()
    where: Mapping[str, str] = field(default_factory=dict)


def read_corpus(material: Material, encoder: PictureEncoder, regions: bool = False) -> Corpus:
    """Where the captions have a `split`, only `train` is read, unless another is asked for."""
    require_columns([material.captions], material.where)
    responses = read_captions(material.captions, {"split": "train", **material.where})
    usable = [(each, words) for each in responses for words in training_parts(each.text)]
    if len({each.prompt_id for each, _ in usable}) < 2:
        raise InputError(f"{material.captions} needs captions for at least two pictures.")
    unpaired = [read_sentences(path) for path in material.texts]
    encode = partial(encoder.training_views, regions=regions)
    rows, views = encode_pictures(material.pictures, [each for each, _ in usable], encode)
    return Corpus(views, [Caption(words, rows[each.prompt_id]) for each, words in usable], unpaired)


def read_sentences(path: Path) -> list[Words]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            return [words for line in lines if (words := training_words(line))]
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise InputError(
            f"Can't read {path} as UTF-8 text with one sentence on each line ({error})."
        ) from error
