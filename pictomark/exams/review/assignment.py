"""Handing each examiner a response that no colleague is reading."""

from sqlalchemy import ColumnElement, Connection, select

from pictomark.accounts.people import Person
from pictomark.db.dialects import clock, upsert
from pictomark.db.people_tables import persons
from pictomark.db.review_tables import attentions
from pictomark.exams.exam import LockMode
from pictomark.exams.review.browsing import Selection

HELD_SECONDS = 300


def hand_out(selection: Selection, person: Person, after: int = 0) -> int | None:
    """The next that is free. If colleagues hold all the rest, one of those."""
    exam = selection.exam
    with exam.database.reading() as connection:  # A search is too slow to hold up the writers.
        held = connection.scalars(
            select(attentions.c.response_id).where(_others(connection, person))
        )
        candidates = selection.after(connection, after, len(held.all()) + 2)
    if not candidates:
        return None
    with exam.lock(LockMode.SHARED) as connection:
        taken = select(attentions.c.response_id).where(_others(connection, person))
        held_now = set(connection.scalars(taken))
        chosen = min(candidates, key=held_now.__contains__)
        hold = {"response_id": chosen, "expires_at": clock(connection) + HELD_SECONDS}
        new = upsert(connection, attentions).values(person_id=person.id, **hold)
        connection.execute(new.on_conflict_do_update(index_elements=["person_id"], set_=hold))
    return chosen


def also_reading(connection: Connection, person: Person, response: int) -> list[str]:
    names = select(persons.c.name).select_from(attentions.join(persons))
    holding = attentions.c.response_id == response
    return list(connection.scalars(names.where(holding, _others(connection, person))))


def _others(connection: Connection, person: Person) -> ColumnElement[bool]:
    return (attentions.c.person_id != person.id) & (attentions.c.expires_at > clock(connection))
