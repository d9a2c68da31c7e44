"""Parts of a result in words, as every table and page gives them."""

from pictomark.scoring.results import Override, SuspectWord


def describe_suspect(word: SuspectWord) -> str:
    better = f" → {', '.join(word.suggestions)}" if word.suggestions else ""
    return f"{word.word}{better} ({word.probability:.0%})"


def describe_override(override: Override) -> str:
    mark = "" if override.model_mark is None else f", mark {override.model_mark}"
    reason = f" Reason: {override.reason}" if override.reason else ""
    return (
        f"Set by {override.examiner} on {override.at[:10]}; "
        f"the model gave {override.model_decision}{mark}.{reason}"
    )
