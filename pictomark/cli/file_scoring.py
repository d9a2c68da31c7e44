"""Scoring a whole file, after learning from its responses as a whole."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import tee
from typing import TYPE_CHECKING

from pictomark.copies.pairs import MatchingPair
from pictomark.entries import Entry, Outcome
from pictomark.progress import progress_bar, stderr
from pictomark.scoring.prompts import Prompt
from pictomark.settings import ScoringSettings

if TYPE_CHECKING:
    from pictomark.formats.file_copies import FileCopies
    from pictomark.scoring.scorer import Scorer

ROWS_PER_UPDATE = 256


class FileScoring:
    """Nothing is loaded until it is needed, so that a slip in `--out` is told at once."""

    def __init__(
        self,
        settings: ScoringSettings,
        entries: Collection[Entry],
        prompts: Mapping[str, Prompt],
        *,
        cohort: bool,
    ) -> None:
        self._settings, self._entries, self._prompts = settings, entries, prompts
        self._cohort = cohort
        self._copies: FileCopies | None = None

    @cached_property
    def scorer(self) -> "Scorer":
        from pictomark.calibrating.unlabelled import learn_cohort
        from pictomark.scoring.scorer import Scorer

        scorer = Scorer(self._settings)
        given = scorer.calibration
        if not self._cohort or given.exam or given.cohort or given.format == 1:
            return scorer
        learnt = learn_cohort(scorer, (each.response for each in self._entries), self._prompts)
        for caution in learnt.cautions:
            stderr.print(f"Warning: {caution}", style="bold red")
        if not (cohort := learnt.calibration.cohort):
            return scorer
        stderr.print(
            f"Learnt what candidates say about {len(cohort.pictures):,} picture(s). "
            "--no-cohort scores each response alone."
        )
        return scorer.recalibrated(learnt.calibration)

    def outcomes(self) -> Iterator[Outcome]:
        ahead, behind = tee(self._entries)
        results = self.scorer.score_responses((each.response for each in ahead), self._prompts)
        if self._cohort:
            from pictomark.formats.file_copies import FileCopies

            self._copies = FileCopies(self._entries)
            results = self._copies.advised(results)
            if found := len(self._copies.findings):
                stderr.print(
                    f"{found:,} responses match others. An .html or .xlsx file from --out shows "
                    "them side by side."
                )
        with progress_bar("Scoring", len(self._entries)) as advance:
            for done, (entry, result) in enumerate(zip(behind, results, strict=True), 1):
                yield Outcome(entry, result)
                if done % ROWS_PER_UPDATE == 0:
                    advance(ROWS_PER_UPDATE)

    def pairs(self) -> Iterator[MatchingPair]:
        """To be read after the outcomes."""
        if self._copies:
            yield from self._copies.pairs()
