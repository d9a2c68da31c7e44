"""Each response's raw relevance, by the method that its prompt's task calls for."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from pictomark.calibration.arrays import Floats
from pictomark.calibration.calibration import Calibration
from pictomark.relevance.model import GatedLstm
from pictomark.scoring.cohort_support import cohort_support
from pictomark.scoring.description_scores import RelevanceScores, description_scores
from pictomark.scoring.prompt_features import stacked_views
from pictomark.scoring.second_reader import SecondReader
from pictomark.scoring.task_scores import PromptPair, TaskScorer, needs_task_score
from pictomark.scoring.text_batch import TextBatch
from pictomark.scoring.windows import Windows


def relevance_scores(
    network: GatedLstm,
    second: SecondReader | None,
    calibration: Calibration,
    batch: TextBatch,
    pairs: Sequence[PromptPair],
    in_exam: Callable[[str], bool],
) -> dict[PromptPair, RelevanceScores]:
    """A picture whose digest is `in_exam` has its texts bring vectors."""
    if not pairs:
        return {}
    rows, views = stacked_views(prompt for _, prompt in pairs)
    by_row = {pair: (pair[0], row) for pair, row in zip(pairs, rows, strict=True)}
    prompts = {row: prompt for (_, prompt), (_, row) in by_row.items()}
    digests = {row: prompt.pictures.digest for row, prompt in prompts.items()}
    known = {row: digest for row, digest in digests.items() if in_exam(digest)}
    by_task = {row for row, prompt in prompts.items() if needs_task_score(prompt)}

    found = {}
    if literal := {pair: its for pair, its in by_row.items() if its[1] not in by_task}:
        distinct = list(dict.fromkeys(literal.values()))
        described = description_scores(network, second, calibration, batch, distinct, views, known)
        found = {pair: described[its] for pair, its in literal.items()}

    others = [pair for pair in by_row if pair not in literal]
    scorer = TaskScorer(network, batch, second, lambda each: not calibration.reads_twice(each))
    scored, wanted = scorer.scores(others), [each for each in others if by_row[each][1] in known]
    vectors = {pair: its for pair in wanted if (its := scored[pair].vector) is not None}
    if unread := [pair for pair in wanted if pair not in vectors]:
        windows = Windows(network, batch, [by_row[pair] for pair in unread], views)
        vectors.update(zip(unread, windows.vectors().cpu().numpy(), strict=True))
    support = {}
    if calibration.cohort and vectors:
        asked = [each for each, _ in vectors], [each.pictures.digest for _, each in vectors]
        columns = cohort_support(calibration.cohort, batch, *asked, np.array([*vectors.values()]))
        support = dict(zip(vectors, np.transpose(columns).tolist(), strict=True))
    for pair, each in scored.items():
        alone = each.by_sentence if len(each.by_sentence) > 1 else []
        score, *by_sentence = map(calibration.score_of, (each.log_odds, *alone))
        found[pair] = RelevanceScores(
            score,
            by_sentence,
            each.read_twice,
            each.strays,
            vectors.get(pair),
            each.pictures,
            each.only_restates,
            *support.get(pair, ()),
        )
    return found


def whole_scores(
    network: GatedLstm,
    second: SecondReader | None,
    calibration: Calibration,
    batch: TextBatch,
    pairs: Sequence[PromptPair],
) -> Floats:
    """Only each pair's raw score, which is far quicker for many pairs of descriptions."""
    scores = np.zeros(len(pairs))
    by_task = np.array([needs_task_score(prompt) for _, prompt in pairs], bool)
    if literal := list(compress(pairs, ~by_task)):
        rows, views = stacked_views(prompt for _, prompt in literal)
        read = [(passage, row) for (passage, _), row in zip(literal, rows, strict=True)]
        scores[~by_task] = Windows(network, batch, read, views).of_pairs(second).values.cpu()
    others = list(compress(pairs, by_task))
    found = TaskScorer(network, batch, second).scores(others)
    scores[by_task] = [calibration.score_of(found[pair].log_odds) for pair in others]
    return scores
