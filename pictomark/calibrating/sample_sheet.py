"""From an exam's responses to a spreadsheet of those that examiners should label."""

from collections.abc import Sequence
from pathlib import Path

from pictomark.calibration.sampling import Candidate, choose
from pictomark.errors import InputError
from pictomark.formats.exam_file import ExamFile
from pictomark.formats.labelled import DOUBTFUL, PICKED_AS, RANDOM
from pictomark.formats.responses import OPTIONAL, REQUIRED
from pictomark.formats.result_files import writing_csv
from pictomark.progress import progress_bar
from pictomark.scoring.scorer import Scorer
from pictomark.settings import ScoringSettings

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
    limits = {name: scorer.calibration.thresholds(each.digest) for name, each in by_prompt.items()}
    with writing_csv(out) as write, progress_bar("Scoring", len(responses)) as advance:
        candidates = []
        for each, result in zip(
            responses, scorer.score_responses(responses, exam.prompts), strict=True
        ):
            prompt = each.prompt_id
            candidates.append(Candidate.of(prompt, each.text, result.relevance, limits[prompt]))
            advance(1)
        chosen = choose(candidates, sampled, doubtful, seed)
        # Examiners see who wrote an answer only if `keep` asks for that.
        columns = [n for n in dict.fromkeys([*REQUIRED, *keep, *OPTIONAL]) if n in rows[0].cells]
        empty = [name for name in TO_FILL_IN if name not in map(str.casefold, columns)]
        # So that calibrate reads each prompt as it was read here.
        tasks = {name: its.task for name, its in exam.settings.items() if its.task}
        with_task = bool(tasks) and "task" not in map(str.casefold, columns)
        write([*columns, *["task"] * with_task, *empty, PICKED_AS])
        for place, at_random in chosen:
            cells = [*map(rows[place].cells.get, columns)]
            cells += [tasks.get(responses[place].prompt_id, "")] * with_task
            write([*cells, *[""] * len(empty), RANDOM if at_random else DOUBTFUL])
    drawn = sum(at_random for _, at_random in chosen)
    return drawn, len(chosen) - drawn
