"""Two matching responses, as examiners see them side by side. No result ever holds one."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pictomark.copies.passages import Span, shared_spans, shingles_of
from pictomark.scoring.advisories.copying import Overlap, finding_label

TITLES = {Overlap.COPY: "Near copy", Overlap.TEMPLATE: "Shared template"}
CAUTION = (
    "A match doesn't show who copied, or that anyone did. A class may have learnt the same "
    "sentences. A match never lowers a mark."
)


class Match(NamedTuple):
    other: int  # A key.
    overlap: Overlap


class CopyFinding(NamedTuple):
    key: int
    matches: list[Match]  # The likest, not all.

    @property
    def label(self) -> str:
        return finding_label({match.overlap for match in self.matches})


class Side(NamedTuple):
    key: int
    response_id: str
    candidate: str
    prompt_id: str
    text: str
    question: str

    def shared_with(self, other: "Side") -> list[Span]:
        return shared_spans(self.text, self.question, shingles_of(other.text, other.question))


class MatchingPair(NamedTuple):
    overlap: Overlap
    left: Side
    right: Side

    @property
    def title(self) -> str:
        return TITLES[self.overlap]

    def sides(self) -> list[tuple[Side, list[Span]]]:
        """Each with the passages that it shares with the other."""
        _, left, right = self
        return [(left, left.shared_with(right)), (right, right.shared_with(left))]


def listed_matches(findings: Iterable[CopyFinding]) -> Iterator[tuple[int, Match]]:
    """For a list of all pairs: each response's likest match of each kind, and no pair twice."""
    listed: set[tuple[int, int]] = set()
    for key, matches in findings:
        for match in {each.overlap: each for each in reversed(matches)}.values():
            if match.other > key:
                listed.add((key, match.other))
            if (match.other, key) not in listed:
                yield key, match
