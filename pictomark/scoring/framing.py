"""Parts of a response that frame it or quote someone, and so claim nothing about the picture."""

import re

from pictomark.encoders.text import words_of

Span = tuple[int, int]

MOST_TITLE_WORDS = 8
_QUOTED = re.compile(
    r"""(?<![\w"])"[^"\n]{1,600}" | [\u201c\u201e][^\u201c\u201d\n]{1,600}[\u201c\u201d"]
    | \u00ab[^\u00ab\u00bb]{1,600}\u00bb
    | (?<![\w.,!?])['\u2018](?=\w)(?:[^'\u2018\u2019\n]|(?<=\w)['\u2019](?=\w)){1,600}
      ['\u2019](?!\w)""",
    re.VERBOSE,
)
_FORMULA = re.compile(
    r"""\b(?:
      once\ upon\ (?:a\ )?time | (?:a\ )?long(?:,?\ long)?\ (?:time\ )?ago
    | (?:lived?\ )?happ(?:il)?y\ ever\ after | to\ be\ continued | in\ the\ end
    | (?:happy\ )?end(?:ing)?\ of\ (?:the\ |my\ |this\ )?(?:story|tale|description|answer)
    | moral\ of\ (?:the|this|my)\ story[^.!?\n]{0,200} | first\ of\ all | all\ in\ all
    | last\ but\ not\ least | on\ the\ (?:one|other)\ hand | all\ of\ a\ sudden
    | good\ (?:morning|afternoon|evening|night|bye) | ladies\ and\ gentlemen
    | (?:best|kind|warm)\ (?:wishes|regards) | yours\ (?:sincerely|faithfully|truly)
    | thanks?\ (?:you\ )?(?:very\ much\ )?for\ (?:your\ )?\w+ | see\ you\ \w+
    )\b
    | (?:^|(?<=[.!?\n]))[\ *~-]{0,9}(?:
        (?:(?:the|happy)\ )?end(?:ing)? | finish(?:ed)? | (?:good)?bye(?:\ bye)?
      | (?:hello|hi|hey|dear|greetings)(?:,?\ \w+){0,2}
      )[\ *~-]{0,9}(?=[.!,:\r\n]|$)
    | \bthe\ end(?=[.!\s]*$)(?<!\ at\ the\ end)(?<!\ to\ the\ end)
    | ^\s{0,9}title\ ?:[^.!?\n]{1,80}""",
    re.VERBOSE | re.IGNORECASE,
)
_FIRST_LINE = re.compile(r"\s*+([^.\n]{1,80})\n(\s*+)(?=\S)")
_CLAUSE_VERBS = frozenset({"is", "are", "was", "were", "has", "have", "'s", "'re", "see"})


def framing_spans(text: str) -> list[Span]:
    """Dialogue, a title, greetings and story formulas."""
    formulas = [found.span() for found in _FORMULA.finditer(text)]
    return quoted_spans(text) + _title(text) + formulas


def quoted_spans(text: str) -> list[Span]:
    """Quotation marks around a whole response quote nobody."""
    spans = [found.span() for found in _QUOTED.finditer(text)]
    if len(spans) == 1 and not words_of(text[: spans[0][0]] + text[spans[0][1] :]):
        return []
    return spans


def _title(text: str) -> list[Span]:
    """Some learners write a sentence on each line, without full stops. A title stands out."""
    if not (found := _FIRST_LINE.match(text)) or len(words_of(line := found[1])) > MOST_TITLE_WORDS:
        return []
    capitals = all(word[0].isupper() for word in line.split() if len(word) > 3)
    apart = "\n" in found[2] or "." in text[found.end() :]
    is_title = (capitals or apart) and _CLAUSE_VERBS.isdisjoint(words_of(line))
    return [found.span(1)] if is_title else []
