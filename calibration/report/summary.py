"""The report's findings in plain words."""

from pictomark.calibration.agreement import (
    LEAST_AGREEMENT,
    MOST_BELOW_PEOPLE,
    MOST_DIFFERENCE,
    MOST_GROUP_DIFFERENCE,
)
from pictomark.calibration.assessment import Assessment, MarkAgreement, Rate
from pictomark.calibration.calibration import Calibration
from pictomark.calibration.guarantee import Risk
from pictomark.calibration.marker import MARK

MANY_MISSES = 0.2


def summary(found: Assessment, calibration: Calibration) -> list[str]:
    rates, risk, scale = found.overall, calibration.risk, calibration.scale_in_force
    lines = [
        f"Of 1,000 on-topic responses, expect about {1_000 * rates.false_flags.share:.0f} to be "
        f"called off topic. With 95% confidence it is at most {1_000 * risk.false_flags:g}, as "
        "you asked."
    ]
    if rates.real_misses.out_of:
        lines.append(
            "Of 1,000 responses like those that you labelled off topic, expect "
            f"{_in_1000(rates.real_misses)} to be called on topic."
        )
    if rates.made_misses.out_of:
        lines.append(
            "Of 1,000 responses written for another of this exam's pictures, expect "
            f"{_in_1000(rates.made_misses)} to be called on topic."
        )
    lines.append(
        f"Of 1,000 responses on unrelated subjects, expect {_in_1000(rates.unrelated_misses)} to "
        "be called on topic. The ones tested were model-written. Real ones are missed more often, "
        "especially if they are vague or about a similar picture."
    )
    lines.append(
        f"Of every 1,000 responses, expect {_in_1000(rates.reviews)} to need an examiner's review."
    )
    lines.append(
        "Of 1,000 responses with no wrong word, expect about "
        f"{1_000 * rates.false_word_flags.share:.0f} to have a suspect word. With 95% confidence "
        f"it is at most {1_000 * risk.false_word_flags:g}."
    )
    if found.marks:
        lines.append(
            f"Marks run from {scale}. A response that is called off topic gets {scale.worst}."
        )
    for name, marks in found.marks.items():
        if marks.machine:
            verdict = "falls short of" if mark_failings(marks) else "meets"
            lines.append(
                f"On on-topic responses, {_marks_of(name)} agree with your examiners' at a QWK of "
                f"{marks.machine.qwk:.2f}. The agreement {verdict} the usual limits."
            )
    return lines


def cautions(found: Assessment, risk: Risk) -> list[str]:
    """What the reader should act on."""
    lines = [
        f"On-topic responses {kind} “{name}” {fate} more often than your limit: {rate.cases} of "
        f"{rate.out_of}. The promise covers the exam as a whole, so check their flags."
        for kind, table in (("to", found.by_prompt), ("by the group", found.by_group))
        for name, rates in table.items()
        for fate, rate, limit in (
            ("are called off topic", rates.false_flags, risk.false_flags),
            ("have a suspect word", rates.false_word_flags, risk.false_word_flags),
        )
        if rate.out_of and rate.interval[0] > limit
    ]
    if found.overall.real_misses.out_of and found.overall.real_misses.interval[0] > MANY_MISSES:
        lines.append(
            "Many of the responses that you labelled off topic would be called on topic. "
            "Pictomark checks only the topic, so it accepts a wrong statement about the right "
            "picture. See “The worst errors” in the report."
        )
    if not found.keeps_review_budget:
        most = max(found.overall.reviews.interval[1], risk.reviews)
        lines.append(
            f"Pictomark can't promise your review budget of {100 * risk.reviews:g}%. Plan for up "
            f"to {most:.1%}. A response with an advisory, such as a list of keywords, goes to "
            "review whatever the budget. So does a response that the default calibration doubts."
        )
    for name, marks in found.marks.items():
        if failings := mark_failings(marks):
            lines.append(f"Don't use {_marks_of(name)} without an examiner: {'; '.join(failings)}.")
    return lines


def mark_failings(marks: MarkAgreement) -> list[str]:
    machine, people = marks.machine, marks.people
    if machine is None:
        return ["they can't be checked, because the random sample's marks are too few or too alike"]
    failings = {
        "they agree too little with your examiners'": min(machine.qwk, machine.r) < LEAST_AGREEMENT,
        "they agree much less than your two examiners do": people is not None
        and max(people.qwk - machine.qwk, people.r - machine.r) > MOST_BELOW_PEOPLE,
        f"they are too {_way(machine.difference)}": abs(machine.difference) > MOST_DIFFERENCE,
    }
    for name, (_, gap, margin) in marks.by_group.items():
        clear = abs(gap) - margin > MOST_GROUP_DIFFERENCE
        failings[f"they are too {_way(gap)} for “{name}”"] = clear
    return [failing for failing, applies in failings.items() if applies]


def _marks_of(column: str) -> str:
    return "the marks" if column == MARK else f"the marks for “{column}”"


def _way(difference: float) -> str:
    return "high" if difference > 0 else "low"


def _in_1000(rate: Rate) -> str:
    low, high = rate.interval
    return f"about {1_000 * rate.share:.0f} ({1_000 * low:.0f} to {1_000 * high:.0f})"
