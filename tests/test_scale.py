import random
from pathlib import Path

import pytest

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.decisions import Decision
from pictomark.calibration.scale import Scale
from pictomark.errors import InputError

RELEASED = Path(__file__).parent / "released/0.1/calibration.json"
TWENTY = Scale.parse("0:20:0.5")


@pytest.mark.parametrize(
    "written",
    ["0:20", "a:b:c", "5:5:1", "5:0:1", "0:5:0", "0:5:2", "0:nan:1", "0:1e5:1", "0:5:inf"],
)
def test_a_scale_that_makes_no_sense_is_refused(written):
    with pytest.raises(InputError, match="scale"):
        Scale.parse(written)


def test_rounding_gives_the_nearest_step_in_range():
    rng = random.Random(0)
    for _ in range(500):
        lowest, step = rng.randint(-5, 5), rng.choice([0.1, 0.25, 0.5, 1, 5])
        marks = [round(lowest + step * n, 4) for n in range(rng.randint(2, 30))]
        scale = Scale(
            lowest=lowest, highest=marks[-1], step=step, lowest_is_best=rng.random() < 0.5
        )
        value = rng.uniform(lowest - 3, marks[-1] + 3)
        assert scale.rounded(value) == min(marks, key=lambda mark: abs(mark - value))
        assert scale.from_share(1) == scale.mark(2, Decision.ON_TOPIC) == scale.best
        assert scale.mark(1, Decision.OFF_TOPIC) == scale.worst != scale.mark(0, Decision.REVIEW)


def test_marks_convert_by_their_share():
    grades = Scale(lowest=1, highest=6, step=1, lowest_is_best=True)
    assert [repr(TWENTY.converted(mark, Scale())) for mark in (0, 3.5, 5)] == ["0", "14", "20"]
    assert [grades.converted(mark, TWENTY) for mark in (0, 10, 20)] == [6, 3, 1]
    assert TWENTY.converted(15.2, TWENTY) == 15.2


@pytest.mark.parametrize(
    ("marks", "scale"),
    [
        ([1, 4.5], "0:5:0.5"),
        ([0, 1], "0:1:1"),
        ([9, 17], "0:20:1"),
        ([2.33, 3], "0:5:0.05"),
        ([10, 40], "0:40:10"),
    ],
)
def test_an_inferred_scale_is_a_whole_one(marks, scale):
    assert Scale.inferred(marks) == Scale.parse(scale)


def test_a_new_scale_changes_the_marks_and_no_curve():
    before = Calibration.load(RELEASED)
    after = Calibration.parse(before.rescaled(TWENTY).model_dump_json(), "the copy")
    assert (after.curves, after.scale) == (before.curves, (0, 20))
    assert after.version != before.version
    worst, best = before.scale
    assert before.mark(Decision.ON_TOPIC, 0, best) == best
    assert after.mark(Decision.ON_TOPIC, 0, best) == 20
    assert after.mark(Decision.ON_TOPIC, 0, (worst + best) / 2) == 10
    assert after.mark(Decision.ON_TOPIC, 0.75) == 15
