"""The words and numbers that tie a text to one chart or question, and not to any other."""

from collections.abc import Iterable
from functools import lru_cache

from Stemmer import Stemmer

from pictomark.scoring.word_lists import FUNCTION_WORDS, PICTURE_TALK

# A question's instructions, and the words that report any chart.
_REPORT_WORDS = """
    chart graph diagram table bar pie line map plan flow flowchart figure illustrate depict display
    provide present represent compare comparison reveal demonstrate indicate highlight outline
    explain summarise summarize select choose report relevant appropriate word least university
    lecturer data statistics following minutes essay paragraph sentence
    number amount percentage percent per cent proportion rate share total average level quantity
    majority minority half quarter third double twice triple hundred thousand million billion
    increase decrease rise rose risen fall fell fallen drop decline grow grew growth climb peak
    fluctuate remain stay stable steady constant reach plummet soar surge dip trend upward downward
    change vary gap difference similar same equal high higher highest low lower lowest large larger
    largest small smaller smallest big bigger biggest greater greatest less fewer little significant
    slight sharp dramatic gradual steadily rapid considerable substantial marginal approximately
    roughly nearly almost respectively exactly year period decade span beginning began start end
    final initial last next later previous past current future now today obvious evident notable
    noticeable apparent note regard term contrast meanwhile whereas although though despite likewise
    follow subsequently afterwards lastly thirdly thus hence process stage step phase procedure
    consist involve account experience witness record stand stood category type group six seven
    eight nine ten country use made based according until since throughout among within
""".split()  # noqa: SIM905
FIRST_YEAR, LAST_YEAR = 1700, 2100


@lru_cache(100_000)
def stem(word: str) -> str:
    return str(Stemmer("english", 0).stemWord(word))  # Threads can't share a stemmer.


_GENERIC = frozenset(map(stem, (*_REPORT_WORDS, *FUNCTION_WORDS, *PICTURE_TALK)))


def year_in(word: str) -> int | None:
    is_year = len(word) == 4 and word.isdecimal() and FIRST_YEAR <= int(word) <= LAST_YEAR
    return int(word) if is_year else None


@lru_cache(100_000)
def term_of(word: str) -> str | None:
    """A word's stem or a number. Small and round numbers are on every chart's axes."""
    if word.isdecimal():
        return word if len(word) > 3 or (int(word) > 12 and int(word) % 10) else None
    if len(word) < 2 or word[0].isdigit():
        return None
    return None if (found := stem(word)) in _GENERIC else found


def terms_of(words: Iterable[str]) -> list[str]:
    return list(filter(None, map(term_of, words)))
