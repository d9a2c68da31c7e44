"""The copies and templates among the responses of one file."""

from collections.abc import Collection, Iterable, Iterator

from pictomark.copies.pairs import CopyFinding, Match, MatchingPair, Side, listed_matches
from pictomark.copies.search import Script, find_copies
from pictomark.entries import Entry
from pictomark.formats.spool import Derived, Spool
from pictomark.scoring.advisories.copying import Overlap, with_finding
from pictomark.scoring.results import Result

Spooled = tuple[int, list[tuple[int, str]]]


class FileCopies:
    """A response's key is its place in the file."""

    def __init__(self, entries: Collection[Entry]) -> None:
        self._entries = entries
        found = find_copies(
            Script(key, candidate, response.prompt_id, response.text, response.question)
            for key, (response, candidate, *_) in enumerate(entries)
        )
        self.findings = Derived(_restored, Spool(map(_spooled, found)))

    def advised(self, results: Iterable[Result]) -> Iterator[Result]:
        """`results` has one for each entry, in order."""
        findings = iter(self.findings)
        finding = next(findings, None)
        for key, result in enumerate(results):
            if finding and finding.key == key:
                yield with_finding(result, finding.label)
                finding = next(findings, None)
            else:
                yield result

    def pairs(self) -> Iterator[MatchingPair]:
        wanted = {match.other for _, match in listed_matches(self.findings)}
        others = {side.key: side for side in self._sides() if side.key in wanted}
        sides, side = self._sides(), None
        for key, (other, overlap) in listed_matches(self.findings):
            while not side or side.key < key:
                side = next(sides)
            yield MatchingPair(overlap, side, others[other])

    def _sides(self) -> Iterator[Side]:
        for key, (its, candidate, *_) in enumerate(self._entries):
            yield Side(key, its.response_id, candidate, its.prompt_id, its.text, its.question)


def _spooled(finding: CopyFinding) -> Spooled:
    return finding.key, [(other, overlap.value) for other, overlap in finding.matches]


def _restored(spooled: Spooled) -> CopyFinding:
    return CopyFinding(spooled[0], [Match(other, Overlap(name)) for other, name in spooled[1]])
