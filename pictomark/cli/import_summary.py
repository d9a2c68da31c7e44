"""Saying what a file would add to an exam, before it is stored."""

from collections.abc import Iterator

from pictomark.exams.importing.comparison import Comparison
from pictomark.formats.results.wording import describe_decision

CHANGES_LISTED = 20


def summary(found: Comparison, left_out: int, *, revise: bool) -> Iterator[str]:
    yield (
        f"Responses in the file: {found.new:,} new, {found.known:,} known, {len(found.changed):,} "
        f"changed, {left_out:,} left out because they have no picture."
    )
    if found.doubt:
        yield found.doubt
    listed = sorted(found.changed, key=lambda each: not each.has_verdict)[:CHANGES_LISTED]
    for each in listed:
        old, whose = each.stored, f" ({each.entry.candidate})" * bool(each.entry.candidate)
        moved = old.prompt != each.entry.response.prompt_id
        line = f"  {old.name}{whose} has another {'picture' if moved else 'text'}."
        if each.has_verdict:
            mark = "" if old.mark is None else f", mark {old.mark:g}"
            verdict = describe_decision(old.decision) + mark
            line += f" Replacing it cancels the verdict of {old.examiner}: {verdict}."
        yield line
    if rest := len(found.changed) - len(listed):
        yield f"  Other changed responses: {rest:,}."
    if found.changed:
        ended = f" Examiners' verdicts that this cancels: {len(found.verdicts):,}."
        yield (
            "The changed ones are replaced."
            if revise
            else "To replace the changed ones, add --revise."
        ) + ended
