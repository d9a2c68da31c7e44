"""Every advisory that needs no picture, in one pass over a response."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.text import Sentence
from pictomark.scoring.advisories import attachments, gaming, language
from pictomark.scoring.advisories.length import too_short
from pictomark.scoring.advisories.required_words import missing_words, only_repeats, required_words
from pictomark.scoring.results import Advisory, Response


class Screening(NamedTuple):
    """What was found in one text, whatever its prompt."""

    words: list[str]
    advisories: list[Advisory]
    scorable: bool
    guesswork: bool
    written: list[str]  # `words` are respelt.

    def for_response(self, response: Response, lexicon: Lexicon) -> list[Advisory]:
        found = list(self.advisories)
        if self.scorable:
            if short := too_short(response, len(self.words)):
                found.append(short)
            if response.question and gaming.copies_question(self.words, response.question):
                found.append(gaming.COPIED_QUESTION)
            if required := required_words(response.question):
                found += self._on_required(required, lexicon)
        return list(dict.fromkeys(found))

    def _on_required(self, required: Sequence[str], lexicon: Lexicon) -> Iterator[Advisory]:
        unusual = [word for word in self.written if not language.is_common(word, lexicon)]
        if missing := missing_words(required, [*self.words, *self.written], unusual):
            yield missing
        elif only_repeats(required, self.words):
            yield gaming.KEYWORD_LIST


def screen(text: str, sentences: list[Sentence], lexicon: Lexicon) -> Screening:
    words = [word for sentence in sentences for word in sentence.words]
    if attachments.is_file_alone(text):
        return Screening(words, [attachments.FILE_ONLY], False, guesswork=True, written=words)
    if obstacle := language.unreadable(text, words, lexicon):
        scorable = obstacle not in language.UNSCORABLE
        return Screening(words, [obstacle], scorable, guesswork=True, written=words)
    meant = lexicon.respelt(words)
    is_template = gaming.fits_any_picture(meant) or gaming.fills_a_template(
        meant, sentences, lexicon
    )
    checks = (
        (gaming.REPEATED_TEXT, gaming.repeats_itself(words, sentences)),
        (gaming.KEYWORD_LIST, gaming.lists_keywords(text, meant)),
        (gaming.GENERIC_TEMPLATE, is_template),
        (gaming.WORD_SALAD, gaming.is_salad(text, sentences)),
        (gaming.ADDRESSES_EXAMINER, gaming.pleads(text, words)),
    )
    found = [advisory for advisory, applies in checks if applies]
    return Screening(meant, found, True, language.is_guesswork(words, lexicon), words)
