"""Learning what an exam's candidates say about each picture, from their responses alone."""

import hashlib
import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from pictomark.calibrating.labelled_exam import read_unlabelled
from pictomark.calibration.calibration import Calibration
from pictomark.calibration.cohort_fitting import (
    FEWEST_ANSWERS,
    MOST_IN_ALL,
    MOST_REFERENCES,
    learn_unlabelled,
    references_each,
)
from pictomark.encoders.pictures import Picture
from pictomark.errors import InputError, name_a_few
from pictomark.scoring.prompts import Prompt, as_prompt
from pictomark.scoring.results import Response
from pictomark.scoring.scorer import PathLike, Scorer

MOST_PICTURES = MOST_IN_ALL // FEWEST_ANSWERS


class LearntCohort(NamedTuple):
    calibration: Calibration  # It has no `cohort` if there was nothing to learn.
    wrong_pictures: list[str]  # The prompts that most of their answers don't fit.

    @property
    def cautions(self) -> list[str]:
        if not self.wrong_pictures:
            return []
        return [
            f"Most responses to {name_a_few(self.wrong_pictures)} don't fit the picture, so it is "
            "probably the wrong one. Nothing was learnt from them."
        ]


def learn_cohort(
    scorer: Scorer,
    responses: Iterable[Response],
    pictures: Mapping[str, PathLike | Picture | Prompt],
    *,
    fewest: int = FEWEST_ANSWERS,
    after_chunk: Callable[[], None] = lambda: None,
) -> LearntCohort:
    """The scorer's calibration, with a new cohort for each picture that has `fewest` answers.

    A calibration from examiners' labels comes back as it is. The responses are gone through once,
    and their order doesn't matter. The networks read a sample of at most 6,000.
    """
    if scorer.calibration.exam:
        return LearntCohort(scorer.calibration, [])
    base = scorer.calibration.model_copy(update={"cohort": None})
    prompts = {prompt_id: as_prompt(each) for prompt_id, each in pictures.items()}
    sample, counts = _sample(responses, prompts, fewest)
    if not sample:  # The second reader needn't be opened.
        return LearntCohort(base, [])
    asked = {id_: prompts[id_] for id_ in sorted({each.prompt_id for each in sample})}
    read = read_unlabelled(scorer.model, scorer.second_reader, base, sample, asked, after_chunk)
    if not read:
        return LearntCohort(base, [])
    digests = read.labelled.picture_digests
    by_number = {number: counts[digest] for number, digest in enumerate(digests)}
    cohort, misfits = learn_unlabelled(read.labelled, read.base, by_number)
    wrong = {digests[number] for number in misfits}
    names = [name for name, prompt in asked.items() if prompt.picture.digest in wrong]
    return LearntCohort(read.base.model_copy(update={"cohort": cohort}) if cohort else base, names)


def _sample(
    responses: Iterable[Response], prompts: Mapping[str, Prompt], fewest: int
) -> tuple[list[Response], Counter[str]]:
    """For each picture, the answers with the highest hashes; and how many it has in all."""
    counts: Counter[str] = Counter()
    heaps: defaultdict[str, list[tuple[bytes, int, Response]]] = defaultdict(list)
    for at, each in enumerate(responses):
        if each.prompt_id not in prompts:
            raise InputError(f"No picture was given for the prompt {each.prompt_id!r}.")
        if each.text.strip():
            counts[picture := prompts[each.prompt_id].picture.digest] += 1
            key = hashlib.sha256(f"{each.response_id} {each.text}".encode(errors="replace"))
            push = heapq.heappush if counts[picture] <= MOST_REFERENCES else heapq.heappushpop
            push(heaps[picture], (key.digest(), at, each))
    ample = [picture for picture, count in counts.items() if count >= fewest]
    ample = sorted(ample, key=lambda picture: (-counts[picture], picture))[:MOST_PICTURES]
    room = references_each(len(ample))
    return [each for its in ample for *_, each in heapq.nlargest(room, heaps[its])], counts
