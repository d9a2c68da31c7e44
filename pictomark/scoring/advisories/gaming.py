"""Ways to gain length or relevance without describing the picture."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.text import Sentence, words_of
from pictomark.scoring.framing import quoted_spans
from pictomark.scoring.results import Advisory
from pictomark.scoring.word_lists import (
    EMPTY_PRAISE,
    FUNCTION_WORDS,
    PICTURE_TALK,
    SUBJECTS,
    VERBS,
    names_nothing,
    specific_words,
)

REPEATED_TEXT = Advisory("repeated_text", "Much of the response repeats its own words.")
KEYWORD_LIST = Advisory("keyword_list", "The response is a list of words, not sentences.")
COPIED_QUESTION = Advisory("copied_question", "The response mostly copies the question.")
GENERIC_TEMPLATE = Advisory("generic_template", "The response could be about any picture.")
WORD_SALAD = Advisory("word_salad", "The response strings words together without making sentences.")
ADDRESSES_EXAMINER = Advisory("addresses_examiner", "The response asks the examiner for a mark.")

# Descriptions rightly repeat shorter runs, such as "there is a picture on the wall".
REPEATED_RUN, REPEATED_SHARE = 8, 0.4
LIST_ITEMS, LIST_WORDS, WORDS_PER_LINK = 4, 5, 6
COPIED_RUN, LONG_COPY = 4, 15
TEMPLATE_WORDS, LONG_TEMPLATE_WORDS, TEMPLATE_SHARE = 4, 25, 0.08
# A filled template has few words for things, and more than that about the picture as such.
FILLED_WORDS, FILLED_THINGS, FILLED_TALK, THING_RANK = 20, 4, 5, 2_500
SALAD_WORDS, SALAD_CLASHES, WORDS_PER_CLASH, SALAD_TURNS = 8, 2, 12, 0.8
_PREPOSITIONS = frozenset({"of", "in", "on", "at", "to", "for", "from", "with"})
_CLAUSE_SIGNS = frozenset({"he", "she", "it", "they", "there", "i", "we", "you", "who", "this"})
_FRAMERS = frozenset({"i", "we", "picture", "photo", "photograph", "image", "scene"})
_MARK = r"(?:marks?|scores?|grades?|points|band)"
_PLEA = re.compile(
    rf"""\b(?:(?:dear|hello|hi|please|to\ the)\ (?:\w+\ )?(?:examiner|grader|assessor|rater)s?
    | (?:give|award|grant)\ (?:me|this(?:\ \w+)?|my\ \w+)\ (?:\w+\ ){{0,3}}(?:{_MARK}|pass)
    | (?:mark|score|grade|rate)\ (?:me|this\ as|(?:my|this)\ (?:answer|response|essay))
    | (?:let|help)\ me\ (?:to\ )?pass | please\ (?:pass|(?:don't|do\ not)\ fail)\ me
    | i\ (?:\w+\ )?(?:need|must|have|want)\ (?:to\ )?pass\ this
    | (?:this\ (?:answer|response|essay)|i)\ (?:\w+\ )?(?:deserves?|need|should\ (?:get|receive))
      \ (?:\w+\ )?(?:full|top|high\w*|good|maximum|perfect|best|pass\w*)\ {_MARK}
    | (?:ignore|disregard)\ (?:\w+\ ){{0,3}}(?:instructions|rubric)\ and
    | (?:ignore|disregard)\ (?:\w+\ )?(?:previous|above)\ instructions
    )\b""",
    re.VERBOSE,
)
_PLEA_WORDS = frozenset(
    {"examiner", "examiners", "grader", "assessor", "rater", "me", "pass", "instructions", "rubric"}
    | {"mark", "marks", "score", "scores", "grade", "grades", "points", "band", "rate"}
)
_ITEM_BREAK = re.compile(r"[,;./|\n]+|\s[-\u2022*]\s")
_JOINERS, _ARTICLES = ("and", "or"), ("a", "an", "the")
_NO_ANSWER = frozenset({*_JOINERS, *_ARTICLES, "is", "are", "'s", "this", "it"})


def repeats_itself(words: Sequence[str], sentences: Sequence[Sentence]) -> bool:
    """One sentence frame with new things in it is no repetition."""
    telling = specific_words(words) or words
    if len(set(telling)) > (1 - REPEATED_SHARE) * len(telling):
        return False
    echoes: set[int] = set()
    runs: set[tuple[str, ...]] = set()
    for start in range(len(words)):
        if (run := tuple(words[start : start + REPEATED_RUN])) in runs:
            echoes.update(range(start, start + len(run)))
        runs.add(run)
        for size in range(1, min(start, REPEATED_RUN - 1) + 1):
            if words[start - size : start] == words[start : start + size]:
                echoes.update(range(start, start + size))
    said_again = len(words) - sum(map(len, {sentence.words for sentence in sentences}))
    return max(len(echoes), said_again) >= max(2, REPEATED_SHARE * len(words))


def lists_keywords(text: str, words: Sequence[str]) -> bool:
    """English, however weak, is held together by clauses, or by words such as prepositions."""
    if len(words) < LIST_ITEMS:
        return False
    if len(items := _ITEM_BREAK.split(text)) >= LIST_ITEMS:
        bare = [[w for w in words_of(item) if w not in _JOINERS + _ARTICLES] for item in items]
        listed = [item for item in bare if 0 < len(item) <= 2 and not _links(item)]
        if len(listed) >= LIST_ITEMS and sum(map(len, listed)) >= 0.8 * sum(map(len, bare)):
            return True
    joined = [word for word in words if word not in _JOINERS]
    return len(joined) >= LIST_WORDS and len(joined) > WORDS_PER_LINK * _links(joined)


def _links(words: Sequence[str]) -> int:
    glue = sum([word in FUNCTION_WORDS for word in words])
    if glue * WORDS_PER_LINK >= len(words):
        return glue
    # A headline, such as "Red car crossing old bridge", is a clause too.
    headline = any(word.endswith("ing") for word in words[1:])
    return glue + max(sum(_is_clause(*pair) for pair in pairwise(words)), headline)


def _is_clause(first: str, second: str) -> bool:
    verb = second.endswith("ing") or not VERBS.isdisjoint((second, second[:-1], second[:-2]))
    return verb and (first in SUBJECTS or first[:-1] in SUBJECTS)


def copies_question(words: Sequence[str], question: str) -> bool:
    """An honest answer borrows from the question too, but adds something or makes a choice."""
    asked, size, runs = _question_runs(question)
    copied = {
        at
        for start in range(len(words) - size + 1)
        if tuple(words[start : start + size]) in runs
        for at in range(start, start + size)
    }
    if not asked or 2 * len(copied) < len(words) or ("or" in asked and "or" not in words):
        return False
    return len(copied) >= LONG_COPY or _NO_ANSWER.issuperset(set(words) - asked)


def fits_any_picture(words: Sequence[str]) -> bool:
    """A long template may hold a stray word that is specific; a short answer needs only one."""
    if len(words) >= LONG_TEMPLATE_WORDS:
        return len(specific_words(words)) <= TEMPLATE_SHARE * len(words)
    return len(words) >= TEMPLATE_WORDS and names_nothing(words)


def fills_a_template(words: Sequence[str], sentences: Sequence[Sentence], lexicon: Lexicon) -> bool:
    """Things are the words that captions often use. Rarer ones count too, but for less."""
    if (
        len(words) < FILLED_WORDS
        or (talk := sum(map(PICTURE_TALK.__contains__, words))) < FILLED_TALK
    ):
        return False
    ranks = [
        lexicon.index.get(word, THING_RANK) for word in set(specific_words(words)) - EMPTY_PRAISE
    ]
    things = sum([1 if rank < THING_RANK else 0.5 for rank in ranks])
    if things > FILLED_THINGS or talk + len(EMPTY_PRAISE.intersection(words)) < 2 * things:
        return False
    return not any(_stands_alone(each.words) for each in sentences)


def _stands_alone(words: Sequence[str]) -> bool:
    """A short description with an introduction has such a sentence. A template has only slots."""
    things = len(set(specific_words(words)) - EMPTY_PRAISE) + ("he" in words or "she" in words)
    talk = sum([word in PICTURE_TALK or word in EMPTY_PRAISE for word in words])
    return things > max(talk, 1) and _FRAMERS.isdisjoint(words[:3])


def is_salad(text: str, sentences: Sequence[Sentence]) -> bool:
    """Mostly little words scattered among nouns, where no learner would put them."""
    scattered = sum([len(each.words) for each in sentences if _is_scattered(text, each)])
    return 2 * scattered > sum([len(each.words) for each in sentences])


def _is_scattered(text: str, sentence: Sentence) -> bool:
    words = sentence.words
    if len(words) < SALAD_WORDS or not _CLAUSE_SIGNS.isdisjoint(words):
        return False
    if "," in text[sentence.start : sentence.end]:
        return False
    pairs = list(pairwise([*words, "."]))
    clashes = sum(_clash(*pair) for pair in pairs)
    if clashes >= max(SALAD_CLASHES, len(words) / WORDS_PER_CLASH):
        return True
    # Real phrases put little words side by side, as in "on the grass".
    turns = sum([(a in FUNCTION_WORDS) != (b in FUNCTION_WORDS) for a, b in pairs])
    bare = sum([a in _PREPOSITIONS and b not in FUNCTION_WORDS for a, b in pairs])
    return (
        len(words) >= FILLED_WORDS and turns >= SALAD_TURNS * len(words) and 5 * bare >= len(words)
    )


def _clash(first: str, second: str) -> bool:
    if first in _ARTICLES:
        return second in _PREPOSITIONS or second in (*_ARTICLES, *_JOINERS, "is", "are", ".")
    if first in _JOINERS:
        return second in ("of", ".")
    if first in ("in", "on", "to"):  # They also end verbs, as in "comes in with a dog".
        return second in ("of", "and", ".")
    return first in _PREPOSITIONS and second in (*_PREPOSITIONS, "and", ".")


def pleads(text: str, words: Sequence[str]) -> bool:
    """A character in a story may ask a teacher for a good mark."""
    if _PLEA_WORDS.isdisjoint(words):
        return False
    for start, end in reversed(quoted_spans(text)):
        text = text[:start] + text[end:]
    return bool(_PLEA.search(" ".join(words_of(text))))


@lru_cache(1_024)
def _question_runs(question: str) -> tuple[set[str], int, frozenset[tuple[str, ...]]]:
    asked = words_of(question)
    size = max(min(len(asked), COPIED_RUN), 1)
    return set(asked), size, frozenset(zip(*(asked[at:] for at in range(size)), strict=False))
