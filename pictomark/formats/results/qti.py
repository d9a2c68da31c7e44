"""Results as QTI: a zip with one assessmentResult for each learner."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from pictomark.calibration.decisions import Decision
from pictomark.entries import Outcome
from pictomark.formats.exports.qti import DATESTAMP, ITEM, VARIABLE
from pictomark.formats.results.xml_text import xml_text

# Each version's status for a response that waits for an examiner.
_PENDING = {"v2p1": "pendingResponseProcessing", "v3p0": "pendingExternalScoring"}
_NOT_IN_A_NAME = re.compile(r"^[^A-Za-z_]|[^A-Za-z0-9_.-]")
_DOCUMENT = """<?xml version="1.0" encoding="UTF-8"?>
<assessmentResult xmlns="http://www.imsglobal.org/xsd/imsqti_result_{version}">
  <context sourcedId="{learner}"/>
{items}</assessmentResult>
"""
_ITEM = """  <itemResult identifier="{item}" datestamp="{at}" sessionStatus="{status}">
{variables}{score}  </itemResult>
"""
_VARIABLE = """    <responseVariable identifier="{name}" cardinality="single" baseType="string">
      <candidateResponse><value>{text}</value></candidateResponse>
    </responseVariable>
"""
_SCORE = """    <outcomeVariable identifier="SCORE" cardinality="single" baseType="float">
      <value>{mark}</value>
    </outcomeVariable>
"""


class _Box(NamedTuple):
    text: str
    mark: float | None  # None while it waits for an examiner.


class _Attempt(NamedTuple):
    item: str
    at: str
    boxes: dict[str, _Box]  # By response variable.

    def xml(self, version: str) -> str:
        """An item has one score, so that of an item with several boxes is their sum."""
        marks = [box.mark for box in self.boxes.values() if box.mark is not None]
        held = len(marks) < len(self.boxes)
        return _ITEM.format(
            item=self.item,
            at=self.at,
            status=_PENDING[version] if held else "final",
            variables="".join(
                _VARIABLE.format(name=name, text=box.text) for name, box in self.boxes.items()
            ),
            score="" if held else _SCORE.format(mark=round(sum(marks), 6)),
        )


def write_qti(outcomes: Iterable[Outcome], path: Path, signature: str, version: str) -> None:
    """The mark is the only outcome, as TAO adds every one that it is sent into the total."""
    now = datetime.now(UTC)
    attempts: defaultdict[str, list[_Attempt]] = defaultdict(list)
    latest: dict[tuple[str, str, str], _Attempt] = {}
    for entry, result in outcomes:
        stamp = entry.columns.get(DATESTAMP)
        # What came from QTI goes back under the very names that it came with.
        name = _as_name if stamp is None else xml_text
        learner = name(entry.candidate or result.response_id)
        item = name(entry.columns.get(ITEM) or result.prompt_id)
        variable = name(entry.columns.get(VARIABLE) or "RESPONSE")
        its, key = attempts[learner], (learner, item, stamp or "")
        if key not in latest or variable in latest[key].boxes:
            # Two attempts at an item must differ in their time.
            at = xml_text(stamp or (now + timedelta(milliseconds=len(its))).isoformat())
            latest[key] = _Attempt(item, at, {})
            its.append(latest[key])
        mark = None if result.decision == Decision.REVIEW else result.mark
        latest[key].boxes[variable] = _Box(xml_text(entry.response.text), mark)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.comment = signature.encode()
        for number, (learner, its) in enumerate(attempts.items(), start=1):
            items = "".join(each.xml(version) for each in its)
            document = _DOCUMENT.format(version=version, learner=learner, items=items)
            archive.writestr(f"result-{number:06}.xml", document)


def _as_name(text: str) -> str:
    """QTI's identifiers are XML names. "@" becomes "_x0040_", as in SQL/XML and .NET."""
    return _NOT_IN_A_NAME.sub(lambda letter: f"_x{ord(letter[0]):04X}_", text)
