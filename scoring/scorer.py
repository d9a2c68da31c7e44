"""The one path from responses to results."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Self

from torch import Tensor

from calibration.calibration import FILE_NAME, Calibration, Decision, content_mark
from encoders.devices import best_device
from encoders.errors import InputError, ModelError
from encoders.pictures import Picture
from encoders.siglip import Siglip
from encoders.text import Sentence
from scoring.advisories import why_unscorable
from scoring.model import Model
from scoring.results import Response, Result, SentenceScore, SuspectWord, Versions
from scoring.settings import ScoringSettings
from scoring.text_batch import TextBatch
from vtc.inspection import Suspect

PathLike = str | os.PathLike[str]

# Responses are taken about this many characters at a time, which bounds the memory in use.
CHUNK_CHARACTERS = 400_000
RESPONSE_OVERHEAD = 20


class Scorer:
    def __init__(self, settings: ScoringSettings) -> None:
        device = best_device()
        self.model = Model(settings.model, device)
        path = settings.calibration or settings.model / FILE_NAME
        self.calibration = Calibration.load(path)
        if self.calibration.model != self.model.version:
            raise ModelError(
                f"{path} was made for model {self.calibration.model}, not {self.model.version}. "
                "Use that model, or run `pictomark train calibration` for this one."
            )
        threshold = settings.word_threshold
        self.word_threshold = self.calibration.word_threshold if threshold is None else threshold
        self.encoder = Siglip.open(settings.encoder_dir, settings.cache_folder, device)

    @classmethod
    def load(
        cls,
        model: PathLike | None = None,
        *,
        calibration: PathLike | None = None,
        word_threshold: float | None = None,
        encoder_dir: PathLike | None = None,
    ) -> Self:
        """The shipped model and calibration, unless arguments or PICTOMARK_* name others."""
        return cls(
            ScoringSettings.resolve(
                model=model,
                calibration=calibration,
                word_threshold=word_threshold,
                encoder_dir=encoder_dir,
            )
        )

    def score(self, picture: PathLike, texts: Iterable[str]) -> list[Result]:
        """Score texts about one picture. Their ids count from "1"."""
        if isinstance(texts, str):
            raise InputError("Give the texts as a list, even when there is only one.")
        prompt_id = Path(picture).stem
        responses = [Response(str(at), prompt_id, text) for at, text in enumerate(texts, start=1)]
        return list(self.score_responses(responses, {prompt_id: picture}))

    def score_responses(
        self, responses: Iterable[Response], pictures: Mapping[str, PathLike | Picture]
    ) -> Iterator[Result]:
        """Score responses to any prompts, in order. `pictures` is keyed by `prompt_id`."""
        loaded = [
            picture if isinstance(picture, Picture) else Picture.read(picture)
            for picture in pictures.values()
        ]
        vectors = self.encoder.pictures(loaded).to(self.model.device)
        rows = {prompt_id: row for row, prompt_id in enumerate(pictures)}
        versions = [
            Versions(self.model.version, self.calibration.version, picture.digest[:12])
            for picture in loaded
        ]
        chunk: list[tuple[Response, int]] = []
        characters = 0
        for response in responses:
            if response.prompt_id not in rows:
                raise InputError(f"No picture was given for the prompt {response.prompt_id!r}.")
            chunk.append((response, rows[response.prompt_id]))
            characters += len(response.text) + RESPONSE_OVERHEAD
            if characters >= CHUNK_CHARACTERS:
                yield from self._score_chunk(chunk, vectors, versions)
                chunk, characters = [], 0
        yield from self._score_chunk(chunk, vectors, versions)

    def _score_chunk(
        self, chunk: list[tuple[Response, int]], pictures: Tensor, versions: list[Versions]
    ) -> Iterator[Result]:
        calibration = self.calibration
        batch = TextBatch((response.text for response, _ in chunk), self.model.lexicon)
        obstacles = {
            text: why_unscorable([batch.ids[number] for number in passage])
            for text, passage in batch.passages.items()
        }
        pairs = dict.fromkeys(
            (batch.passages[response.text], row)
            for response, row in chunk
            if not obstacles[response.text]
        )
        scores = self.model.scores(batch, pairs, pictures)
        # The mark always counts the calibration's flags, whatever threshold lists the words.
        lowest = min(self.word_threshold, calibration.word_threshold)
        suspects = self.model.suspects(batch, pairs, pictures, lowest)

        for response, row in chunk:
            text, ids = response.text, (response.response_id, response.prompt_id)
            if obstacle := obstacles[text]:
                yield Result(
                    *ids, Decision.UNSCORABLE, None, None, [], [], [obstacle], versions[row]
                )
                continue
            passage = batch.passages[text]
            sentences = [
                SentenceScore(each.start, each.end, calibration.relevance(scores[(number,), row]))
                for each, number in zip(batch.sentences[text], passage, strict=True)
            ]
            found = [suspects.get((number, row), []) for number in passage]
            words, flagged_share = self._suspect_words(text, batch.sentences[text], found)
            relevance = calibration.relevance(scores[passage, row])
            decision = calibration.decision(relevance)
            mark = content_mark(decision, relevance, flagged_share)
            yield Result(*ids, decision, relevance, mark, sentences, words, [], versions[row])

    def _suspect_words(
        self, text: str, sentences: list[Sentence], found: list[list[Suspect]]
    ) -> tuple[list[SuspectWord], float]:
        """The words to list, and the share of sentences in which the calibration flags one."""
        words, flagged = [], set()
        for sentence, suspects in zip(sentences, found, strict=True):
            for suspect in (each.among(len(sentences)) for each in suspects):
                if suspect.probability >= self.word_threshold:
                    words.append(_suspect_word(text, sentence, suspect))
                if suspect.probability >= self.calibration.word_threshold:
                    flagged.add(sentence.start)
        return words, len(flagged) / len(sentences)


def _suspect_word(text: str, sentence: Sentence, suspect: Suspect) -> SuspectWord:
    start, end = sentence.spans[suspect.place]
    word = text[start:end]
    suggestions = [_cased_like(word, suggestion) for suggestion in suspect.suggestions]
    return SuspectWord(start, end, word, suspect.probability, suggestions)


def _cased_like(word: str, suggestion: str) -> str:
    if word.isupper() and len(word) > 1:
        return suggestion.upper()
    return suggestion.capitalize() if word[0].isupper() else suggestion
