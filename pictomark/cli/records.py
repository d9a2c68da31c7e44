"""`pictomark override`, `history` and `erase`."""

import json
import sys
from typing import Annotated, Any

from typer import Option, confirm

from pictomark.calibration.decisions import Decision
from pictomark.cli import options
from pictomark.cli.output import printable
from pictomark.cli.settings_options import EXAMS, with_settings
from pictomark.cli.storage import open_database, open_exam
from pictomark.errors import InputError, NotFoundError, name_a_few
from pictomark.formats.results.wording import describe_decision
from pictomark.progress import stderr
from pictomark.scoring.results import Result
from pictomark.settings import QueueSettings

ResponseId = Annotated[str, Option(metavar="ID", help="The response_id.")]


@with_settings(EXAMS)
def override(
    settings: QueueSettings,
    exam: options.ExamName,
    response: ResponseId,
    by: Annotated[str, Option(metavar="NAME", help="The examiner.")],
    reason: Annotated[str, Option(metavar="TEXT", help="The reason, for the history.")],
    decision: Annotated[
        Decision | None,
        Option(case_sensitive=False, metavar="VERDICT", help=f"One of: {', '.join(Decision)}."),
    ] = None,
    mark: Annotated[
        float | None, Option(help="By default, the mark that goes with the verdict.")
    ] = None,
    withdraw: Annotated[
        bool,
        Option("--withdraw", help="Withdraw the verdict, so that Pictomark's decision counts."),
    ] = False,
) -> None:
    """Record an examiner's verdict, which replaces Pictomark's decision and mark.

    Re-scoring never undoes a verdict.
    """
    from pictomark.exams import overrides
    from pictomark.exams.artifacts import ArtifactStore

    if withdraw == bool(decision):
        raise InputError("Give either --decision or --withdraw.")
    with open_exam(settings, exam) as stored:
        artifacts = ArtifactStore(stored.database, settings)
        overrides.override(artifacts, stored, response, decision, mark, examiner=by, reason=reason)
    stderr.print(
        f"The verdict is now “{describe_decision(decision)}”."
        if decision
        else "Pictomark's decision counts again."
    )
    if decision is Decision.REVIEW or (decision is Decision.UNSCORABLE and mark is None):
        stderr.print("Unless it is blank, it waits for an examiner until it has a final mark.")
    elif decision is Decision.OFF_TOPIC and mark is not None:
        stderr.print(f"Its mark is {mark:g}. Without --mark, off topic gets the worst mark.")


@with_settings(EXAMS)
def history(settings: QueueSettings, exam: options.ExamName, response: ResponseId) -> None:
    """Show every text, result and verdict that a response has had.

    A terminal shows sentences. A pipe gets JSON Lines, with every detail.
    """
    from pictomark.exams.history import history as events_of

    with open_exam(settings, exam) as stored:
        for event in events_of(stored, response):
            if sys.stdout.isatty():
                print(printable(_in_words(event)))
            else:
                print(json.dumps(event, default=Result.to_dict))


def _outcome(decision: str, mark: float | None) -> str:
    return f"{describe_decision(decision)}, {'no mark' if mark is None else f'mark {mark}'}"


def _in_words(event: dict[str, Any]) -> str:
    name = event["event"]
    if result := event.get("result"):
        versions = ", ".join(
            f"{kind} {version}" for kind, version in result.versions.by_kind().items()
        )
        run = f" in run {event['run']}" if event["run"] else ""
        what = f"scored{run}: {_outcome(result.decision, result.mark)} ({versions})"
    elif name == "submitted":
        what = f"revision {event['revision']} submitted: {event['text']}"
    elif name == "overridden":
        now = f" (now {event['mark_now']})" if "mark_now" in event else ""
        what = f"{event['by']} gave the verdict {_outcome(event['decision'], event['mark'])}{now}"
        what += f": {event['reason']}"
    elif name == "withdrawn":
        what = f"{event['by']} withdrew the verdict: {event['reason']}"
    elif name == "settings_changed":
        what = f"{event['by']} changed the prompt's settings ({event['version'] or 'none set'})"
    elif name == "undone":
        what = f"{event['by']} undid their last step, so the result went back to what it was"
    elif name == "set_aside":
        what = f"set aside: {event['reason']}"
    else:
        what = f"run {event['run']} {name.replace('_', ' ')}"
        what += f" by {event['by']}" if event["by"] else ""
    return f"{event['at']}  {what}{'  [current]' if event.get('current') else ''}"


@with_settings(EXAMS)
def erase(
    settings: QueueSettings,
    exam: Annotated[
        str | None,
        Option(metavar="NAME", help="The exam. With no other option, all of it is erased."),
    ] = None,
    candidate: Annotated[
        str | None, Option(metavar="ID", help="This candidate_id, in --exam or in every exam.")
    ] = None,
    response: Annotated[str | None, Option(metavar="ID", help="One response of --exam.")] = None,
    old_calibrations: Annotated[
        bool, Option("--old-calibrations", help="Only the calibrations that --exam has replaced.")
    ] = False,
    yes: Annotated[bool, Option("--yes", help="Don't ask first.")] = False,
) -> None:
    """Erase a candidate, a response or a whole exam, with all its history, permanently."""
    from pictomark.exams import erasure
    from pictomark.exams.exam import Exam
    from pictomark.exams.old_calibrations import TRACES_STAY, has_traces

    if old_calibrations:
        if exam is None or (candidate, response) != (None, None):
            raise InputError("Give --old-calibrations with --exam, and nothing else to erase.")
        _erase_old_calibrations(settings, exam, yes)
        return
    traced = []
    # An empty variable in a script must not widen this to the whole exam, or to every exam.
    if (exam is None and candidate is None) or None not in (candidate, response):
        raise InputError("Give --exam, or --candidate, or --exam with --candidate or --response.")
    with open_database(settings) as database:
        named = None if exam is None else Exam.named(database, settings.organisation, exam)
        if named and candidate is None and response is None:
            _require_consent(f"the whole exam {exam!r}", yes)
            erased = erasure.erase_exam(named)
        else:
            which = erasure.belonging_to(candidate=candidate, response_id=response)
            found = erasure.count_by_exam(
                [named] if named else Exam.of(database, settings.organisation), which
            )
            if not found:
                kind = "response_id" if candidate is None else "candidate_id"
                raise NotFoundError(f"Nothing there has the {kind} {candidate or response!r}.")
            names = name_a_few([each.name for each in found])
            _require_consent(f"{sum(found.values()):,} response(s) in {names}", yes)
            erased = erasure.erase_responses(database, found, which)
            traced = [each.name for each in found if has_traces(each)]
    stderr.print(f"Erased {erased:,} response(s). Backups and exported files still hold them.")
    if traced:
        stderr.print(TRACES_STAY.format(exam=name_a_few(traced)))


def _erase_old_calibrations(settings: QueueSettings, exam: str, yes: bool) -> None:
    from pictomark.exams.old_calibrations import erase_old_calibrations

    with open_exam(settings, exam) as stored:
        _require_consent(f"the earlier calibrations of {exam!r}", yes)
        erased, needed = erase_old_calibrations(stored)
    stderr.print(f"Erased {len(erased):,} calibration(s). No run can be rolled back to them.")
    if needed:
        stderr.print(f"Kept {name_a_few(needed)}, which this exam or another still needs.")


def _require_consent(what: str, given: bool) -> None:
    if not given and not sys.stdin.isatty():
        raise InputError(f"This would erase {what} permanently. Add --yes to do so.")
    if not given:
        confirm(f"Erase {what} for good?", abort=True, err=True)
