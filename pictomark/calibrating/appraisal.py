"""From labelled answers that have been read, to calibrations and what to expect of each."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pictomark.calibrating.labelled_exam import ReadExam
from pictomark.calibration.assessment import Assessment, assess
from pictomark.calibration.calibration import Calibration
from pictomark.calibration.exam_fitting import HeldOut, at_false_flags, fit_exam
from pictomark.calibration.guarantee import Risk
from pictomark.calibration.report import page
from pictomark.calibration.report.summary import cautions, summary


class Appraisal(NamedTuple):
    calibration: Calibration
    found: Assessment
    summary: list[str]
    cautions: list[str]
    report: str  # HTML


class ExamFit:
    """The one path for a file's labels and the console's."""

    def __init__(self, read: ReadExam, risk: Risk) -> None:
        self._read = read
        self.calibration, self._held_out = fit_exam(read.labelled, read.base, risk)

    def appraise(self, notes: list[str]) -> Appraisal:
        return self._appraise(self.calibration, self._held_out, notes)

    def appraise_at(self, rates: Iterable[float], notes: list[str]) -> Iterator[Appraisal]:
        """As if it had been fitted for each of these false-flag rates."""
        for rate in rates:
            moved = at_false_flags(self._read.labelled, self.calibration, self._held_out, rate)
            yield self._appraise(*moved, notes)

    def _appraise(self, calibration: Calibration, held_out: HeldOut, notes: list[str]) -> Appraisal:
        read, risk = self._read, calibration.risk
        found = assess(read.labelled, calibration, held_out)
        quoted = [page.Written(each.response.response_id, each.response.text) for each in read.rows]
        advice = summary(found, calibration), cautions(found, risk) + notes
        report = page.render(read.labelled, calibration, found, quoted, read.pictures, *advice)
        return Appraisal(calibration, found, *advice, report)
