"""Having the networks read an exam's responses, just as they do when scoring."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import cycle
from typing import NamedTuple

import numpy as np

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.exam_profile import Pairs
from pictomark.calibration.labelled import Answers, LabelledExam, MarkedWords, ModelAnswers
from pictomark.calibration.marker import ESSAY_WORDS, LEAST_SUSPICION
from pictomark.encoders.pictures import Picture
from pictomark.errors import InputError
from pictomark.formats.labelled import Labelled
from pictomark.progress import progress_bar
from pictomark.scoring.cohort_support import terms_in
from pictomark.scoring.features import FeatureExtractor, Features, in_chunks
from pictomark.scoring.key_points.cohort_words import affirmed_words
from pictomark.scoring.model import Model
from pictomark.scoring.prompt_features import PromptFeatures
from pictomark.scoring.prompts import Prompt, Task, as_prompt
from pictomark.scoring.relevance_scores import whole_scores
from pictomark.scoring.results import Response
from pictomark.scoring.second_reader import SecondReader
from pictomark.scoring.text_batch import TextBatch
from pictomark.scoring.wording import wording_of

STEP_CHARACTERS = 40_000  # A worker serves live responses between the steps.
MOST_PICTURES = 2_000
MOST_MADE_FROM, MOST_MADE_EACH = 4_000, 20


class ReadExam(NamedTuple):
    labelled: LabelledExam
    rows: list[Labelled]  # One for each of the exam's own answers.
    pictures: list[Picture]
    unscorable: list[Labelled]
    base: Calibration  # The model's own, which an exam's builds on.


class _Reader:
    """Prompts that have the same picture are one prompt."""

    def __init__(
        self,
        model: Model,
        second: SecondReader | None,
        base: Calibration,
        by_prompt: Mapping[str, Picture | Prompt],
        least_suspicion: float,
        after_chunk: Callable[[], None],
    ) -> None:
        self.base = base.model_copy(update={"format": 2})  # What is fitted now is of this format.
        self.prompts = {prompt_id: as_prompt(each) for prompt_id, each in by_prompt.items()}
        names = {prompt.picture: name for name, prompt in reversed(list(self.prompts.items()))}
        self.pictures = sorted(names, key=names.__getitem__)
        self.names = [names[picture] for picture in self.pictures]
        self._numbers = {picture.digest: number for number, picture in enumerate(self.pictures)}
        second = second and second.recalibrated(self.base)
        self._extractor = FeatureExtractor(model, self.base, second, least_suspicion, math.inf)
        self._after_chunk = after_chunk

    def number_of(self, each: Features) -> int:
        return self._numbers[each.prompt.pictures.digest]

    def features(self, responses: Sequence[Response]) -> Iterator[Features]:
        with progress_bar("Reading responses", len(responses)) as advance:
            for chunk in in_chunks(responses, STEP_CHARACTERS):
                yield from self._extractor.extract(chunk, self.prompts, lambda _: True)
                advance(len(chunk))
                self._after_chunk()

    def paired(self, rows: Sequence[Labelled]) -> list[tuple[Labelled, Features]]:
        return list(zip(rows, self.features([each.response for each in rows]), strict=True))

    def reading_once(self) -> None:
        """For made answers, so many of which are in doubt that reading them again would be slow."""
        self._extractor = self._extractor._replace(second=None)

    def only_relevance(self) -> None:
        """For a cohort, which learns from no doubtful pass, and chooses its own key points."""
        second = self._extractor.second and self._extractor.second.skipping_passes()
        self._extractor = self._extractor._replace(second=second, covers_points=False)


def read_unlabelled(
    model: Model,
    second: SecondReader | None,
    base: Calibration,
    responses: Sequence[Response],
    by_prompt: Mapping[str, Picture | Prompt],
    after_chunk: Callable[[], None],
) -> ReadExam | None:
    """With nothing to set thresholds by, it needs no made answers. None if none is scorable."""
    reader = _Reader(model, second, base, by_prompt, math.inf, after_chunk)
    reader.only_relevance()
    read = reader.paired([_row(each, None) for each in responses])
    if not (read := [(row, each) for row, each in read if each.scores]):
        return None
    answers, none = _answers(model, reader, read, len(read)), np.zeros(0, int)
    labelled = LabelledExam(
        "",
        reader.names,
        [picture.digest for picture in reader.pictures],
        answers.vectors[:0],
        answers,
        Pairs(none, none, answers.scores[:0]),
        ModelAnswers(none, answers.vectors[:0]),
        _marked_words([]),
    )
    return ReadExam(labelled, [row for row, _ in read], reader.pictures, [], reader.base)


def read_exam(
    name: str,
    model: Model,
    second: SecondReader | None,
    base: Calibration,
    rows: Sequence[Labelled],
    model_answers: Sequence[Response],
    by_prompt: Mapping[str, Picture | Prompt],
    after_chunk: Callable[[], None] = lambda: None,
) -> ReadExam:
    """A picture with no label is only a rival."""
    # Fitting the words' curve takes every word, and not only the suspect ones.
    least = -math.inf if any(each.wrong_words for each in rows) else LEAST_SUSPICION
    reader = _Reader(model, second, base, by_prompt, least, after_chunk)
    base, prompts, names, number_of = reader.base, reader.prompts, reader.names, reader.number_of
    if len(names) > MOST_PICTURES:
        raise InputError(f"{name} has over {MOST_PICTURES:,} pictures. Calibrate it in parts.")
    # Each picture's first question stands for it where another picture's answers are set to it.
    questions = {prompts[e.response.prompt_id].picture: e.response.question for e in reversed(rows)}
    usual = [
        model.prompts.read(prompts[each], questions.get(prompts[each].picture, ""), base)
        for each in names
    ]
    read = reader.paired([e for e in rows if e.on_topic is not None or e.mark is not None])
    unscorable = [row for row, each in read if not each.scores]
    with_labels = {number_of(e) for row, e in read if e.scores and row.on_topic is not None}
    read = [(row, each) for row, each in read if each.scores and number_of(each) in with_labels]
    if not read:
        raise InputError(f"No labelled response in {name} can be scored. Is its text in English?")
    reader.reading_once()
    asked = [(names[number], usual[number].question) for number in sorted(with_labels)]
    unrelated = [pair for pair in reader.paired(_unrelated(asked)) if pair[1].scores]
    answers = _answers(model, reader, read + unrelated, len(read))
    models = [each for each in reader.features(model_answers) if each.scores]
    wholes = np.array([each.pictures.overall[0].cpu().numpy() for each in usual])
    if not model.relevance.settings.distilled:
        wholes = np.zeros((len(usual), answers.vectors.shape[1]), np.float32)
    labelled = LabelledExam(
        name,
        names,
        [picture.digest for picture in reader.pictures],
        wholes,
        answers,
        _made_pairs(model, base, answers, [row.response.text for row, _ in read], usual),
        ModelAnswers(
            np.array(list(map(number_of, models)), int),
            np.array([e.scores.vector for e in models if e.scores], np.float32).reshape(
                len(models), answers.vectors.shape[1]
            ),
        ),
        _marked_words(read if least == -math.inf else []),
        read_twice=second is not None,
    )
    return ReadExam(labelled, [row for row, _ in read], reader.pictures, unscorable, base)


def _row(response: Response, on_topic: bool | None) -> Labelled:
    return Labelled(response, 0, on_topic, False, "", None, None, frozenset())


def _unrelated(asked: list[tuple[str, str]]) -> list[Labelled]:
    _, *texts = (files(__package__) / "unrelated.txt").read_text("utf-8").splitlines()
    return [
        _row(Response("", id_, text, question), False)
        for (id_, question), text in zip(cycle(asked), texts, strict=False)
    ]


def _answers(
    model: Model, reader: _Reader, read: list[tuple[Labelled, Features]], real: int
) -> Answers:
    """Those after the first `real` are the unrelated ones."""
    rows, features = zip(*read, strict=True)
    base, lexicon = reader.base, model.lexicon
    lengths = [sum(len(s.words) for s in each.sentences) for each in features[:real]]
    essays = bool(np.median(lengths) >= ESSAY_WORDS)
    return Answers(
        prompts=np.array(list(map(reader.number_of, features))),
        scores=np.array([each.scores.score for each in features]),
        vectors=np.array([each.scores.vector for each in features]),
        advised=np.array([bool(each.advisories) or each.scores.vouched for each in features]),
        spared=np.array([base.spares(each.scores.score, each.guesswork) for each in features]),
        wordings=[wording_of(each, lexicon, essays) for each in features],
        # Stories that a picture only suggests needn't be alike, so they teach no cohort.
        terms=[
            {}
            if each.prompt.pictures.task is Task.CREATIVE
            else terms_in(each.written_words(), lexicon)
            for each in features
        ],
        affirmed=[affirmed_words(each.sentences, lexicon) for each in features],
        worst=np.array([each.worst_suspicion() for each in features]),
        labels=np.array([each.on_topic for each in rows], float),
        random=np.array([each.random for each in rows]),
        unrelated=np.arange(len(rows)) >= real,
        disputed=np.array([each.disputed for each in rows]),
        truthful=np.array([not each.wrong_words for each in rows]),
        groups=[each.group for each in rows],
        marks=np.array([each.mark for each in rows], float),
        second_marks=np.array([each.second_mark for each in rows], float),
        other_marks={
            name: np.array([each.other_marks.get(name) for each in rows], float)
            for name in rows[0].other_marks
        },
    )


def _made_pairs(
    model: Model, base: Calibration, answers: Answers, texts: list[str], usual: list[PromptFeatures]
) -> Pairs:
    """Each chosen answer meets equally many of the other labelled pictures, in a random order."""
    rng, present = np.random.default_rng(0), np.unique(answers.prompts[np.isfinite(answers.labels)])
    sources = np.sort(rng.permutation(np.flatnonzero(answers.labels == 1))[:MOST_MADE_FROM])
    steps = 1 + rng.random((len(sources), len(present) - 1)).argsort(axis=1)[:, :MOST_MADE_EACH]
    own = np.searchsorted(present, answers.prompts[sources])
    prompts = present[(own[:, None] + steps) % len(present)].ravel()
    rows = sources.repeat(steps.shape[1])
    batch = TextBatch((texts[row] for row in sources), model.lexicon)
    pairs = [
        (batch.passages[texts[r]], usual[p]) for r, p in zip(rows, prompts.tolist(), strict=True)
    ]
    return Pairs(rows, prompts, whole_scores(model.relevance, None, base, batch, pairs))


def _marked_words(read: list[tuple[Labelled, Features]]) -> MarkedWords:
    words = [
        (at, word.suspicion, word.start in row.wrong_words)
        for at, (row, each) in enumerate(read)
        for word in each.words
    ]
    rows, suspicions, wrong = np.reshape(words, (-1, 3)).T
    return MarkedWords(rows.astype(int), suspicions, wrong.astype(bool))
