"""What the console does outside a request: trying answers, fitting, and deleting what expires."""

from concurrent.futures import Future
from contextlib import suppress
from threading import Event, Thread

from pictomark.calibrating.fittings import begin_fitting, keep_alive, note_failure
from pictomark.errors import InputError, ServiceError
from pictomark.exams.exam import Exam
from pictomark.exams.expiry import delete_expired
from pictomark.exams.prompts import Prompt
from pictomark.logs import describe, event_log
from pictomark.scoring.results import Record, Response
from pictomark.server.console.helper import Bench, Helper
from pictomark.server.context import AppContext

CHORES_SECONDS = 20
_BROKEN = "The server couldn't finish, and its log says why. No label is lost, so fit again."
log = event_log("console")


class Background:
    def __init__(self, context: AppContext) -> None:
        self._database = context.database
        # The spare starts only if someone tries an answer during a fitting.
        self._helper, self._spare = Helper(context.settings), Helper(context.settings)
        self._fittings: set[int] = set()
        self._unready: dict[tuple[str, Response, str], Future[Record]] = {}
        self._closing, self._chores = Event(), Thread(target=self._do_chores, daemon=True)

    def start(self) -> None:
        self._chores.start()

    def close(self) -> None:
        self._closing.set()
        self._helper.close()
        self._spare.close()
        self._chores.join()

    def try_answer(self, calibration: str, prompt: Prompt, text: str, wait: float) -> Record | None:
        """None if it isn't ready in time. Asking again then takes up the same work."""
        response = Response("tried", prompt.name, text, prompt.question, prompt.min_words)
        helper = self._spare if self._fittings else self._helper
        task = calibration, response, prompt.picture
        scoring = self._unready.pop(task, None) or helper.submit(_score, *task)
        try:
            return scoring.result(wait)
        except TimeoutError:
            self._unready[task] = scoring
            return None

    def fit(self, exam: Exam, author: str) -> None:
        """It returns at once. The database tells every server of the progress."""
        fitting = begin_fitting(exam, author)
        self._fittings.add(fitting)
        done = self._helper.submit(_fit, exam.organisation, exam.id, fitting)
        done.add_done_callback(lambda _: self._conclude(fitting, done.exception()))

    def _conclude(self, fitting: int, error: BaseException | None) -> None:
        self._fittings.discard(fitting)
        if error:
            theirs = isinstance(error, InputError)
            if not theirs:
                log.error("fitting_failed", "{problem}", problem=describe(error))
            with suppress(ServiceError):  # Its silence then says as much.
                note_failure(self._database, fitting, str(error) if theirs else _BROKEN)

    def _do_chores(self) -> None:
        while not self._closing.wait(CHORES_SECONDS):
            self._unready = {
                task: its for task, its in self._unready.copy().items() if not its.done()
            }
            with suppress(ServiceError):
                keep_alive(self._database, self._fittings.copy())
                delete_expired(self._database)


def _score(bench: Bench, calibration: str, response: Response, picture: str) -> Record:
    scorer = bench.batches.scorers.of(bench.artifacts.calibration(calibration))
    pictures = bench.artifacts.pictures({response.prompt_id: picture})
    [result] = scorer.score_responses([response], pictures)
    return result.to_dict()


def _fit(bench: Bench, organisation: str, exam: int, fitting: int) -> None:
    from pictomark.workers.fitting import fit_stored_exam

    fit_stored_exam(*bench, Exam.numbered(bench.artifacts.database, organisation, exam), fitting)
