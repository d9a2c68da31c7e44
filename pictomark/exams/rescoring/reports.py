"""What a run changes, by prompt."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from pydantic import BaseModel, computed_field
from sqlalchemy import Connection, func, select

from pictomark.db.tables import current_results, prompts, responses, results
from pictomark.exams.outcomes import CURRENT_RESULT
from pictomark.exams.stats.buckets import FLAGS


class Move(NamedTuple):
    prompt: str
    before: str
    after: str
    mark_changes: bool  # The mark that counts, which may be a verdict's.
    overridden: bool

    @property
    def matters(self) -> bool:
        return self.mark_changes or (self.before != self.after and not self.overridden)


class PromptReport(BaseModel):
    prompt_id: str
    rescored: int = 0
    moves: dict[str, int] = {}  # Keyed as in "on_topic to review".
    marks_changed: int = 0
    kept_by_overrides: int = 0  # Changes of decision that don't count.
    # The model's decisions on all the prompt's responses, whether this run took them or not.
    before: dict[str, int]
    after: dict[str, int]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def flag_rates(self) -> dict[str, tuple[float, float]]:
        """The share with each flag, before and after."""
        total = max(sum(self.before.values()), 1)
        return {
            flag.value: (self.before.get(flag, 0) / total, self.after.get(flag, 0) / total)
            for flag in FLAGS
        }

    @property
    def changed(self) -> int:
        return sum(self.moves.values())


class Report(BaseModel):
    rescored: int
    changed: int
    marks_changed: int
    failed: int
    prompts: list[PromptReport]
    affected: int = 0  # How many get another decision, another mark, or both.

    @property
    def share_changed(self) -> float:
        return self.changed / max(self.rescored, 1)

    @property
    def share_affected(self) -> float:
        """The reports of release 0.1 lack that count."""
        return max(self.affected, self.changed) / max(self.rescored, 1)

    def needs_approval(self, max_changed: float) -> bool:
        return self.share_affected > max_changed


def report_on(
    connection: Connection, exam_id: int, moves: Collection[tuple[Move, int]], failed: int
) -> Report:
    """From how often each move would be made, while the results that it replaces still count."""
    grouping = prompts.c.name, results.c.decision
    counts = select(*grouping, func.count()).select_from(
        CURRENT_RESULT.join(responses, responses.c.id == current_results.c.response_id).join(
            prompts
        )
    )
    before: dict[str, Counter[str]] = {}
    for prompt, decision, count in connection.execute(
        counts.where(responses.c.exam_id == exam_id).group_by(*grouping)
    ):
        before.setdefault(prompt, Counter())[decision] = count
    reports: dict[str, PromptReport] = {}
    for move, count in sorted(moves):
        if move.prompt not in reports:
            counted = before.get(move.prompt, Counter())
            reports[move.prompt] = PromptReport(
                prompt_id=move.prompt, before=counted, after=counted
            )
        _count(reports[move.prompt], move, count)
    listed = list(reports.values())
    return Report(
        rescored=sum(each.rescored for each in listed),
        changed=sum(each.changed for each in listed),
        marks_changed=sum(each.marks_changed for each in listed),
        failed=failed,
        prompts=listed,
        affected=sum(count for move, count in moves if move.matters),
    )


def _count(report: PromptReport, move: Move, count: int) -> None:
    report.rescored += count
    report.marks_changed += count * move.mark_changes
    if move.before == move.after:
        return
    report.after[move.before] = report.after.get(move.before, 0) - count
    report.after[move.after] = report.after.get(move.after, 0) + count
    if move.overridden:
        report.kept_by_overrides += count
    else:
        name = f"{move.before} to {move.after}"
        report.moves[name] = report.moves.get(name, 0) + count
