"""Having a stored exam learn from its responses before `rescore` starts a run."""

import time

from pictomark.calibration.calibration import Calibration
from pictomark.errors import name_a_few
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.cohort.findings import changed_findings, count_findings
from pictomark.exams.cohort.forgetting import start_afresh
from pictomark.exams.cohort.state import (
    ask_to_learn,
    has_news,
    is_learning,
    state_of,
    wrong_pictures,
)
from pictomark.exams.exam import Exam
from pictomark.formats.results.misfits import WARNING
from pictomark.progress import stderr
from pictomark.settings import QueueSettings
from pictomark.workers.learning import Learner
from pictomark.workers.scorers import Scorers
from pictomark.workers.status import living_workers

POLL_SECONDS = 0.2


def learn_first(exam: Exam, settings: QueueSettings, afresh: bool) -> None:
    """The workers do it, or this command where there are none."""
    if afresh:
        start_afresh(exam)
    before = exam.current_calibration(), count_findings(exam)
    if has_news(exam) and not _learnt_by_workers(exam):
        _learner(ArtifactStore(exam.database, settings), exam).learn()
    if (version := exam.current_calibration()) != before[0]:
        stderr.print(f"Learnt the calibration {version} from the exam's responses.")
    if (found := count_findings(exam)) != before[1]:
        stderr.print(f"Responses that match others: {found:,}. The console's Copies page has them.")
    if wrong := wrong_pictures(exam):
        names = name_a_few([each.name for each in wrong])
        stderr.print(f"Warning: {WARNING.format(names)}", style="bold red")


def would_learn(artifacts: ArtifactStore, exam: Exam) -> Calibration:
    """The calibration that a real run would use. Nothing is stored."""
    learning = _learner(artifacts, exam).draft() if has_news(exam) else None
    if learning and learning.findings is not None:
        with exam.database.reading() as connection:
            changed = changed_findings(connection, exam.id, learning.findings, learning.revisions)
        if changed:
            stderr.print(
                f"A real run would also change the advisories about copying on {len(changed):,} "
                "response(s). This report leaves that out."
            )
    return (learning and learning.calibration) or artifacts.calibration(exam.current_calibration())


def _learnt_by_workers(exam: Exam) -> bool:
    """If they have learnt nothing, this command tries, and so can say what is wrong."""
    if not living_workers(exam.database):
        return False
    before = state_of(exam)
    ask_to_learn(exam)
    with stderr.status("A worker is learning from the responses"):
        while is_learning(exam) and living_workers(exam.database):
            time.sleep(POLL_SECONDS)
    return state_of(exam) != before


def _learner(artifacts: ArtifactStore, exam: Exam) -> Learner:
    return Learner(artifacts, Scorers(artifacts), exam)
