"""What a learner reads under their answer. The LMS parses it as XML, and shows it unsanitised."""

from collections.abc import Iterator

from pictomark.calibration.decisions import Decision
from pictomark.entries import Outcome
from pictomark.formats.results.highlights import DOUBTFUL_BELOW
from pictomark.formats.results.xml_text import xml_text
from pictomark.scoring.results import SuspectWord
from pictomark.server.edx.items import FULL_LENGTH

MOST_REMARKS, LONGEST_QUOTE = 12, 150
_ASK = "If you think this is wrong, please tell the course team."
_VERDICTS = {
    Decision.ON_TOPIC: "Your answer is about the picture.",
    Decision.REVIEW: "Check that all of your answer is about what you can see in the picture.",
    Decision.OFF_TOPIC: f"Your answer doesn't seem to be about the picture. {_ASK}",
    Decision.UNSCORABLE: f"We couldn't mark this. Write about the picture in English. {_ASK}",
}


def feedback(outcome: Outcome, share: float) -> str:
    """An examiner's name and reason are for the record, and aren't shown."""
    result = outcome.result
    marker = "an examiner" if result.override else "a computer"
    remarks = list(dict.fromkeys(_remarks(outcome)))[:MOST_REMARKS]
    listed = "".join(f"<li>{xml_text(remark)}</li>" for remark in remarks)
    return (
        f"<div><p><strong>Content: {share:.0%}</strong> (marked by {marker})</p>"
        f"<p>{_VERDICTS[result.decision]}</p>{listed and f'<ul>{listed}</ul>'}</div>"
    )


def _remarks(outcome: Outcome) -> Iterator[str]:
    entry, result = outcome
    text = entry.response.text
    if FULL_LENGTH in entry.columns:
        yield f"Your answer is too long. We read its first {len(text):,} characters."
    if result.override:  # The rest is the model's opinion, which no longer counts.
        return
    yield from (advisory.message for advisory in result.advisories)
    yield from map(_word_remark, result.suspect_words)
    # An honest answer often has a sentence that says little alone.
    if result.decision == Decision.REVIEW and len(result.sentences) > 1:
        for each in result.sentences:
            if each.relevance < DOUBTFUL_BELOW:
                sentence = text[each.start : each.end]
                yield f"This may not be about the picture: {_quoted(sentence)}"


def _word_remark(word: SuspectWord) -> str:
    better = " or ".join(map(_quoted, word.suggestions))
    hint = f" Did you mean {better}?" if better else ""
    return f"{_quoted(word.word)} may not match the picture.{hint}"


def _quoted(text: str) -> str:
    return f"“{text[:LONGEST_QUOTE]}{'…' * (len(text) > LONGEST_QUOTE)}”"
