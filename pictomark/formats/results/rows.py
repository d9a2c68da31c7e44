"""Results as a spreadsheet's rows, with the user's own columns beside them."""

import json
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile

from pictomark.entries import Outcome
from pictomark.formats.results.wording import (
    as_shown,
    describe_covered,
    describe_pictures,
    describe_suspect,
)
from pictomark.formats.titles import distinct, key
from pictomark.scoring.explanation import points_not_found

_VERSIONS = ("model", "calibration", "picture", "second_reader")
_OVERRIDE = {
    "override_examiner": "examiner", "override_reason": "reason", "override_at": "at",
    "model_decision": "model_decision", "model_mark": "model_mark",
}  # fmt: skip
_FINDINGS = ("points_covered", "points_missed", "sentences_by_picture")
_BEFORE = (
    "response_id", "candidate_id", "prompt_id", "decision", "relevance", "mark", "suspect_words",
    "advisories", "text", "explanation", *_FINDINGS, "task", "question", "min_words", *_OVERRIDE,
)  # fmt: skip
_AFTER = ("revision", *(f"{name}_version" for name in _VERSIONS))
_ONLY_IF_USED = frozenset(
    {"candidate_id", "question", "min_words", "revision", *_FINDINGS, *_OVERRIDE}
)
_TEXT = _BEFORE.index("text")


class MarkedText(str):
    """A response's text, which knows the spans that cover key points."""

    covered: list[tuple[int, int]]


def result_rows(outcomes: Iterable[Outcome]) -> Iterator[list[object]]:
    """The header, and then the rows.

    The last outcome may bring a new column, so the rows wait in a private file, not in memory.
    """
    used: set[str] = set()
    theirs: dict[str, int] = {}
    with TemporaryFile("w+", encoding="ascii") as spool:
        for entry, result in outcomes:
            outcome = Outcome(entry, as_shown(result))
            ours, columns = _our_cells(outcome), outcome.entry.columns
            used.update(name for name in _ONLY_IF_USED - used if ours.get(name) not in (None, ""))
            for title in columns:
                theirs.setdefault(title, len(theirs))
            cells = [*map(ours.get, _BEFORE + _AFTER), *map(columns.get, theirs)]
            covered = [(each.start, each.end) for each in outcome.result.points_covered]
            spool.write(json.dumps([cells, covered]) + "\n")

        titles = [*_BEFORE, *_AFTER]
        taken = set(map(key, titles))
        shown = [at for at, name in enumerate(titles) if name in used or name not in _ONLY_IF_USED]
        order = [
            *(at for at in shown if at < len(_BEFORE)),
            *range(len(titles), len(titles) + len(theirs)),
            *(at for at in shown if at >= len(_BEFORE)),
        ]
        titles += [f"{title} (input)" if key(title) in taken else title for title in theirs]
        yield list(distinct(titles[at] for at in order))
        spool.seek(0)
        for line in spool:
            cells, covered = json.loads(line)
            if covered:
                cells[_TEXT] = MarkedText(cells[_TEXT])
                cells[_TEXT].covered = covered
            cells += [None] * (len(titles) - len(cells))
            yield [cells[at] for at in order]


def _our_cells(outcome: Outcome) -> dict[str, object]:
    (response, candidate, *_), result = outcome
    cells = vars(result) | {
        "revision": result.revision if result.revision > 1 else None,
        "candidate_id": candidate,
        "suspect_words": "; ".join(map(describe_suspect, result.suspect_words)),
        "advisories": "; ".join(advisory.code for advisory in result.advisories),
        "text": response.text,
        "explanation": " ".join(result.explanation),
        "points_covered": describe_covered(response.text, result),
        "points_missed": "; ".join(points_not_found(result)),
        "sentences_by_picture": describe_pictures(result),
        "question": response.question,
        "min_words": response.min_words,
    }
    for name, version in result.versions.by_kind().items():
        cells[f"{name}_version"] = version
    if override := result.override:
        cells |= {title: getattr(override, name) for title, name in _OVERRIDE.items()}
    return cells
