"""Showing runs and their reports."""

import json
from typing import TYPE_CHECKING

from pictomark.cli.tables import print_table
from pictomark.exams.rescoring.states import RunState
from pictomark.formats.results.wording import describe_decision
from pictomark.progress import stderr

if TYPE_CHECKING:
    from pictomark.exams.rescoring.reports import PromptReport, Report
    from pictomark.exams.rescoring.runs import Run

NOTHING_STALE = "No result is stale, so there is nothing to score again."
_STATES = {
    RunState.SCORING: "is still scoring.",
    RunState.AWAITING_APPROVAL: (
        "awaits approval, so its results don't count yet. See them with `pictomark runs changes "
        "{0}`, then run `pictomark runs approve {0}` or `pictomark runs reject {0}`."
    ),
    RunState.PUBLISHED: "is published. `pictomark runs rollback {0}` undoes it.",
    RunState.REJECTED: "was rejected.",
    RunState.ROLLED_BACK: "was rolled back.",
    RunState.SUPERSEDED: "was not published, because the exam's settings changed again.",
}


def show_run(run: "Run | None", as_json: bool) -> None:
    if as_json:
        print(json.dumps(run and run.to_dict()))
    elif run and (report := run.report):
        _show_report(report)
    number = run and run.row.id
    stderr.print(f"Run {number} {_STATES[run.row.state].format(number)}" if run else NOTHING_STALE)


def show_dry_run(report: "Report", max_changed: float, as_json: bool) -> None:
    held = report.needs_approval(max_changed)
    if as_json:
        print(json.dumps({"needs_approval": held, "report": report.model_dump()}))
    elif report.rescored or report.failed:
        _show_report(report)
    outcome = "wait for approval" if held else "be published at once"
    done = f"That was a dry run, and nothing has changed. A real one would {outcome}."
    stderr.print(done if report.rescored or report.failed else NOTHING_STALE)


def list_runs(runs: "list[Run]", as_json: bool) -> None:
    listed = [run.to_dict() for run in runs]
    if as_json:
        print(json.dumps(listed))
        return
    titles = "Run", "Exam", "Started (UTC)", "State", "Re-scored", "Changed", "Marks changed"
    print_table(
        titles,
        [
            [each["run"], each["exam"], each["started_at"][:16].replace("T", " ")]
            + [each["state"].replace("_", " ")]
            + [
                (each["report"] or {}).get(name)
                for name in ("rescored", "changed", "marks_changed")
            ]
            for each in listed
        ],
        if_empty="There are no runs yet.",
    )


def _show_report(report: "Report") -> None:
    titles = "Prompt", "Re-scored", "Decisions changed", "Flag rates"
    print_table(titles, list(map(_prompt_row, report.prompts)))
    kept = sum(each.kept_by_overrides for each in report.prompts)
    print(
        f"\n{report.changed:,} of {report.rescored:,} decisions change "
        f"({report.share_changed:.1%}), and {report.marks_changed:,} of the marks."
        + f" Verdicts keep {kept:,} more decisions from changing." * bool(kept)
        + f" {report.failed:,} failed, and keep their result." * bool(report.failed)
    )


def _prompt_row(report: "PromptReport") -> list[object]:
    moves = [
        f"{' to '.join(map(describe_decision, move.split(' to ')))}: {count:,}"
        for move, count in report.moves.items()
    ]
    drift = [
        f"{describe_decision(flag)} {before:.1%}" + f" to {after:.1%}" * (before != after)
        for flag, (before, after) in report.flag_rates.items()
    ]
    return [report.prompt_id, report.rescored, moves or ["none"], drift]
