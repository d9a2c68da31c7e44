"""A gradebook in words, the same in the workbook, the page and the console."""

from collections.abc import Iterator

from pictomark.formats.gradebook.book import CandidateRow, ExamGradebook, PromptFigures

PROVISIONAL = "pending"
SUMMARY_TITLES = (
    "Prompt", "Final marks", "Mean mark", "Pending", "Off topic", "Blank", "Key points most missed"
)  # fmt: skip


def rules(book: ExamGradebook) -> Iterator[str]:
    if book.questions:
        yield f"Marks run from {book.scale.worst} (worst) to {book.scale.best} (best)."
        yield "For each prompt, a candidate's best attempt counts."
        yield "A pending mark waits for an examiner or for scoring. It isn't counted in the total."
        yield "A blank response gets the worst mark. A missing one gets no mark."
    if book.questions and not book.columns:
        yield "There are too many prompts to give each a column."
    if book.anonymous:
        yield about_anonymous(book)


def about_anonymous(book: ExamGradebook) -> str:
    note = "Responses with no candidate_id have no row in the gradebook. They count in the summary."
    return note if book.anonymous else ""


def status(row: CandidateRow) -> str:
    lacking = {PROVISIONAL: row.provisional, "missing": row.missing}
    causes = ", ".join(f"{count} {cause}" for cause, count in lacking.items() if count)
    return f"Incomplete: {causes}" if causes else "Complete"


def attempts_counted(row: CandidateRow) -> str:
    return "; ".join(
        f"{prompt_id}: {each.attempt.response_id} (best of {each.attempts})"
        for prompt_id, each in row.marks.items()
        if each.attempts > 1 and each.mark is not None
    )


def summary_rows(book: ExamGradebook) -> Iterator[list[object]]:
    """Under the `SUMMARY_TITLES`."""
    for name, its in book.by_prompt.items():
        yield [name, its.final, its.mean, its.provisional, its.off_topic, its.blank, _missed(its)]


def _missed(figures: PromptFigures) -> str:
    return "; ".join(f"{name} ({n:,} of {figures.on_topic:,})" for name, n in figures.most_missed)
