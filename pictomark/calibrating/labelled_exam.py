"""Having the networks read an exam's labelled responses, just as they do when scoring."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import cycle
from typing import NamedTuple

import numpy as np

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.exam_profile import Pairs
from pictomark.calibration.labelled import Answers, LabelledExam, MarkedWords, ModelAnswers
from pictomark.calibration.marker import LEAST_SUSPICION
from pictomark.encoders.pictures import Picture
from pictomark.errors import InputError
from pictomark.formats.labelled import Labelled
from pictomark.progress import progress_bar
from pictomark.scoring.features import FeatureExtractor, Features, in_chunks
from pictomark.scoring.model import Model
from pictomark.scoring.prompt_features import PromptFeatures
from pictomark.scoring.prompts import Prompt, as_prompt
from pictomark.scoring.relevance_scores import whole_scores
from pictomark.scoring.results import Response
from pictomark.scoring.text_batch import TextBatch

MOST_PICTURES = 2_000
MOST_MADE_FROM, MOST_MADE_EACH = 4_000, 20


class ReadExam(NamedTuple):
    labelled: LabelledExam
    rows: list[Labelled]  # One for each of the exam's own answers.
    pictures: list[Picture]
    unscorable: list[Labelled]
    base: Calibration  # The model's own, which an exam's builds on.


def read_exam(
    name: str,
    model: Model,
    base: Calibration,
    rows: Sequence[Labelled],
    model_answers: Sequence[Response],
    by_prompt: Mapping[str, Picture | Prompt],
    after_chunk: Callable[[], None] = lambda: None,
) -> ReadExam:
    """Prompts that have the same picture are one prompt. One with no label is only a rival."""
    prompts = {prompt_id: as_prompt(each) for prompt_id, each in by_prompt.items()}
    names = {prompt.picture: name for name, prompt in reversed(list(prompts.items()))}
    pictures = sorted(names, key=names.__getitem__)
    if len(pictures) > MOST_PICTURES:
        raise InputError(f"{name} has over {MOST_PICTURES:,} pictures. Calibrate it in parts.")
    numbers = {picture.digest: number for number, picture in enumerate(pictures)}
    # Each picture's first question stands for it where another picture's answers are set to it.
    questions = {prompts[e.response.prompt_id].picture: e.response.question for e in reversed(rows)}
    usual = [model.prompts.read(prompts[names[p]], questions.get(p, ""), base) for p in pictures]

    def number_of(each: Features) -> int:
        return numbers[each.prompt.pictures.digest]

    rows = [each for each in rows if each.on_topic is not None or each.mark is not None]
    # Fitting the words' curve takes every word, and not only the suspect ones.
    least = -math.inf if any(each.wrong_words for each in rows) else LEAST_SUSPICION
    extractor = FeatureExtractor(model, base, None, least, least_corrected=math.inf)

    def features(responses: Sequence[Response]) -> Iterator[Features]:
        with progress_bar("Reading answers", len(responses)) as advance:
            for chunk in in_chunks(responses):
                yield from extractor.extract(chunk, prompts, lambda _: True)
                advance(len(chunk))
                after_chunk()

    def paired(rows: Sequence[Labelled]) -> list[tuple[Labelled, Features]]:
        return list(zip(rows, features([each.response for each in rows]), strict=True))

    read = paired(rows)
    unscorable = [row for row, each in read if not each.scores]
    with_labels = {number_of(e) for row, e in read if e.scores and row.on_topic is not None}
    read = [(row, each) for row, each in read if each.scores and number_of(each) in with_labels]
    if not read:
        raise InputError(f"No labelled answer in {name} can be scored. Is its text in English?")
    asked = [(names[pictures[number]], usual[number].question) for number in sorted(with_labels)]
    unrelated = [pair for pair in paired(_unrelated(asked)) if pair[1].scores]
    answers = _answers(model, base, read + unrelated, len(read), number_of)
    models = [each for each in features(model_answers) if each.scores]
    wholes = np.array([each.pictures.overall[0].cpu().numpy() for each in usual])
    if not model.relevance.settings.distilled:
        wholes = np.zeros((len(usual), answers.vectors.shape[1]), np.float32)
    labelled = LabelledExam(
        name,
        [names[picture] for picture in pictures],
        [picture.digest for picture in pictures],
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
    )
    return ReadExam(labelled, [row for row, _ in read], pictures, unscorable, base)


def _unrelated(asked: list[tuple[str, str]]) -> list[Labelled]:
    _, *texts = (files(__package__) / "unrelated.txt").read_text("utf-8").splitlines()
    return [
        Labelled(Response("", id_, text, question), 0, False, False, "", None, None, frozenset())
        for (id_, question), text in zip(cycle(asked), texts, strict=False)
    ]


def _answers(
    model: Model,
    base: Calibration,
    read: list[tuple[Labelled, Features]],
    real: int,
    number_of: Callable[[Features], int],
) -> Answers:
    """Those after the first `real` are the unrelated ones."""
    rows, features = zip(*read, strict=True)
    return Answers(
        prompts=np.array(list(map(number_of, features))),
        scores=np.array([each.scores.score for each in features]),
        vectors=np.array([each.scores.vector for each in features]),
        advised=np.array([bool(each.advisories) for each in features]),
        spared=np.array([base.spares(each.scores.score, each.guesswork) for each in features]),
        wordings=[each.wording(model.lexicon) for each in features],
        worst=np.array([each.worst_suspicion() for each in features]),
        labels=np.array([each.on_topic for each in rows], float),
        random=np.array([each.random for each in rows]),
        unrelated=np.arange(len(rows)) >= real,
        disputed=np.array([each.disputed for each in rows]),
        truthful=np.array([not each.wrong_words for each in rows]),
        groups=[each.group for each in rows],
        marks=np.array([each.mark for each in rows], float),
        second_marks=np.array([each.second_mark for each in rows], float),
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
