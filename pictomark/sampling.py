"""From an exam's responses to a spreadsheet of those that examiners should label."""

import math
from collections.abc import Sequence
from pathlib import Path

from calibration.choosing import Candidate, choose
from calibration.decisions import logit
from encoders.errors import InputError
from encoders.progress import progress_bar
from encoders.text import words_of
from pictomark.formats.exam_file import ExamFile
from pictomark.formats.labelled import DOUBTFUL, PICKED_AS, RANDOM
from pictomark.formats.responses import OPTIONAL, REQUIRED
from pictomark.formats.result_files import writing_csv
from scoring.scorer import Scorer
from scoring.settings import ScoringSettings

TO_FILL_IN = ("on_topic", "mark", "wrong_words")


def write_sample(
    settings: ScoringSettings,
    exam: ExamFile,
    out: Path,
    sampled: int,
    doubtful: int,
    keep: Sequence[str],
    seed: int,
) -> tuple[int, int]:
    """Return how many were drawn at random, and how many picked. The file shows no score."""
    if out.exists():
        raise InputError(f"{out} exists, and may hold labels. Name another file.")
    responses, rows = [each.response for each in exam.entries], list(exam.rows)
    by_prompt, scorer = exam.pictures, Scorer(settings)
    doubt = {
        name: logit(scorer.calibration.thresholds(each.digest).off_topic_below)
        for name, each in by_prompt.items()
    }
    with writing_csv(out) as write, progress_bar("Scoring", len(responses)) as advance:
        candidates = []
        for each, result in zip(
            responses, scorer.score_responses(responses, by_prompt), strict=True
        ):
            odds = math.inf if result.relevance is None else logit(result.relevance)
            wording = tuple(words_of(each.text))
            candidates.append(Candidate(each.prompt_id, wording, abs(odds - doubt[each.prompt_id])))
            advance(1)
        chosen = choose(candidates, sampled, doubtful, seed)
        # Examiners see who wrote an answer only if `keep` asks for that.
        columns = [n for n in dict.fromkeys([*REQUIRED, *keep, *OPTIONAL]) if n in rows[0].cells]
        empty = [name for name in TO_FILL_IN if name not in map(str.casefold, columns)]
        write([*columns, *empty, PICKED_AS])
        for place, at_random in chosen:
            cells = map(rows[place].cells.get, columns)
            write([*cells, *[""] * len(empty), RANDOM if at_random else DOUBTFUL])
    drawn = sum(at_random for _, at_random in chosen)
    return drawn, len(chosen) - drawn
