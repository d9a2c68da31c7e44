"""From files of on-topic answers to a model's default calibration."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from calibration.calibration import FILE_NAME
from calibration.fitting import ScoredSet, fit_calibration
from calibration.measures import own_and_other
from encoders.devices import best_device
from encoders.errors import InputError, name_a_few
from encoders.siglip import Siglip
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_responses
from pictomark.formats.table import read_table
from scoring.model import Model
from scoring.results import Response
from scoring.settings import ScoringSettings
from scoring.text_batch import TextBatch


def make_calibration(
    settings: ScoringSettings, files: Sequence[Path], where: Mapping[str, str], folder: Path
) -> None:
    answers = {path: read_responses(path, where) for path in files}
    # A mistyped column would otherwise let every row in, unnoticed.
    present = {name for path in files for name in next(read_table(path, ["text"], [*where])).cells}
    if unknown := where.keys() - present:
        raise InputError(f"No file has the --where column {name_a_few(unknown)}.")
    model = Model(folder, best_device())
    encoder = Siglip.open(settings.encoder_dir, settings.cache_folder, model.device)
    sets = [score_set(model, encoder, path, responses) for path, responses in answers.items()]
    fit_calibration(sets, model.version).save(folder / FILE_NAME)


def score_set(model: Model, encoder: Siglip, path: Path, responses: list[Response]) -> ScoredSet:
    """Score each answer with its own picture and with the others beside its file."""
    batch = TextBatch((response.text for response in responses), model.lexicon)
    responses = [response for response in responses if batch.passages[response.text]]
    if not responses:
        raise InputError(f"{path} holds only blank answers.")
    pictures = read_pictures(path.parent / "pictures", responses)
    vectors = encoder.pictures(list(pictures.values())).to(model.device)
    rows = {prompt_id: row for row, prompt_id in enumerate(pictures)}
    pairs = [(batch.passages[each.text], rows[each.prompt_id]) for each in responses]
    scores = model.score_matrix(batch, [passage for passage, _ in pairs], vectors).cpu().numpy()
    words = model.suspects(batch, pairs, vectors, threshold=0)
    suspicion = [
        max(
            word.among(len(passage)).probability
            for number in passage
            for word in words[number, row]
        )
        for passage, row in pairs
    ]
    own, other = own_and_other(scores, np.array([row for _, row in pairs]))
    return ScoredSet(f"{path.absolute().parent.name}/{path.name}", own, other, np.array(suspicion))
