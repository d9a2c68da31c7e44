"""What a worker does for each kind of errand."""

from collections.abc import Callable
from typing import NamedTuple

from pictomark.calibrating.fittings import note_failure
from pictomark.errors import InputError
from pictomark.exams.artifacts import ArtifactStore, PromptVersion
from pictomark.exams.errands import ErrandKind, Json
from pictomark.exams.exam import Exam
from pictomark.scoring.results import Response
from pictomark.workers.batches import BatchScorer
from pictomark.workers.dry_run import compare_again
from pictomark.workers.learning import Learner


class ErrandContext(NamedTuple):
    artifacts: ArtifactStore
    batches: BatchScorer
    exam: Exam
    give_way: Callable[[], None]  # A long errand calls it between steps, outside any transaction.


def _try_answer(context: ErrandContext, given: Json) -> Json:
    artifacts, response = context.artifacts, Response(**given["response"])
    scorer = context.batches.scorers.of(artifacts.calibration(given["calibration"]))
    prompts = artifacts.prompts({response.prompt_id: PromptVersion(*given["prompt"])})
    [result] = scorer.score_responses([response], prompts)
    return result.to_dict()


def _summarise(context: ErrandContext, given: Json) -> Json:
    artifacts, name = context.artifacts, given["name"]
    scorer = context.batches.scorers.of(artifacts.calibration(given["calibration"]))
    prompt = artifacts.prompts({name: PromptVersion(*given["prompt"])})[name]
    return scorer.summary(prompt, given["question"]).model_dump(mode="json")


def _fit(context: ErrandContext, given: Json) -> Json:
    from pictomark.workers.fitting import fit_stored_exam  # It loads torch.

    artifacts, batches, exam, give_way = context
    try:
        fit_stored_exam(artifacts, batches, exam, given["fitting"], give_way)
    except InputError as error:
        note_failure(exam.database, given["fitting"], str(error))
    return {}


def _compare(context: ErrandContext, given: Json) -> Json:
    artifacts, batches, exam, give_way = context
    compare_again(artifacts, batches, exam, given["fitting"], give_way)
    return {}


def _learn(context: ErrandContext, given: Json) -> Json:
    artifacts, batches, exam, give_way = context
    Learner(artifacts, batches.scorers, exam, give_way).learn_and_run(**given)
    return {}


HANDLERS: dict[ErrandKind, Callable[[ErrandContext, Json], Json]] = {
    ErrandKind.TRY: _try_answer,
    ErrandKind.SUMMARISE: _summarise,
    ErrandKind.FIT: _fit,
    ErrandKind.COMPARE: _compare,
    ErrandKind.LEARN: _learn,
}
