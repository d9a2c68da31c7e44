"""All that the networks and rules find in responses, before any decision or mark."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from torch import Tensor

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.marker import Wording
from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.text import Sentence
from pictomark.errors import InputError
from pictomark.scoring.advisories.denials import DENIES_PICTURE, Denials
from pictomark.scoring.advisories.screening import screen
from pictomark.scoring.advisories.strays import PARTLY_OFF_TOPIC
from pictomark.scoring.model import Model
from pictomark.scoring.relevance_scores import RelevanceScores, relevance_scores
from pictomark.scoring.results import Advisory, Response
from pictomark.scoring.second_reader import SecondReader
from pictomark.scoring.suspect_words import Finding, findings
from pictomark.scoring.text_batch import TextBatch

# Responses are taken about this many characters at a time, which bounds the memory in use.
CHUNK_CHARACTERS = 200_000
RESPONSE_OVERHEAD = 20


def in_chunks(
    responses: Iterable[Response], rows: Mapping[str, int]
) -> Iterator[list[tuple[Response, int]]]:
    """Each response with its picture's row. `rows` is keyed by `prompt_id`."""
    chunk, characters = [], 0
    for response in responses:
        if response.prompt_id not in rows:
            raise InputError(f"No picture was given for the prompt {response.prompt_id!r}.")
        chunk.append((response, rows[response.prompt_id]))
        characters += len(response.text) + RESPONSE_OVERHEAD
        if characters >= CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


class Features(NamedTuple):
    response: Response
    picture: int  # By its row.
    sentences: list[Sentence]
    advisories: list[Advisory]
    guesswork: bool  # Whether we had to guess at many of its words.
    scores: RelevanceScores | None  # None if it is unscorable.
    words: list[Finding]

    def worst_suspicion(self) -> float:
        return max((each.suspicion for each in self.words), default=-math.inf)

    def wording(self, lexicon: Lexicon) -> Wording:
        assert self.scores
        words = [word for sentence in self.sentences for word in sentence.words]
        unlisted = sum([word not in lexicon.index for word in words])
        traits = self.scores.score, self.worst_suspicion(), unlisted, math.log(len(words))
        return Wording(words, self.response.question, traits)


class FeatureExtractor(NamedTuple):
    model: Model
    calibration: Calibration
    second: SecondReader | None
    least_suspicion: float  # A word under less is left out.
    least_corrected: float  # A word under less gets no suggestions.

    def extract(
        self, chunk: Sequence[tuple[Response, int]], pictures: Tensor, read_once: Set[int]
    ) -> list[Features]:
        """Each response comes with its picture's row. Those in `read_once` are an exam's own.

        They get no second reader, and bring their text vectors.
        """
        model, lexicon = self.model, self.model.lexicon
        batch = TextBatch((response.text for response, _ in chunk), lexicon)
        screenings = {text: screen(text, each, lexicon) for text, each in batch.sentences.items()}
        pairs = list(
            dict.fromkeys(
                (batch.passages[response.text], row)
                for response, row in chunk
                if screenings[response.text].scorable
            )
        )
        relevances = relevance_scores(
            model.relevance, self.second, self.calibration, batch, pairs, pictures, read_once
        )
        suspects = model.suspects(
            batch, pairs, pictures, self.least_suspicion, self.least_corrected
        )
        features, denials = [], Denials(model.vtc, pictures)
        for response, row in chunk:
            text = response.text
            screening, sentences = screenings[text], batch.sentences[text]
            advisories, scores, words = screening.for_response(response, lexicon), None, []
            if screening.scorable:
                scores = relevances[batch.passages[text], row]
                advisories += [PARTLY_OFF_TOPIC] * scores.strays
                found = [suspects.get((number, row), []) for number in batch.passages[text]]
                advisories += [DENIES_PICTURE] * denials.deny_picture(text, sentences, row)
                evenly = self.calibration.format == 1
                words = list(findings(text, sentences, found, evenly=evenly)) if any(found) else []
            features.append(
                Features(response, row, sentences, advisories, screening.guesswork, scores, words)
            )
        return features
