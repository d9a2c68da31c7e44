"""Scoring one batch, so that a response that breaks the model harms no other."""

import sys
from collections.abc import Iterator, Sequence

from pictomark.calibration.calibration import Calibration
from pictomark.errors import ModelError, PictomarkError, ServiceError
from pictomark.exams.artifacts import ArtifactStore
from pictomark.logs import describe, event_log
from pictomark.scoring.advisories.copying import with_finding, without_finding
from pictomark.scoring.deciding import Decider, RawScores
from pictomark.scoring.results import Result
from pictomark.workers.jobs import Job, Scored
from pictomark.workers.scorers import Scorers, try_out

PICTURES_IN_MEMORY = 32
BATCHES_BEFORE_GROWING = 50
log = event_log("worker")


class BrokenWorkerError(PictomarkError):
    """This process can't score anything. After a CUDA fault, only a new process can."""


class BatchScorer:
    def __init__(self, artifacts: ArtifactStore, largest_size: int) -> None:
        self._artifacts, self.scorers = artifacts, Scorers(artifacts)
        self.size = self._largest_size = largest_size  # Of the batches that now fit in memory.
        self._batches_that_fitted = 0

    def score(self, calibration: Calibration, jobs: Sequence[Job]) -> dict[int, Scored | str]:
        """Each job's result, or the reason why it has none."""
        outcomes: dict[int, Scored | str] = {}
        decider = Decider(calibration)
        for id_, _, (_, picture, settings), response, copies, earlier in jobs:
            if not earlier:
                continue
            alone = without_finding(Result.from_json(earlier.record))
            stored = alone, RawScores.from_json(earlier.raw_scores)
            if result := decider.regraded(response.text, picture, *stored, settings):
                outcomes[id_] = Scored.of(with_finding(result, copies), earlier.raw_scores)
        for part in _by_pictures([job for job in jobs if job.id not in outcomes]):
            outcomes |= self._isolating(calibration, part)
        self._batches_that_fitted += 1
        if self._batches_that_fitted % BATCHES_BEFORE_GROWING == 0:
            self.size = min(2 * self.size, self._largest_size)
        return outcomes

    def _isolating(self, calibration: Calibration, jobs: Sequence[Job]) -> dict[int, Scored | str]:
        scorer = self.scorers.of(calibration)
        prompts = self._artifacts.prompts({job.response.prompt_id: job.prompt for job in jobs})
        try:
            results = scorer.score_with_raw_scores([job.response for job in jobs], prompts)
            return {
                job.id: Scored.of(with_finding(result, job.copies), raw_scores.to_json())
                for job, (result, raw_scores) in zip(jobs, results, strict=True)
            }
        except (ModelError, ServiceError):
            raise  # The worker is at fault, not a response: the batch waits for another try.
        except Exception as error:
            reason, too_large = describe(error), _is_out_of_memory(error)
        # Out here, the error no longer keeps the failed batch's tensors alive.
        if too_large and len(jobs) > 1:
            self.size, self._batches_that_fitted = min(self.size, (len(jobs) + 1) // 2), 0
            log.warning("out_of_memory", "Out of memory. Batches shrink to {size}.", size=self.size)
        else:
            try:
                try_out(scorer)
            except Exception as error:
                raise BrokenWorkerError(f"This worker can't score any text ({error!r}).") from None
            if len(jobs) == 1:
                return {jobs[0].id: reason}
            if len(prompts) == 1:
                try:
                    try_out(scorer, *prompts.values())
                except Exception as error:
                    return dict.fromkeys([job.id for job in jobs], describe(error))
        middle = len(jobs) // 2
        first = self._isolating(calibration, jobs[:middle])
        return first | self._isolating(calibration, jobs[middle:])


def _by_pictures(jobs: list[Job]) -> Iterator[list[Job]]:
    """Parts that have few enough pictures, with each picture's jobs together.

    A prompt has one version in each part, though a job may be for a picture that it had before.
    """
    versions = {job.prompt.id: job.prompt for job in jobs}
    if others := [job for job in jobs if job.prompt != versions[job.prompt.id]]:
        yield from _by_pictures(others)
    groups: dict[str, list[Job]] = {}
    for job in jobs:
        if job.prompt == versions[job.prompt.id]:
            groups.setdefault(job.prompt.picture, []).append(job)
    each = list(groups.values())
    for start in range(0, len(each), PICTURES_IN_MEMORY):
        yield [job for group in each[start : start + PICTURES_IN_MEMORY] for job in group]


def _is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, (MemoryError, sys.modules["torch"].OutOfMemoryError))
