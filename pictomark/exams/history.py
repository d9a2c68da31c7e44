"""Everything that has happened to one response, as an appeal needs it."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, select

from pictomark.db.tables import (
    activations,
    current_results,
    earlier_revisions,
    jobs,
    overrides,
    prompts,
    responses,
    results,
    runs,
)
from pictomark.exams.activation import ActivationKind
from pictomark.exams.exam import Exam
from pictomark.exams.outcomes import as_typed, iso_time
from pictomark.exams.prompt_settings import stored_settings
from pictomark.scoring.results import Result

HistoryEvent = dict[str, Any]  # Its keys depend on its "event". A "result" is a Result.


def history(exam: Exam, response_id: str) -> list[HistoryEvent]:
    """Oldest first. `current` marks the text, result and override that count."""
    events: list[tuple[float, str, HistoryEvent]] = []
    with exam.database.reading() as connection:
        response = exam.response(connection, response_id)
        id_ = response.id
        current = select(current_results.c.result_id, current_results.c.override_id)
        result_id, override_id = connection.execute(
            current.where(current_results.c.response_id == id_)
        ).one_or_none() or (None, None)
        for table, key in (earlier_revisions, "response_id"), (responses, "id"):
            texts = select(table, prompts.c.name.label("prompt")).join(prompts)
            for row in connection.execute(texts.where(table.c[key] == id_)):
                sent = {"revision": row.revision, "prompt_id": row.prompt, "text": row.text}
                sent |= {"question": row.question, "current": table is responses}
                events.append((row.submitted_at, "submitted", sent))
        scored = select(results, runs).select_from(results.outerjoin(runs))
        for row in connection.execute(scored.where(results.c.response_id == id_)):
            result = Result.from_json(row.record)
            made = {"revision": row.revision, "result": result, "run": row.run_id}
            made |= {"run_state": row.state, "current": row.id == result_id}
            events.append((row.scored_at, "scored", made))
            by_run = {"run": row.run_id}
            if row.published_at:
                events.append((row.published_at, "published", by_run | {"by": row.approved_by}))
            if row.undone_at:
                events.append((row.undone_at, row.state, by_run | {"by": row.undone_by}))
        for row in connection.execute(select(overrides).where(overrides.c.response_id == id_)):
            said = {"revision": row.revision, "by": row.examiner, "reason": row.reason}
            if row.decision:
                said |= {"decision": row.decision, "mark": as_typed(row.mark)}
                if row.first_calibration:  # A later result has moved the mark.
                    said |= {"mark": as_typed(row.first_mark), "mark_now": said["mark"]}
                said |= {"current": row.id == override_id}
                said |= {"origin": row.origin} if row.origin else {}
            events.append((row.made_at, "overridden" if row.decision else "withdrawn", said))
            if row.undone_at:
                events.append((row.undone_at, "undone", {"by": row.examiner}))
        failed = select(jobs).where(jobs.c.response_id == id_, jobs.c.failure.is_not(None))
        for row in connection.execute(failed):
            events.append((row.queued_at, "set_aside", {"reason": row.failure}))
        events += _settings_changes(connection, response.prompt_id, min(at for at, _, _ in events))
    events.sort(key=lambda event: event[0])
    return [{"at": iso_time(at), "event": name} | details for at, name, details in events]


def _settings_changes(
    connection: Connection, prompt_id: int, since: float
) -> Iterator[tuple[float, str, HistoryEvent]]:
    ours = select(activations).filter_by(prompt_id=prompt_id, kind=ActivationKind.SETTINGS.value)
    for row in connection.execute(ours.where(activations.c.made_at > since)).all():
        settings = stored_settings(connection, prompt_id, row.version).model_dump(mode="json")
        made = {"by": row.author, "version": row.version, "settings": settings}
        yield row.made_at, "settings_changed", made
