"""All that the networks and rules find in responses, before any decision or mark."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.decisions import logit
from pictomark.calibration.marker import Wording
from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.text import Sentence
from pictomark.errors import InputError
from pictomark.scoring.advisories.denials import DENIES_PICTURE, Denials
from pictomark.scoring.advisories.gaming import COPIED_QUESTION
from pictomark.scoring.advisories.personal import ABOUT_THE_WRITER, tells_of_writer
from pictomark.scoring.advisories.screening import screen
from pictomark.scoring.advisories.strays import PARTLY_OFF_TOPIC
from pictomark.scoring.description_scores import RelevanceScores
from pictomark.scoring.key_points.covering import (
    NO_KEY_POINT,
    answers_briefly,
    coverage_of,
    earns_nothing,
)
from pictomark.scoring.key_points.points import Coverage
from pictomark.scoring.model import Model
from pictomark.scoring.prompt_features import PromptFeatures
from pictomark.scoring.prompts import Prompt, Task
from pictomark.scoring.relevance_scores import relevance_scores
from pictomark.scoring.results import Advisory, Response
from pictomark.scoring.second_reader import SecondReader
from pictomark.scoring.suspect_words import Finding
from pictomark.scoring.task_scores import needs_task_score
from pictomark.scoring.text_batch import TextBatch
from pictomark.scoring.word_findings import WordFinder

# Responses are taken about this many characters at a time, which bounds the memory in use.
CHUNK_CHARACTERS = 200_000
RESPONSE_OVERHEAD = 20
# In log odds. Eight frames miss much of a clip, so only a response this far off is surely so.
CLIP_MARGIN = 5.0
NOT_JUDGED = Advisory("task_not_judged", "This model can judge only descriptions of one picture.")


def in_chunks(
    responses: Iterable[Response], size: int = CHUNK_CHARACTERS
) -> Iterator[list[Response]]:
    chunk, characters = [], 0
    for response in responses:
        chunk.append(response)
        characters += len(response.text) + RESPONSE_OVERHEAD
        if characters >= size:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


class Features(NamedTuple):
    response: Response
    prompt: PromptFeatures
    sentences: list[Sentence]
    advisories: list[Advisory]
    guesswork: bool  # Whether a low score may be our fault, so that it is never off topic.
    scores: RelevanceScores | None  # None if it is unscorable.
    words: list[Finding]
    coverage: Coverage | None  # None if it has no key points.

    def worst_suspicion(self) -> float:
        return max((each.suspicion for each in self.words), default=-math.inf)

    def written_words(self) -> list[str]:
        return [word for sentence in self.sentences for word in sentence.words]

    def wording(self, lexicon: Lexicon) -> Wording:
        assert self.scores
        words = self.written_words()
        unlisted = sum([word not in lexicon.index for word in words])
        traits = self.scores.score, self.worst_suspicion(), unlisted, math.log(len(words))
        return Wording(words, self.response.question, traits)


class Findings(NamedTuple):
    """What is found in one text with one prompt, whoever wrote it."""

    advisories: list[Advisory]
    unsure: bool
    scores: RelevanceScores | None
    words: list[Finding]
    coverage: Coverage | None


_NOTHING = Findings([], False, None, [], None)


class FeatureExtractor(NamedTuple):
    model: Model
    calibration: Calibration
    second: SecondReader | None
    least_suspicion: float  # A word under less is left out.
    least_corrected: float  # A word under less gets no suggestions.
    covers_points: bool = True

    def extract(
        self,
        chunk: Sequence[Response],
        prompts: Mapping[str, Prompt],
        in_exam: Callable[[str], bool],
    ) -> list[Features]:
        """`in_exam` knows an exam's own pictures by digest: see `relevance_scores`."""
        model, lexicon, calibration = self.model, self.model.lexicon, self.calibration
        asked = dict.fromkeys((each.prompt_id, each.question) for each in chunk)
        if missing := [id_ for id_, _ in asked if id_ not in prompts]:
            raise InputError(f"No picture was given for the prompt {missing[0]!r}.")
        read = {key: model.prompts.read(prompts[key[0]], key[1], calibration) for key in asked}
        batch = TextBatch((response.text for response in chunk), lexicon)
        screenings = {text: screen(text, each, lexicon) for text, each in batch.sentences.items()}
        pairs = [(batch.passages[each.text], read[each.prompt_id, each.question]) for each in chunk]
        scorable = [p for p, r in zip(pairs, chunk, strict=True) if screenings[r.text].scorable]
        relevances = relevance_scores(
            model.relevance, self.second, calibration, batch, scorable, in_exam
        )
        finder = WordFinder(model, batch, relevances, self.least_suspicion, self.least_corrected)
        features, denials = [], cache(lambda pictures: Denials(model.vtc, pictures.views))

        @cache
        def found_in(text: str, prompt: PromptFeatures) -> Findings:
            scores, sentences = relevances[batch.passages[text], prompt], batch.sentences[text]
            words = finder.words(text, prompt, evenly=calibration.format == 1)
            coverage = None
            if self.covers_points:
                coverage = coverage_of(model, calibration, prompt, text, sentences, scores, words)
            literal = not needs_task_score(prompt)
            denies = literal and denials(prompt.pictures).deny_picture(text, sentences, 0)
            personal = literal and calibration.format > 1 and tells_of_writer(sentences)
            applying = (
                (PARTLY_OFF_TOPIC, scores.strays),
                (COPIED_QUESTION, scores.only_restates),
                (DENIES_PICTURE, denies),
                (ABOUT_THE_WRITER, personal),
                (NOT_JUDGED, not prompt.pictures.can_be_judged),
            )
            advisories = [advisory for advisory, applies in applying if applies]
            unsure = self._is_unsure(prompt, scores.score) or answers_briefly(
                sentences, prompt, coverage
            )
            return Findings(advisories, unsure, scores, words, coverage)

        for response, (_, prompt) in zip(chunk, pairs, strict=True):
            screening, sentences = screenings[response.text], batch.sentences[response.text]
            found = found_in(response.text, prompt) if screening.scorable else _NOTHING
            advisories = screening.for_response(response, lexicon)
            advisories += [each for each in found.advisories if each not in advisories]
            if not advisories and earns_nothing(calibration, found.scores, found.coverage):
                advisories.append(NO_KEY_POINT)
            guesswork = screening.guesswork or found.unsure
            features.append(
                Features(response, prompt, sentences, advisories, guesswork, *found[2:])
            )
        return features

    def _is_unsure(self, prompt: PromptFeatures, score: float) -> bool:
        """A picture may honestly suggest a story that shows nothing of it."""
        pictures, calibration = prompt.pictures, self.calibration
        if pictures.is_clip:
            return score >= calibration.score_of(logit(calibration.straying[0]) - CLIP_MARGIN)
        return pictures.task is Task.CREATIVE or not pictures.can_be_judged
