"""Learning from a stored exam's responses as a whole: its cohort, and the copies among them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, exists, func, insert, select

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.cohort_fitting import FEWEST_ANSWERS, MOST_REFERENCES
from pictomark.calibration.decisions import Decision
from pictomark.copies.pairs import CopyFinding
from pictomark.copies.search import Script, find_copies
from pictomark.db.dialects import AnyRow, AnySelect, clock
from pictomark.db.tables import activations, current_results, prompts, responses, results, runs
from pictomark.errors import InputError, ModelError, name_a_few
from pictomark.exams.activation import ActivationKind
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.cohort.calibrations import (
    AUTHOR,
    activate_learnt,
    as_self_learnt,
    is_self_learnt,
    without_cohort,
)
from pictomark.exams.cohort.findings import store_findings
from pictomark.exams.cohort.state import (
    CohortState,
    latest_activation,
    prompt_key,
    response_totals,
    store_state,
    stored_state,
    wrong_pictures,
)
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.outcomes import CURRENT_RESULT, pages
from pictomark.exams.prompts import StoredPrompt, prompts_of
from pictomark.exams.rescoring.runs import start_run
from pictomark.exams.rescoring.states import OPEN
from pictomark.exams.shown_prompts import JUDGED_PICTURE
from pictomark.logs import event_log
from pictomark.scoring.advisories.copying import METHOD
from pictomark.scoring.results import Response
from pictomark.workers.scorers import Scorers

GROWTH = 1.5  # Of the answers that can teach, before all results are worth scoring again.
STEP = 2_000  # Responses, between which the worker serves whoever is waiting.
log = event_log("rescoring")


class Learning(NamedTuple):
    """What has been learnt, before it is put in force."""

    state: CohortState
    after_activation: int
    calibration: Calibration | None  # If it is to change.
    findings: list[CopyFinding] | None  # If there was a search.
    revisions: dict[int, int]


class Learner:
    def __init__(
        self,
        artifacts: ArtifactStore,
        scorers: Scorers,
        exam: Exam,
        give_way: Callable[[], None] = lambda: None,
    ) -> None:
        self._artifacts, self._scorers, self._exam = artifacts, scorers, exam
        self._give_way = give_way

    def learn_and_run(self, max_changed: float | None, night: str | None) -> None:
        """With no `max_changed` there is no run."""
        try:
            self.learn()
        except (InputError, ModelError) as error:  # Stale results still need their run.
            log.error("not_learnt", "Exam {exam}: {problem}", exam=self._exam.id, problem=error)
        if max_changed is not None:
            start_run(self._exam, max_changed, night)

    def learn(self) -> None:
        """Live responses get it at once, and stored results in the next run."""
        if learning := self.draft():
            self._put_in_force(learning)

    def draft(self) -> Learning | None:
        """None while a run is open, because a person may be reading its changes."""
        exam = self._exam
        with exam.database.reading() as connection:
            if _has_open_run(connection, exam.id):
                return None
            before, totals = stored_state(connection, exam.id), response_totals(connection, exam.id)
            activation, version = (
                latest_activation(connection, exam.id),
                exam.calibration(connection),
            )
            kind = ActivationKind.CALIBRATION.value
            chosen = latest_activation(connection, exam.id, kind=kind, undoes=False)
        in_force, state = self._artifacts.calibration(version), before.model_copy()
        if in_force.format == 1:  # An upgrade changes no exam unasked.
            return None
        state.totals, calibration = totals, None
        revisions: dict[int, int] = {}
        findings = self._search(totals.last, revisions) if totals != before.totals else None
        ours = is_self_learnt(in_force, exam.id)
        if ours or not (in_force.exam or in_force.cohort):
            answers = self._answers(totals.last)
            replaced = chosen > before.activation and not ours
            if (answers and replaced) or has_grown(before.answers, answers):
                learnt, state.wrong_pictures = self._cohort(in_force, answers, totals.last)
                state.answers = answers
                if learnt.curves != in_force.curves:
                    noted = as_self_learnt(learnt, exam.id, activation)
                    calibration = noted if learnt.cohort else learnt
        return Learning(state, activation, calibration, findings, revisions)

    def _put_in_force(self, learning: Learning) -> None:
        exam, (state, activation, calibration, findings, revisions) = self._exam, learning
        with exam.lock(LockMode.ALONE) as connection:
            read = select(func.count()).where(responses.c.exam_id == exam.id)
            left = connection.scalar(read.where(responses.c.id <= state.totals.last))
            erased_meanwhile = left != state.totals.stored
            if (
                erased_meanwhile
                or latest_activation(connection, exam.id) != activation
                or _has_open_run(connection, exam.id)
            ):
                return
            if calibration:
                activate_learnt(connection, exam.id, calibration)
            if findings is not None and store_findings(connection, exam.id, findings, revisions):
                # A night that follows an undone run goes ahead only after an activation.
                row = {"exam_id": exam.id, "kind": "copies", "version": METHOD, "author": AUTHOR}
                connection.execute(
                    insert(activations), row | {"undoes": False, "made_at": clock(connection)}
                )
            state.activation = latest_activation(connection, exam.id, undoes=False)
            store_state(connection, exam.id, state)
        if calibration:
            message = "Exam {exam} has learnt the calibration {version} from its responses."
            log.info("cohort_learnt", message, exam=exam.id, version=calibration.version)
        if wrong := wrong_pictures(exam):
            message = "Exam {exam} probably has the wrong picture for {prompts}."
            names = name_a_few([each.name for each in wrong])
            log.warning("wrong_picture", message, exam=exam.id, prompts=names)

    def _search(self, last: int, revisions: dict[int, int]) -> list[CopyFinding]:
        """`revisions` is filled in."""

        def scripts() -> Iterator[Script]:
            query = select(*responses.c["id", "revision", "candidate", "prompt_id"])
            for row in self._rows(query.add_columns(*responses.c["text", "question"]), last):
                if row.revision > 1:
                    revisions[row.id] = row.revision
                yield Script(
                    row.id, row.candidate or "", str(row.prompt_id), row.text, row.question
                )

        return list(find_copies(scripts(), self._give_way))

    def _answers(self, last: int) -> dict[str, int]:
        """How many each picture has, if that is enough."""
        counts = _scorable(responses.c.prompt_id, func.count()).group_by(responses.c.prompt_id)
        ours = counts.where(responses.c.exam_id == self._exam.id, responses.c.id <= last)
        with self._exam.database.reading() as connection:
            by_prompt: dict[int, int] = dict(connection.execute(ours).all())
        answers: Counter[str] = Counter()
        for each in prompts_of(self._exam):
            answers[prompt_key(each)] += by_prompt.get(each.id, 0)
        return {key: count for key, count in answers.items() if count >= FEWEST_ANSWERS}

    def _cohort(
        self, in_force: Calibration, answers: Mapping[str, int], last: int
    ) -> tuple[Calibration, list[str]]:
        """With the keys of the prompts whose picture is probably wrong."""
        from pictomark.calibrating.unlabelled import learn_cohort  # It loads torch.

        ample: dict[str, StoredPrompt] = {
            each.name: each for each in prompts_of(self._exam) if prompt_key(each) in answers
        }
        columns = responses.c.name, prompts.c.name, *responses.c["text", "question", "min_words"]
        rows = self._rows(_scorable(responses.c.id, *columns), last)
        learnt = learn_cohort(
            self._scorers.of(without_cohort(in_force, self._exam.id)),
            (Response(*row[1:]) for row in rows if row[2] in ample),
            self._artifacts.prompts({name: each.version for name, each in ample.items()}),
            after_chunk=self._give_way,
        )
        return learnt.calibration, [prompt_key(ample[name]) for name in learnt.wrong_pictures]

    def _rows(self, query: AnySelect, last: int) -> Iterator[AnyRow]:
        for page in pages(self._exam, query.where(responses.c.id <= last), STEP):
            yield from page
            self._give_way()


def has_grown(before: Mapping[str, int], now: Mapping[str, int]) -> bool:
    """Whether another picture has enough answers, or those that can teach are many more."""

    def teaching(answers: Mapping[str, int]) -> int:
        return sum(min(count, MOST_REFERENCES) for count in answers.values())

    return before.keys() != now.keys() or teaching(now) >= GROWTH * teaching(before) > 0


def _scorable(*columns: Any) -> AnySelect:
    """Only what has been scored, so that no response that breaks the model can stop the rest."""
    joined = responses.join(prompts).join(current_results).join(results, CURRENT_RESULT.onclause)
    scored = select(*columns).select_from(joined).where(prompts.c.picture == JUDGED_PICTURE)
    return scored.where(results.c.decision != Decision.UNSCORABLE.value)


def _has_open_run(connection: Connection, exam_id: int) -> bool:
    found = exists().where(runs.c.exam_id == exam_id, runs.c.state.in_(OPEN))
    return bool(connection.scalar(select(found)))
