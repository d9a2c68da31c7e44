"""Reading what the networks learn from."""

import gzip
import zlib
from collections.abc import Sequence
from pathlib import Path

from encoders.errors import InputError
from encoders.siglip import Siglip
from encoders.training.corpus import Caption, Corpus, Words, training_words
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_responses

PICTURES_PER_BATCH = 16


def read_corpus(captions: Path, folder: Path, texts: Sequence[Path], teacher: Siglip) -> Corpus:
    """Where the captions have a `split` column, only its `train` rows are read."""
    responses = read_responses(captions, where={"split": "train"})
    pictures = read_pictures(folder, responses)
    rows = {prompt_id: row for row, prompt_id in enumerate(pictures)}
    usable = [
        Caption(words, rows[response.prompt_id])
        for response in responses
        if (words := training_words(response.text))
    ]
    if len({caption.picture for caption in usable}) < 2:
        raise InputError(f"{captions} needs captions for at least two pictures.")
    unpaired = [_read_sentences(path) for path in texts]
    return Corpus(teacher.pictures(list(pictures.values()), PICTURES_PER_BATCH), usable, unpaired)


def _read_sentences(path: Path) -> list[Words]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            return [words for line in lines if (words := training_words(line))]
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise InputError(
            f"Can't read {path} as UTF-8 text with one sentence on each line ({error})."
        ) from error
