"""What a learner reads under their answer. The LMS parses it as XML, and shows it unsanitised."""

from collections.abc import Iterator

from pictomark.calibration.decisions import Decision
from pictomark.entries import Outcome
from pictomark.formats.results.highlights import DOUBTFUL_BELOW, covered_pieces
from pictomark.formats.results.wording import describe_pictures, quoted
from pictomark.formats.results.xml_text import xml_text
from pictomark.scoring.explanation import explanation
from pictomark.server.edx.items import FULL_LENGTH

MOST_REMARKS, LONGEST_SHOWN = 20, 5_000
_ASK = "If you think this is wrong, please tell the course team."


def feedback(outcome: Outcome, share: float) -> str:
    result = outcome.result
    source = "marked by an examiner" if result.override else "marked by a computer"
    if result.mark is None and share:
        source = "a provisional grade"
    finding, *reasons = explanation(result, can_wait=False)
    remarks = list(dict.fromkeys([*reasons, *_remarks(outcome)]))[:MOST_REMARKS]
    listed = "".join(f"<li>{xml_text(remark)}</li>" for remark in remarks)
    return (
        f"<div><p><strong>Content: {share:.0%}</strong> ({source})</p>"
        f"<p>{xml_text(finding)}</p>{listed and f'<ul>{listed}</ul>'}{_marked(outcome)}</div>"
    )


def _remarks(outcome: Outcome) -> Iterator[str]:
    entry, result = outcome
    text = entry.response.text
    if FULL_LENGTH in entry.columns:
        yield f"Your response is too long. We read its first {len(text):,} characters."
    if result.decision == Decision.UNSCORABLE:
        yield "Write about the picture in English."
    if result.decision != Decision.ON_TOPIC:
        yield _ASK
    if _findings_count(outcome) and (pictures := describe_pictures(result)):
        yield pictures
    # An honest answer often has a sentence that says little alone.
    if _findings_count(outcome) and result.decision == Decision.REVIEW and result.sentences[1:]:
        for each in result.sentences:
            if each.relevance < DOUBTFUL_BELOW:
                yield f"This may not be about the picture: {quoted(text[each.start : each.end])}"


def _marked(outcome: Outcome) -> str:
    text, points = outcome.entry.response.text, outcome.result.points_covered
    if not (points and _findings_count(outcome)) or len(text) > LONGEST_SHOWN:
        return ""
    shown = "".join(
        f"<strong>{xml_text(piece)}</strong>" if covered else xml_text(piece)
        for piece, covered in covered_pieces(text, [(each.start, each.end) for each in points])
    )
    return f"<p>Your response, with the key points in bold:</p><p>{shown}</p>"


def _findings_count(outcome: Outcome) -> bool:
    result = outcome.result
    return not result.override and result.decision != Decision.OFF_TOPIC
