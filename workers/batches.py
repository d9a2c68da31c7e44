"""Scoring one claimed batch, so that a response that breaks the model harms no other."""

import logging
from dataclasses import replace

from encoders.errors import InputError, ModelError, ServiceError
from encoders.pictures import Picture
from scoring.results import Response, Result
from scoring.scorer import Scorer
from workers.jobs import Claim

log = logging.getLogger("pictomark.worker")


def score_claim(scorer: Scorer, claim: Claim) -> dict[int, Result | str]:
    """Each job's result, or the reason why it has none."""
    jobs = claim.jobs
    # Two exams may use one prompt_id for different pictures, so the digest stands in for it.
    responses = [replace(job.response, prompt_id=job.picture_digest) for job in jobs]
    pictures = {job.picture_digest: claim.pictures[job.picture_digest] for job in jobs}
    try:
        results = list(scorer.score_responses(responses, pictures))
    except (ModelError, ServiceError):
        raise  # The worker is at fault, not a response: the batch waits for another try.
    except Exception as error:
        # Any other error's message could quote the learner.
        reason = str(error) if isinstance(error, InputError) else type(error).__name__
        _require_working(scorer, pictures[jobs[0].picture_digest])
    else:
        return {
            job.id: replace(result, prompt_id=job.response.prompt_id)
            for job, result in zip(jobs, results, strict=True)
        }
    if len(jobs) == 1:
        log.error("Set aside stored response %d: %s", jobs[0].id, reason)
        return {jobs[0].id: reason}
    middle = len(jobs) // 2
    first, second = replace(claim, jobs=jobs[:middle]), replace(claim, jobs=jobs[middle:])
    return score_claim(scorer, first) | score_claim(scorer, second)


def _require_working(scorer: Scorer, picture: Picture) -> None:
    """A broken GPU fails on every text, and must not set the whole backlog aside."""
    try:
        list(scorer.score_responses([Response("", "", "A dog is running.")], {"": picture}))
    except InputError:
        return  # This picture is at fault.
    except Exception as error:
        raise ServiceError(f"This worker can't score any text ({error!r}).") from None
