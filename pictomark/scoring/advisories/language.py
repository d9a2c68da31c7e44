"""Responses that can't be read: blank, in another language, or in none."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from pictomark.encoders.lexicon import UNKNOWN, Lexicon
from pictomark.scoring.advisories.foreign_words import FALSE_FRIENDS, FOREIGN_WORDS, SHARED_WORDS
from pictomark.scoring.results import Advisory
from pictomark.scoring.word_lists import FUNCTION_WORDS, specific_words

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

BLANK = Advisory("blank", "The response has no words.")
NOT_ENGLISH = Advisory("not_english", "The response is in a language other than English.")
GIBBERISH = Advisory("gibberish", "Much of the response can't be read as words.")
MAYBE_NOT_ENGLISH = Advisory("maybe_not_english", "The response may be in another language.")
UNSCORABLE = (BLANK, NOT_ENGLISH)

COMMON_WORDS, PLAINLY_ENGLISH = 3_000, 0.6
# The identifier often takes weak English for Nigerian Pidgin.
ENGLISH, NO_LANGUAGE = ("en", "pcm"), "zxx"
SURE_OF_LANGUAGE, SURE_OF_NONE, NO_CHANCE = 0.4, 0.2, 0.01
_ONLY_ENGLISH = FUNCTION_WORDS - SHARED_WORDS


def unreadable(text: str, words: Sequence[str], lexicon: Lexicon) -> Advisory | None:
    if not words:
        return BLANK
    doubt = _by_little_words(text, words, lexicon)
    return doubt if doubt == NOT_ENGLISH else _by_identifier(text, words, lexicon) or doubt


def _by_identifier(text: str, words: Sequence[str], lexicon: Lexicon) -> Advisory | None:
    ranks = [lexicon.index.get(word, UNKNOWN) for word in words]
    common = sum([UNKNOWN < rank < COMMON_WORDS for rank in ranks])
    if UNKNOWN not in ranks or common > PLAINLY_ENGLISH * len(words):
        return None
    letters = [letter for word in words for letter in word if letter.isalpha()]
    if 2 * sum(map(_is_latin, letters)) < len(letters):
        return NOT_ENGLISH
    chances = _chances(text)
    language = max(chances, key=chances.__getitem__)
    english = sum(chances[name] for name in ENGLISH)
    if language == NO_LANGUAGE:
        if chances[language] >= SURE_OF_NONE:
            return GIBBERISH
    elif chances[language] >= SURE_OF_LANGUAGE and english < NO_CHANCE:
        return NOT_ENGLISH
    unknown = lexicon.ids(words).count(UNKNOWN)
    return GIBBERISH if unknown > min(len(words) / 2, max(len(words) / 4, 3)) else None


def _by_little_words(text: str, words: Sequence[str], lexicon: Lexicon) -> Advisory | None:
    """A short text gives the identifier little to go on, and may hold only listed words."""
    if FOREIGN_WORDS.isdisjoint(words) or len(words) < 2 or not _ONLY_ENGLISH.isdisjoint(words):
        return None
    telling = set(words) - SHARED_WORDS
    others = telling - FOREIGN_WORDS - FALSE_FRIENDS
    english, foreign = sum([is_common(word, lexicon) for word in others]), len(telling - others)
    if english > foreign or 2 * english > len(words):
        return None
    chances = _chances(text)
    chance = sum(chances[name] for name in ENGLISH)
    if chance >= 0.5:
        return None
    sure = chance < NO_CHANCE or foreign > english + 1
    return NOT_ENGLISH if sure and foreign > english and len(words) > 2 else MAYBE_NOT_ENGLISH


def is_common(word: str, lexicon: Lexicon) -> bool:
    return lexicon.index.get(word, COMMON_WORDS) < COMMON_WORDS


def is_guesswork(words: Sequence[str], lexicon: Lexicon) -> bool:
    """So many of its telling words are misspelt or unknown that a low score may be our fault."""
    telling = specific_words(words)
    return bool(telling) and 2 * sum([word not in lexicon.index for word in telling]) >= len(
        telling
    )


def _is_latin(letter: str) -> bool:
    return letter < "\u0370"


def _chances(text: str) -> dict[str, float]:
    return dict(_identifier().rank(text.lower().encode(errors="ignore")))


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
