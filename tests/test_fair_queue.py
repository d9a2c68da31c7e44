"""Who goes first, among organisations, exams, errands and those who wait."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import event, select

from benchmarks.servers import eventually
from pictomark.db.tables import responses, results
from pictomark.encoders.pictures import Picture
from pictomark.exams.errands import ErrandKind, add_errand
from pictomark.exams.exam import LockMode
from pictomark.exams.queueing import Priority
from pictomark.exams.submission import add_responses, store_submission
from pictomark.scoring.prompts import Prompt
from pictomark.workers import batches, errand_kinds, loop
from pictomark.workers.fair_share import (
    MAX_BATCH_CHARACTERS,
    MOST_SECONDS_AHEAD,
    TURN_SECONDS,
    Demand,
    FairShare,
)
from tests.queueing import ON_TOPIC, PICTURES, answers, entry


def order_scored(desk):
    scored = select(responses.c.name).join(results).order_by(results.c.id)
    with desk.database.reading() as connection:
        return list(connection.scalars(scored))


def named(prefix, count):
    return [entry(f"{prefix}{n}") for n in range(count)]


def served(demands, seconds, turns, caught_up=lambda _: False):
    """Each turn's demand and length, where none ever runs out of work."""
    shares = FairShare()
    for _ in range(turns):
        chosen = shares.choose(demands)
        shares.charge(chosen, taken := seconds(chosen), caught_up=caught_up(chosen))
        yield chosen, taken


def test_organisations_get_equal_time_however_many_exams_they_have():
    rng = random.Random(0)
    for _ in range(10):
        counts = {f"board {n}": rng.randint(1, 4) for n in range(rng.randint(2, 5))}
        owners = [name for name, count in counts.items() for _ in range(count)]
        demands = [Demand(Priority.BULK, id_, name) for id_, name in enumerate(owners)]
        time = Counter()
        for demand, seconds in served(demands, lambda _: rng.uniform(0.4, 0.9), 1_000):
            time[demand] += seconds
        for demand in demands:
            due = time.total() / len(counts) / counts[demand.organisation]
            assert 0.8 < time[demand] / due < 1.2


def test_a_stream_of_people_who_wait_is_served_each_turn_and_leaves_the_bulk_its_rate():
    bulk, live = Demand(Priority.BULK, 1, "a"), Demand(Priority.AWAITED, 1, "a")
    turns = served([bulk, live], {bulk: TURN_SECONDS, live: 0.04}.get, 20, lambda d: d == live)
    assert [demand for demand, _ in turns] == [live, bulk] * 10


def test_a_flood_of_people_who_wait_cant_stop_the_others_for_long():
    bulk, flood = Demand(Priority.BULK, 1, "a"), Demand(Priority.AWAITED, 2, "b")
    turns = [demand for demand, _ in served([bulk, flood], lambda _: 1, 20)]
    assert turns == ([flood] * MOST_SECONDS_AHEAD + [bulk]) * 5


def test_a_candidate_goes_before_an_examiners_errand_but_a_flood_doesnt():
    errand, live = Demand(Priority.AWAITED, 1, "a", None), Demand(Priority.AWAITED, 2, "b")
    turns = [demand for demand, _ in served([errand, live], lambda _: 1, 6)]
    assert (turns[0], errand in turns) == (live, True)


def test_a_trickle_is_served_after_every_slow_step_of_anothers_errands():
    bulk, errand = Demand(Priority.BULK, 1, "a"), Demand(Priority.AWAITED, 1, "a", None)
    live = Demand(Priority.AWAITED, 2, "b")
    seconds = {bulk: 1, errand: 2, live: 0.04}
    turns = [demand for demand, _ in served([*seconds], seconds.get, 40, lambda d: d == live)]
    assert turns[::2] == [live] * 20
    assert set(turns[1::2]) == {bulk, errand}


def test_a_batch_is_sized_to_take_one_turn():
    shares, demand = FairShare(), Demand(Priority.BULK, 1, "a")
    for per_second, fitting in (100_000, 90_000), (10_000, 9_000), (10**8, MAX_BATCH_CHARACTERS):
        for _ in range(8):
            size = shares.characters(demand)
            shares.note_pace(demand, size, size / per_second)
        assert abs(shares.characters(demand) - fitting) <= 1


def test_a_bulk_upload_holds_up_neither_its_own_exam_nor_another_organisation(desk):
    desk.loop = desk.new_loop(batch_size=10)
    desk.submit(named("bulk", 60))
    store_submission(desk.artifacts, "other", "x", named("other", 10), PICTURES)
    desk.submit([entry("alone")])
    add_responses(desk.exam, [entry("awaited")], awaited=True)
    desk.loop.work()
    order = order_scored(desk)
    assert order[:2] == ["awaited", "alone"]
    assert order.index("other9") < order.index("bulk20")
    assert len(set(order)) == 72


def test_waiting_requests_go_first_and_hold_no_thread(site):
    desk, wanted = site.desk, [f"r{n}" for n in range(150, 200)]
    desk.submit(answers(200))
    with ThreadPoolExecutor(len(wanted)) as pool:
        path = "/v1/exams/x/responses/{}?wait=60".format
        replies = pool.map(lambda name: site.call("GET", path(name)), wanted)
        eventually(lambda: len(site.context.waiting_room._waiters) == len(wanted))
        assert site.call("GET", "/v1/exams/x")["waiting"] == 200
        desk.finish(desk.queue().claim(200))
        assert {reply["status"] for reply in replies} == {"scored"}
    assert order_scored(desk) == wanted


def test_a_claim_takes_the_same_steps_at_any_backlog(embedded_desk):
    desk, steps = embedded_desk, Counter()

    def count_steps(connection, *_):
        connection.set_progress_handler(lambda: steps.update([backlog]), 10)

    for backlog in 100, 5_000:
        desk.submit(named(f"{backlog} ", backlog))
        desk.submit(named(f"{backlog} ", backlog), "y")
        event.listen(desk.database.engine, "checkout", count_steps)
        assert len(desk.queue().claim(10).jobs) == 10
        event.remove(desk.database.engine, "checkout", count_steps)
        desk.database.close()
    assert 0 < steps[5_000] <= 1.1 * steps[100]


def test_new_pictures_are_read_one_a_turn_and_nothing_is_lost(embedded_desk, monkeypatch):
    desk, turns = embedded_desk, []
    monkeypatch.setattr(loop, "TURN_SECONDS", 0)  # Any reading now counts as slow.
    both = Picture.of(list(PICTURES.values()))
    desk.submit([entry(f"r{n}", prompt="both") for n in range(12)], pictures={"both": both})

    def note_progress():
        turns.append(len(order_scored(desk)))
        return True

    desk.loop.work(note_progress)
    assert turns == [0, 0, 0, batches.JOBS_AFTER_SLOW_READING, 12]
    [direct] = desk.scorer.score_responses(
        [entry("r0", prompt="both").response], {"both": Prompt(both)}
    )
    assert desk.records()["r0"]["decision"] == direct.decision


def test_a_long_errand_shares_its_worker_and_gives_way_as_it_scores(embedded_desk, monkeypatch):
    desk, seen = embedded_desk, []
    monkeypatch.setattr(batches, "ERRAND_STEP_CHARACTERS", len(ON_TOPIC))
    desk.submit(named("held", 2))
    held = desk.queue().claim(2)
    theirs = store_submission(desk.artifacts, "other", "x", named("bulk", 60), PICTURES).exam

    def errand(context, _):
        seen.append(theirs.waiting())
        add_responses(theirs, [entry("awaited")], awaited=True)
        context.batches.score(desk.scorer.calibration, held.jobs)
        seen.append("awaited" in order_scored(desk))
        return {}

    monkeypatch.setitem(errand_kinds.HANDLERS, ErrandKind.FIT, errand)
    with desk.exam.lock(LockMode.SHARED) as connection:
        add_errand(connection, desk.exam, ErrandKind.FIT, {})
    desk.new_loop(batch_size=10).work()
    assert seen == [50, True]
    assert theirs.waiting() == 0
