"""Scoring one batch, so that a response that breaks the model harms no other."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby
from operator import itemgetter

from pictomark.calibration.calibration import Calibration
from pictomark.errors import ModelError, PictomarkError, ServiceError
from pictomark.exams.artifacts import ArtifactStore
from pictomark.logs import describe, event_log
from pictomark.scoring.advisories.copying import with_finding, without_finding
from pictomark.scoring.deciding import Decider, RawScores
from pictomark.scoring.results import Result
from pictomark.workers.jobs import JOB_CHARACTERS, Job, Scored
from pictomark.workers.scorers import Scorers, try_out

PICTURES_IN_MEMORY = 32
BATCHES_BEFORE_GROWING = 50
JOBS_AFTER_SLOW_READING = 8
ERRAND_STEP_CHARACTERS = 40_000
log = event_log("worker")


class BrokenWorkerError(PictomarkError):
    """This process can't score anything. After a CUDA fault, only a new process can."""


class BatchScorer:
    def __init__(self, artifacts: ArtifactStore, largest_size: int) -> None:
        self._artifacts, self.scorers = artifacts, Scorers(artifacts)
        self.size = self._largest_size = largest_size  # Of the batches that now fit in memory.
        self._batches_that_fitted = 0

    def score(
        self, calibration: Calibration, jobs: Sequence[Job], reading_seconds: float = math.inf
    ) -> dict[int, Scored | str]:
        """Each job's result, or the reason why it has none.

        If new prompts take over `reading_seconds` to read, some jobs are left for a later batch.
        """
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
            ready, seconds = self._read_prompts(calibration, part, reading_seconds)
            outcomes |= self._isolating(calibration, ready) if ready else {}
            if (reading_seconds := reading_seconds - seconds) < 0:
                break
        self._batches_that_fitted += 1
        if self._batches_that_fitted % BATCHES_BEFORE_GROWING == 0:
            self.size = min(2 * self.size, self._largest_size)
        return outcomes

    def _read_prompts(
        self, calibration: Calibration, jobs: list[Job], allowed: float
    ) -> tuple[list[Job], float]:
        """The jobs whose prompts were read in the seconds allowed, and the seconds taken."""
        scorer, read, seconds = self.scorers.of(calibration), set(), 0.0
        questions = {job.response.prompt_id: job.response.question for job in jobs}
        prompts = self._artifacts.prompts({job.response.prompt_id: job.prompt for job in jobs})
        began = time.monotonic()
        for name, prompt in prompts.items():
            for finished in self.scorers.read_in_steps(scorer, prompt, questions[name]):
                if finished:
                    read.add(name)
                if (seconds := time.monotonic() - began) > allowed:
                    ready = [job for job in jobs if job.response.prompt_id in read]
                    most = None if seconds < 2 * allowed else JOBS_AFTER_SLOW_READING
                    return ready[:most], seconds
        return jobs, seconds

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


class ErrandScorer(BatchScorer):
    """With a worker's own networks, and in steps, between which the worker can serve others."""

    def __init__(
        self, artifacts: ArtifactStore, workers_own: BatchScorer, give_way: Callable[[], None]
    ) -> None:
        super().__init__(artifacts, workers_own.size)
        self.scorers, self._give_way = workers_own.scorers, give_way

    def score(
        self, calibration: Calibration, jobs: Sequence[Job], reading_seconds: float = math.inf
    ) -> dict[int, Scored | str]:
        outcomes: dict[int, Scored | str] = {}
        totals = accumulate(len(job.response.text) + JOB_CHARACTERS for job in jobs)
        numbered = zip((total // ERRAND_STEP_CHARACTERS for total in totals), jobs, strict=True)
        for _, step in groupby(numbered, itemgetter(0)):
            outcomes |= super().score(calibration, [job for _, job in step], reading_seconds)
            self._give_way()
        return outcomes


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
