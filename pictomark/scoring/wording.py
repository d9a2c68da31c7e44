"""What an exam's marker reads in a response: its words, and how it is written."""

import math
import re
from collections.abc import Sequence

from pictomark.calibration.marker import Wording
from pictomark.encoders.lexicon import Lexicon
from pictomark.scoring.features import Features

FULL_ESSAY, LONG_WORD, COMMON_WORDS, MOST_PARAGRAPHS = 170, 8, 1_500, 8
_TOKEN = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?|\d+(?:[.,]\d+)*|\n+|[^\w\s]")
_LOWER_START = re.compile(r"(?:\.\s{1,9}|^)[a-z]", re.MULTILINE)
_MISPLACED_STOP = re.compile(r"\s[,.]|[,.][A-Za-z]")
_FINER_PUNCTUATION = re.compile(r"\w-\w|[(;:]")


def wording_of(features: Features, lexicon: Lexicon, essay: bool) -> Wording:
    """An essay's has its punctuation too, and traits like those of ETS's e-rater."""
    plain = features.wording(lexicon)
    if not essay:
        return plain
    text = features.response.text.strip()
    tokens = ["0" if each[0].isdigit() else each[:20] for each in _TOKEN.findall(text.casefold())]
    score, *_, log_length = plain.traits
    traits = score, log_length, *_vocabulary(features, lexicon), *_mechanics(features, text)
    return Wording(tokens, plain.question, traits)


def _vocabulary(features: Features, lexicon: Lexicon) -> Sequence[float]:
    words, text = features.written_words(), features.response.text
    distinct, asked = set(words), features.response.question.casefold()
    # A name has a capital, so it isn't in the text as it is among the words.
    unlisted = [each for each in distinct if each.isalpha() and each not in lexicon.index]
    lower = set(_TOKEN.findall(text))
    misspelt = sum([each in lower and each not in asked for each in unlisted])
    return (
        min(len(words), FULL_ESSAY),
        sum(map(len, words)) / len(words),
        math.log1p(sum([len(each) >= LONG_WORD for each in distinct])),
        math.log1p(sum([lexicon.index.get(each, 0) > COMMON_WORDS for each in distinct])),
        math.sqrt(misspelt / len(words)),
    )


def _mechanics(features: Features, text: str) -> Sequence[float]:
    lengths = [len(each.words) for each in features.sentences]
    paragraphs = sum([bool(line.strip()) for line in text.splitlines()])
    lower_starts = len(_LOWER_START.findall(text))
    return (
        math.log(min(paragraphs, MOST_PARAGRAPHS)),
        math.log(sum(lengths) / len(lengths)),
        math.log(max(lengths)),
        math.sqrt(text.count(",") / sum(lengths)),
        math.sqrt(lower_starts),
        math.sqrt((lower_starts + len(_MISPLACED_STOP.findall(text))) / sum(lengths)),
        math.sqrt(len(_FINER_PUNCTUATION.findall(text))),
        text.endswith((".", "!", "?")),
    )
