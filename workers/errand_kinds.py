"""What a worker does for each kind of errand."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from pictomark.calibrating.fittings import note_failure
from pictomark.errors import InputError
from pictomark.exams.artifacts import ArtifactStore, PromptVersion
from pictomark.exams.errands import ErrandKind, Json
from pictomark.exams.exam import Exam
from pictomark.scoring.prompts import Prompt
from pictomark.scoring.results import Response
from pictomark.workers.batches import BatchScorer
from pictomark.workers.dry_run import compare_again
from pictomark.workers.learning import Learner

if TYPE_CHECKING:
    from pictomark.scoring.scorer import Scorer


class ErrandContext(NamedTuple):
    artifacts: ArtifactStore
    batches: BatchScorer
    exam: Exam
    give_way: Callable[[], None]  # An errand calls it between steps, outside any transaction.


def _try_answer(context: ErrandContext, given: Json) -> Json:
    response = Response(**given["response"])
    scorer, prompt = _read_prompt(context, given, response.prompt_id, response.question)
    [result] = scorer.score_responses([response], {response.prompt_id: prompt})
    return result.to_dict()


def _summarise(context: ErrandContext, given: Json) -> Json:
    scorer, prompt = _read_prompt(context, given, given["name"], given["question"])
    return scorer.summary(prompt, given["question"]).model_dump(mode="json")


def _read_prompt(
    context: ErrandContext, given: Json, name: str, question: str
) -> tuple["Scorer", Prompt]:
    artifacts, scorers = context.artifacts, context.batches.scorers
    scorer = scorers.of(artifacts.calibration(given["calibration"]))
    prompt = artifacts.prompts({name: PromptVersion(*given["prompt"])})[name]
    for finished in scorers.read_in_steps(scorer, prompt, question):
        if not finished:
            context.give_way()
    return scorer, prompt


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
