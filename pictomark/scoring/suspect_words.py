"""From the detector's findings in each sentence to the words that a result lists."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pictomark.calibration.calibration import Calibration
from pictomark.encoders.text import Sentence, cased_like
from pictomark.scoring.exemptions import exempt_places
from pictomark.scoring.framing import framing_spans
from pictomark.scoring.results import SuspectWord
from pictomark.scoring.weighing import even_margins, margins_by_role

if TYPE_CHECKING:
    from pictomark.vtc.inspection import Suspect

MOST_WHEN_OFF_TOPIC = 2
# An exempt or rare word is held near these log odds, too low for a flag, and keeps its rank.
EXEMPT, RARE, HELD_SLOPE = -3.0, -1.0, 0.05


class Finding(NamedTuple):
    """A word of a response, weighed in its setting but not yet calibrated."""

    sentence: int
    start: int
    end: int
    suspicion: float
    suggestions: list[str]


def findings(
    text: str,
    sentences: Sequence[Sentence],
    found: "Sequence[list[Suspect]]",
    *,
    evenly: bool = False,
) -> Iterator[Finding]:
    """Weighing never raises a suspicion, so the detector can leave out what is already too low.

    `evenly` is for texts that aren't descriptions, and for calibrations of format 1.
    """
    framed = _framed_places(text, sentences)
    framing = {n for n, places in framed.items() if len(places) == len(sentences[n].words)}
    margins = even_margins(sentences) if evenly else margins_by_role(sentences, framing)
    for number, (sentence, suspects) in enumerate(zip(sentences, found, strict=True)):
        if not suspects:
            continue
        spans = sentence.spans(text)
        exempt = exempt_places(text, sentence.words, spans).union(framed.get(number, ()))
        for place, suspicion, rare, suggestions in suspects:
            if rare or place in exempt:
                held = EXEMPT if place in exempt else RARE
                suspicion = min(suspicion, held + HELD_SLOPE * suspicion)
            yield Finding(number, *spans[place], suspicion - margins[number][place], suggestions)


def _framed_places(text: str, sentences: Sequence[Sentence]) -> dict[int, list[int]]:
    """By sentence. Empty for the usual response, which has no framing."""
    if not (framed := {at for span in framing_spans(text) for at in range(*span)}):
        return {}
    return {
        number: [place for place, (start, _) in enumerate(each.spans(text)) if start in framed]
        for number, each in enumerate(sentences)
    }


class WordFlagger:
    def __init__(self, calibration: Calibration, threshold: float | None) -> None:
        """`threshold` lists exactly the words at or above it, in place of the usual flags."""
        self._calibration, self._threshold = calibration, threshold
        usual = calibration.word_threshold
        self.least_suspicion = calibration.suspicion_at(
            usual if threshold is None else min(usual, threshold)
        )

    def flagged(self, found: Sequence[Finding]) -> list[Finding]:
        """The words that the mark counts, whichever are listed."""
        probability, least = self._calibration.word_probability, self._calibration.word_threshold
        return [each for each in found if probability(each.suspicion) >= least]

    def listed(self, text: str, found: Sequence[Finding], off_topic: bool) -> list[SuspectWord]:
        if not found:
            return []
        calibration = self._calibration
        least = calibration.word_threshold if self._threshold is None else self._threshold
        words = [(calibration.word_probability(each.suspicion), each) for each in found]
        words = [word for word in words if word[0] >= least]
        if off_topic and self._threshold is None:
            # The response is wrong as a whole, and a few words are enough to say why.
            words = sorted(sorted(words)[-MOST_WHEN_OFF_TOPIC:], key=lambda word: word[1].start)
        return [_suspect_word(text, *word) for word in words]


def _suspect_word(text: str, probability: float, finding: Finding) -> SuspectWord:
    word = text[finding.start : finding.end]
    suggestions = [cased_like(word, suggestion) for suggestion in finding.suggestions]
    return SuspectWord(finding.start, finding.end, word, probability, suggestions)
