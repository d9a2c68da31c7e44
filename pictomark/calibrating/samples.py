"""Drawing the stored responses that examiners should label."""

import secrets

from sqlalchemy import func, select

from pictomark.calibration.sampling import Candidate, choose
from pictomark.db.dialects import among, upsert
from pictomark.db.review_tables import samples
from pictomark.db.tables import current_results, responses, results
from pictomark.errors import InputError
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.outcomes import CURRENT_RESULT, pages

MOST_IN_A_DRAW = 5_000


def draw_sample(artifacts: ArtifactStore, exam: Exam, at_random: int, doubtful: int) -> int:
    """Add to the exam's sample, and return how many were added.

    Responses that already have a verdict can be drawn too, or the sample would lack flagged ones.
    """
    if not (1 <= at_random <= MOST_IN_A_DRAW and 0 <= doubtful <= MOST_IN_A_DRAW):
        raise InputError(f"Draw from 1 to {MOST_IN_A_DRAW:,} responses at a time.")
    ids, candidates = [], []
    found = select(*responses.c["id", "prompt_id", "text"], current_results.c.override_id)
    found = found.add_columns(*results.c["relevance", "calibration", "picture"], samples.c.place)
    joined = (
        responses.join(current_results).join(results, CURRENT_RESULT.onclause).outerjoin(samples)
    )
    for page in pages(exam, found.select_from(joined).where(samples.c.at_random.is_not(True))):
        for id_, prompt_id, text, verdict, relevance, version, picture, place in page:
            thresholds = artifacts.calibration(version).thresholds(picture)
            teaches_more = verdict is None and place is None
            ids.append(id_)
            candidates.append(
                Candidate.of(str(prompt_id), text, relevance if teaches_more else None, thresholds)
            )
    if not (chosen := choose(candidates, at_random, doubtful, secrets.randbits(64))):
        raise InputError("There is no scored response left to draw.")
    with exam.lock(LockMode.ADDING) as connection:
        wanted = among(connection, responses.c.id, [ids[at] for at, _ in chosen])
        unerased = set(connection.scalars(select(responses.c.id).where(wanted)))
        last = select(func.max(samples.c.place)).where(samples.c.exam_id == exam.id)
        rows = [
            {"response_id": ids[at], "exam_id": exam.id, "place": place, "at_random": randomly}
            for place, (at, randomly) in enumerate(chosen, start=(connection.scalar(last) or 0) + 1)
            if ids[at] in unerased
        ]
        add = upsert(connection, samples)
        again = {name: add.excluded[name] for name in ("place", "at_random")}
        if rows:
            connection.execute(
                add.on_conflict_do_update(index_elements=["response_id"], set_=again), rows
            )
    return len(rows)
