"""Every advisory that needs no picture, in one pass over a response."""

from typing import NamedTuple

from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.text import Sentence
from pictomark.scoring.advisories import gaming, language
from pictomark.scoring.advisories.length import too_short
from pictomark.scoring.results import Advisory, Response


class Screening(NamedTuple):
    """What was found in one text, whatever its prompt."""

    words: list[str]
    advisories: list[Advisory]
    scorable: bool
    guesswork: bool

    def for_response(self, response: Response) -> list[Advisory]:
        found = list(self.advisories)
        if self.scorable:
            if short := too_short(response, len(self.words)):
                found.append(short)
            if response.question and gaming.copies_question(self.words, response.question):
                found.append(gaming.COPIED_QUESTION)
        return found


def screen(text: str, sentences: list[Sentence], lexicon: Lexicon) -> Screening:
    words = [word for sentence in sentences for word in sentence.words]
    if obstacle := language.unreadable(text, words, lexicon):
        return Screening(words, [obstacle], obstacle not in language.UNSCORABLE, guesswork=True)
    meant = lexicon.respelt(words)
    checks = {
        gaming.REPEATED_TEXT: gaming.repeats_itself(words, sentences),
        gaming.KEYWORD_LIST: gaming.lists_keywords(text, meant),
        gaming.GENERIC_TEMPLATE: gaming.fits_any_picture(meant),
    }
    found = [advisory for advisory, applies in checks.items() if applies]
    return Screening(meant, found, True, language.is_guesswork(words, lexicon))
