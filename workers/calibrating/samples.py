"""Drawing the stored responses that examiners should label."""

import secrets

from sqlalchemy import func, select

from calibration.choosing import Candidate, choose
from encoders.errors import InputError
from workers.exams import Exam, Turn
from workers.library import Library
from workers.outcomes import STANDING, pages
from workers.store.dialects import among, upsert
from workers.store.examining_tables import samples
from workers.store.tables import responses, results, standings

MOST_IN_A_DRAW = 5_000


def draw_sample(library: Library, exam: Exam, at_random: int, doubtful: int) -> int:
    """Add to the exam's sample, and return how many were added.

    Responses that already have a verdict can be drawn too, or the sample would lack flagged ones.
    """
    if not (1 <= at_random <= MOST_IN_A_DRAW and 0 <= doubtful <= MOST_IN_A_DRAW):
        raise InputError(f"Draw from 1 to {MOST_IN_A_DRAW:,} responses at a time.")
    ids, candidates = [], []
    found = select(*responses.c["id", "prompt_id", "text"], standings.c.override_id)
    found = found.add_columns(*results.c["relevance", "calibration", "picture"], samples.c.place)
    joined = responses.join(standings).join(results, STANDING.onclause).outerjoin(samples)
    for page in pages(exam, found.select_from(joined).where(samples.c.at_random.is_not(True))):
        for id_, prompt_id, text, verdict, relevance, version, picture, place in page:
            thresholds = library.calibration(version).thresholds(picture)
            teaches_more = verdict is None and place is None
            ids.append(id_)
            candidates.append(
                Candidate.of(str(prompt_id), text, relevance if teaches_more else None, thresholds)
            )
    if not (chosen := choose(candidates, at_random, doubtful, secrets.randbits(64))):
        raise InputError("There is no scored response left to draw.")
    with exam.turn(Turn.ADDING) as connection:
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
