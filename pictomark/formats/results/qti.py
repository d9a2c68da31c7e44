"""Results as QTI: a zip with one assessmentResult for each learner."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from pictomark.calibration.decisions import Decision
from pictomark.entries import Outcome
from pictomark.formats.exports.qti import DATESTAMP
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
    <responseVariable identifier="RESPONSE" cardinality="single" baseType="string">
      <candidateResponse><value>{text}</value></candidateResponse>
    </responseVariable>
{score}  </itemResult>
"""
_SCORE = """    <outcomeVariable identifier="SCORE" cardinality="single" baseType="float">
      <value>{mark}</value>
    </outcomeVariable>
"""


def write_qti(outcomes: Iterable[Outcome], path: Path, signature: str, version: str) -> None:
    """The mark is the only outcome, as TAO adds every one that it is sent into the total."""
    now = datetime.now(UTC)
    items: defaultdict[str, list[str]] = defaultdict(list)
    for entry, result in outcomes:
        stamp = entry.columns.get(DATESTAMP)
        # What came from QTI goes back under the very names that it came with.
        name = _as_name if stamp is None else xml_text
        its = items[name(entry.candidate or result.response_id)]
        held = result.mark is None or result.decision == Decision.REVIEW
        its.append(
            _ITEM.format(
                item=name(result.prompt_id),
                # Two attempts at an item must differ in their time.
                at=xml_text(stamp or (now + timedelta(milliseconds=len(its))).isoformat()),
                status=_PENDING[version] if held else "final",
                text=xml_text(entry.response.text),
                score="" if held else _SCORE.format(mark=result.mark),
            )
        )
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.comment = signature.encode()
        for number, (learner, its) in enumerate(items.items(), start=1):
            document = _DOCUMENT.format(version=version, learner=learner, items="".join(its))
            archive.writestr(f"result-{number:06}.xml", document)


def _as_name(text: str) -> str:
    """QTI's identifiers are XML names. "@" becomes "_x0040_", as in SQL/XML and .NET."""
    return _NOT_IN_A_NAME.sub(lambda letter: f"_x{ord(letter[0]):04X}_", text)
