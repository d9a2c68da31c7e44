"""The report as one HTML page that loads nothing else."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from pictomark.calibration import agreement
from pictomark.calibration.assessment import Assessment
from pictomark.calibration.calibration import Calibration
from pictomark.calibration.decisions import Decision
from pictomark.calibration.exam_fitting import FOLDS, shares_of_kinds
from pictomark.calibration.labelled import LabelledExam
from pictomark.calibration.marker import MARK
from pictomark.calibration.report import plots
from pictomark.encoders.pictures import Picture
from pictomark.templating import templates_in

FILE_NAME = "report.html"
ERRORS_SHOWN = 8


class Written(NamedTuple):
    response_id: str
    text: str


class Error(NamedTuple):
    written: Written
    prompt: str
    thumbnail: str
    relevance: float
    decision: Decision


def render(
    labelled: LabelledExam,
    calibration: Calibration,
    found: Assessment,
    written: Sequence[Written],
    pictures: Sequence[Picture],
    summary: Sequence[str],
    cautions: Sequence[str],
) -> str:
    """`written` has each of the exam's own answers, and `pictures` each prompt's."""
    assert calibration.exam
    answers, thumbnail = labelled.answers, cache(Picture.thumbnail_address)

    def worst(label: int, right: Decision) -> list[Error]:
        rows = np.flatnonzero(
            (answers.labels == label) & (np.array(found.decisions) != right) & ~answers.unrelated
        )
        ranked = rows[np.argsort(found.relevance[rows] * (1 if label else -1), kind="stable")]
        distinct = {(answers.prompts[row], written[row].text): row for row in ranked.tolist()}
        return [
            Error(
                written[row],
                labelled.prompt_names[prompt],
                thumbnail(pictures[prompt]),
                found.relevance[row],
                found.decisions[row],
            )
            for (prompt, _), row in list(distinct.items())[:ERRORS_SHOWN]
        ]

    thresholds = {
        each.name: each.thresholds for each in calibration.exam.prompts if each.thresholds
    }
    bands = {(each.off_topic_below, each.review_below) for each in thresholds.values()}
    return (
        templates_in(__package__, ".")
        .get_template("report.html")
        .render(
            name=labelled.name,
            calibration=calibration,
            found=found,
            summary=summary,
            cautions=cautions,
            thresholds=thresholds,
            shared=len(bands) == 1,
            plots=_plots(found, calibration, next(iter(bands)) if len(bands) == 1 else None),
            doubted=worst(1, Decision.ON_TOPIC),
            passed=worst(0, Decision.OFF_TOPIC),
            kinds={kind: label for kind, (label, _, _) in plots.STYLES.items()},
            limits=agreement,
            folds=FOLDS,
            first_column=MARK,
            picked=int((~answers.random & ~answers.unrelated).sum()),
        )
    )


def _plots(
    found: Assessment, calibration: Calibration, band: tuple[float, float] | None
) -> Mapping[str, str]:
    counts = (len(found.log_odds.get(kind, ())) for kind in ("on topic", "real", "made"))
    shares = shares_of_kinds(*counts)
    drawn = {
        "distributions": plots.distributions(found.log_odds, band),
        "trade_off": plots.trade_off(found.log_odds, calibration.risk.false_flags),
        "reliability": plots.reliability(found.log_odds, shares),
    }
    return {name: _address("svg+xml", svg.encode()) for name, svg in drawn.items()}


def _address(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(content).decode()}"
