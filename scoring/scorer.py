"""The one path from responses to results."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Self

from torch import Tensor

from calibration.calibration import FILE_NAME, Calibration, Decision, content_mark
from encoders.devices import best_device
from encoders.errors import InputError, ModelError
from encoders.pictures import Picture
from encoders.siglip import Siglip
from scoring.advisories.screening import screen
from scoring.advisories.strays import PARTLY_OFF_TOPIC
from scoring.judging import judge
from scoring.model import Model
from scoring.results import Response, Result, SentenceScore, Versions
from scoring.second_reader import OFF, SecondReader
from scoring.settings import ScoringSettings
from scoring.suspect_words import WordJudge
from scoring.text_batch import TextBatch

PathLike = str | os.PathLike[str]
log = logging.getLogger("pictomark.scoring")

# Responses are taken about this many characters at a time, which bounds the memory in use.
CHUNK_CHARACTERS = 400_000
RESPONSE_OVERHEAD = 20


class Scorer:
    def __init__(self, settings: ScoringSettings) -> None:
        self.model = Model(settings, best_device())
        path = settings.calibration or settings.model / FILE_NAME
        self.calibration = Calibration.load(path)
        if self.calibration.model != self.model.version:
            raise ModelError(
                f"{path} was made for model {self.calibration.model}, not {self.model.version}. "
                "Use that model, or run `pictomark train calibration` for this one."
            )
        self._words = WordJudge(self.calibration, settings.word_threshold)
        self._wants_second_reader = settings.second_reader
        if self.model.vtc is None:
            log.warning("This model flags no words until you run `pictomark train vtc` for it.")

    @classmethod
    def load(
        cls,
        model: PathLike | None = None,
        *,
        calibration: PathLike | None = None,
        word_threshold: float | None = None,
        encoder_dir: PathLike | None = None,
        second_reader: bool | None = None,
    ) -> Self:
        """The shipped model and calibration, unless arguments or PICTOMARK_* name others."""
        return cls(
            ScoringSettings.resolve(
                model=model,
                calibration=calibration,
                word_threshold=word_threshold,
                encoder_dir=encoder_dir,
                second_reader=second_reader,
            )
        )

    @cached_property
    def second_reader(self) -> SecondReader | None:
        """Settled once, so that no result depends on what else its batch needed."""
        encoder, distilled = self.model.encoder, self.model.relevance.settings.distilled
        if not (self._wants_second_reader and distilled and isinstance(encoder, Siglip)):
            return None
        low, high = map(self.calibration.score_at, self.calibration.second_reading)
        try:
            return SecondReader(encoder, (low, high))
        except ModelError as error:
            log.warning("The first reader will work alone. %s", error)
            return None

    def score(
        self,
        picture: PathLike,
        texts: Iterable[str],
        *,
        question: str = "",
        min_words: int | None = None,
    ) -> list[Result]:
        """Score texts about one picture. Their ids count from "1"."""
        if isinstance(texts, str):
            raise InputError("Give the texts as a list, even when there is only one.")
        prompt_id = Path(picture).stem
        responses = [
            Response(str(at), prompt_id, text, question, min_words)
            for at, text in enumerate(texts, start=1)
        ]
        return list(self.score_responses(responses, {prompt_id: picture}))

    def score_responses(
        self, responses: Iterable[Response], pictures: Mapping[str, PathLike | Picture]
    ) -> Iterator[Result]:
        """Score responses to any prompts, in order. `pictures` is keyed by `prompt_id`."""
        loaded = [
            picture if isinstance(picture, Picture) else Picture.read(picture)
            for picture in pictures.values()
        ]
        vectors = self.model.encoder.views(loaded).to(self.model.device)
        rows = {prompt_id: row for row, prompt_id in enumerate(pictures)}
        second = self.second_reader.version if self.second_reader else OFF
        versions = [
            Versions(self.model.version, self.calibration.version, picture.digest[:12], second)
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
        calibration, lexicon = self.calibration, self.model.lexicon
        batch = TextBatch((response.text for response, _ in chunk), lexicon)
        screenings = {text: screen(text, each, lexicon) for text, each in batch.sentences.items()}
        pairs = dict.fromkeys(
            (batch.passages[response.text], row)
            for response, row in chunk
            if screenings[response.text].scorable
        )
        judged = judge(
            self.model.relevance, self.second_reader, calibration, batch, list(pairs), pictures
        )
        suspects = self.model.suspects(batch, pairs, pictures, self._words.least_suspicion)

        for response, row in chunk:
            text, ids = response.text, (response.response_id, response.prompt_id)
            screening, passage = screenings[text], batch.passages[text]
            advisories = screening.for_response(response)
            if not screening.scorable:
                yield Result(
                    *ids, Decision.UNSCORABLE, None, None, [], [], advisories, False, versions[row]
                )
                continue
            relevance, by_sentence, read_twice, strays = judged[passage, row]
            advisories += [PARTLY_OFF_TOPIC] * strays
            sentences = [
                SentenceScore(each.start, each.end, its_relevance)
                for each, its_relevance in zip(batch.sentences[text], by_sentence, strict=True)
            ]
            decision = calibration.decision(
                relevance, advised=bool(advisories), guesswork=screening.guesswork
            )
            found = [suspects.get((number, row), []) for number in passage]
            words, flagged_share = self._words.judge(
                text, batch.sentences[text], found, decision is Decision.OFF_TOPIC
            )
            mark = content_mark(decision, relevance, flagged_share)
            yield Result(
                *ids,
                decision,
                relevance,
                mark,
                sentences,
                words,
                advisories,
                read_twice,
                versions[row],
            )
