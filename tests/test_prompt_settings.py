"""A stored prompt's settings: their versions, runs, history and API."""

import pytest
from sqlalchemy import func, select

from pictomark.db.tables import prompt_settings
from pictomark.encoders.pictures import Picture
from pictomark.exams.activation import activate
from pictomark.exams.erasure import erase_exam
from pictomark.exams.history import history
from pictomark.exams.prompt_settings import overruled, settings_of
from pictomark.exams.rescoring.approval import roll_back
from pictomark.exams.stats.overview import stale_in
from pictomark.formats.prompt_settings import grid
from pictomark.scoring.prompts import KeyPoint, PromptSettings
from tests.queueing import PICTURES, entry
from tests.support import CAT, COFFEE

STORY, CHART = PromptSettings(task="story"), PromptSettings(task="chart")
POINTS = PromptSettings(key_points=[KeyPoint(name="eyes", weight=2)])


def made_with(desk):
    return {name: (its["task"], its["versions"]["prompt"]) for name, its in desk.records().items()}


def test_new_settings_count_at_once_and_a_run_brings_the_rest_up_to_date(desk):
    desk.score([entry("old"), entry("cup", "A cup of coffee.", "cup")])
    plain, story = ("describe", ""), ("story", STORY.version)
    assert activate(desk.exam, "me", None, {}, {"cat": STORY}) == ["the settings of 'cat'"]
    assert activate(desk.exam, "me", None, {}, {"cat": STORY}) == []
    desk.score([entry("new")])
    assert made_with(desk) == {"old": plain, "cup": plain, "new": story}
    assert stale_in(desk.exam) == 1

    run = desk.rescore()
    assert made_with(desk) == {"old": story, "cup": plain, "new": story}
    assert stale_in(desk.exam) == 0
    assert roll_back(run, "you") == ["a prompt's default settings"]
    assert made_with(desk) == {"old": plain, "cup": plain, "new": story}
    assert (stale_in(desk.exam), settings_of(desk.exam)["cat"].task) == (1, None)
    changes = [each for each in history(desk.exam, "old") if each["event"] == "settings_changed"]
    assert [(each["by"], each["settings"]["task"]) for each in changes] == [
        ("me", "story"),
        ("you", None),
    ]
    erase_exam(desk.exam)
    with desk.database.reading() as connection:
        assert not connection.scalar(select(func.count()).select_from(prompt_settings))


def test_a_submission_sets_only_what_a_prompt_has_never_had(embedded_desk):
    desk = embedded_desk
    desk.submit([entry("a")], prompt_settings={"cat": STORY})
    for task in "chart", None:
        activate(desk.exam, "me", None, {}, {"cat": PromptSettings(task=task)})
        given = {"cat": PromptSettings(task="story", key_points=POINTS.key_points), "cup": CHART}
        assert desk.submit([entry("a")], prompt_settings=given).repeated == 1
        found = settings_of(desk.exam)
        assert (found["cat"].task, found["cat"].key_points) == (task, POINTS.key_points)
        assert overruled(desk.exam, given) == ["cat"]


def test_a_new_picture_drops_the_old_ones_panels_until_a_rollback(embedded_desk):
    desk, split = embedded_desk, PromptSettings(task="story", panels=grid(1, 2))
    desk.score([entry("a")], prompt_settings={"cat": split})
    activate(desk.exam, "me", None, {"cat": PICTURES["cup"]})
    assert settings_of(desk.exam)["cat"].version == STORY.version
    roll_back(desk.rescore(), "me")
    assert settings_of(desk.exam)["cat"].version == split.version
    assert stale_in(desk.exam) == 0


@pytest.fixture
def api(embedded_site):
    embedded_site.call("PUT", "/v1/exams/x")
    return lambda method, status=200, **sent: embedded_site.call(
        method, "/v1/exams/x/prompts/a/b", status, **sent
    )


def test_the_api_sets_and_reads_back_pictures_and_settings(api, embedded_site):
    files = [("picture", ("z.jpg", COFFEE.read_bytes())), ("picture", ("a.jpg", CAT.read_bytes()))]
    made = api("PUT", fields=[*files, ("task", "compare")])
    assert made["picture"] == Picture.of([PICTURES["cup"], PICTURES["cat"]]).digest
    point = {"name": "eyes", "also": ["stare"], "weight": 2, "picture": 2}
    api("PATCH", json={"key_points": [point]})
    settings = api("PUT", fields=files)["settings"]
    assert (settings["task"], settings["key_points"]) == ("compare", [point])
    assert "can't be split" in api("PATCH", 422, json={"panels": grid(1, 2)})["detail"]
    for faulty in {"task": "essay"}, {"panels": [[0, 0, 2, 1]]}, {"tsak": "story"}:
        api("PATCH", 422, json=faulty)
    assert embedded_site.call("GET", "/v1/exams/x")["prompts"][0]["settings"] == settings

    assert api("GET")["summary"] is None
    with embedded_site.scoring():
        summary = api("GET")["summary"]
    assert (summary["task"], summary["pictures"]) == ("compare", 2)
    assert api("PATCH", json={"task": None})["settings"] == settings | {"task": None}
