"""The accuracy of the default model and calibration, as Markdown tables."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold

from benchmarks.sets import ON_TOPIC, WRONG_WORDS, data_folder
from calibration.calibration import Calibration, Decision
from calibration.fitting import ScoredSet, fit_calibration
from calibration.measures import Floats, Integers, missed_at, pairwise_accuracy
from pictomark.default_calibration import score_set
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_responses
from pictomark.formats.table import read_table
from scoring.results import Response, SuspectWord
from scoring.scorer import Scorer


class WordMeasures(NamedTuple):
    found: float
    fixed: float
    caught_at_5: float


def measure_wrong_words(scorer: Scorer, path: Path) -> WordMeasures:
    """The scorer must list every word, that is, have a word threshold of 0."""
    columns = ["prompt_id", "text", "start", "true_word", "true_text"]
    rows = [row.cells for row in read_table(path, columns)]

    def most_suspect(column: str) -> list[SuspectWord]:
        responses = [Response("", row["prompt_id"], row[column]) for row in rows]
        pictures = read_pictures(path.parent / "pictures", responses)
        nothing = SuspectWord(-1, -1, "", 0, [""])
        return [
            max(result.suspect_words, key=lambda word: word.probability, default=nothing)
            for result in scorer.score_responses(responses, pictures)
        ]

    pairs = list(zip(most_suspect("text"), rows, strict=True))
    found = np.array([word.start == int(row["start"]) for word, row in pairs])
    right = np.array(
        [word.suggestions[0].lower() == row["true_word"].lower() for word, row in pairs]
    )
    threshold = np.quantile([word.probability for word in most_suspect("true_text")], 0.95)
    flagged = np.array([word.probability > threshold for word, _ in pairs])
    return WordMeasures(found.mean(), (found & right).mean(), (found & flagged).mean())


def fates(calibration: Calibration, scored: ScoredSet) -> Floats:
    """Per answer: off_topic, review, a word flagged; and its off-topic pairs that get on_topic."""
    decisions = np.array([calibration.decision(calibration.relevance(s)) for s in scored.own])
    passed = np.vectorize(calibration.relevance)(scored.other) >= calibration.review_below
    return np.column_stack(
        [
            decisions == Decision.OFF_TOPIC,
            decisions == Decision.REVIEW,
            scored.suspicion >= calibration.word_threshold,
            passed.mean(axis=1),
        ]
    )


def cross_validated_fates(scored: ScoredSet, prompts: list[str], partner: ScoredSet) -> Floats:
    """For a set that the calibration was fitted to: refit without each fifth of its pictures."""

    def part(rows: Integers) -> ScoredSet:
        return ScoredSet(scored.name, *(column[rows] for column in scored[1:]))

    folds = GroupKFold(5).split(scored.own, groups=prompts)
    return np.concatenate(
        [fates(fit_calibration([part(seen), partner], ""), part(unseen)) for seen, unseen in folds]
    )


def print_row(name: str, *shares: float) -> None:
    print(f"| {name} | " + " | ".join(f"{100 * share:.2f}" for share in shares) + " |", flush=True)


def main() -> None:
    data, scorer = data_folder(__doc__), Scorer.load(word_threshold=0)
    print(f"Model {scorer.model.version}, calibration {scorer.calibration.version}; percentages.\n")
    captions = data / "flickr8k/captions.csv"
    dev = score_set(
        scorer.model, scorer.encoder, captions, read_responses(captions, {"split": "dev"})
    )

    print("| set | pairwise | missed at 1% | off_topic | review | word flagged | passed |")
    for name, (file, where) in ON_TOPIC.items():
        responses = read_responses(data / file, where)
        scored = score_set(scorer.model, scorer.encoder, data / file, responses)
        if name == "SAILS":
            outcome = cross_validated_fates(scored, [each.prompt_id for each in responses], dev)
        else:
            outcome = fates(scorer.calibration, scored)
        accuracy = pairwise_accuracy(scored.own, scored.other)
        print_row(name, accuracy, missed_at(scored.own, scored.other, 0.01), *outcome.mean(axis=0))

    print("\n| set | found | fixed | caught at 5% |")
    for name, file in WRONG_WORDS.items():
        print_row(name, *measure_wrong_words(scorer, data / file))

    texts = [row.cells["text"] for row in read_table(data / "unrelated/sentences.csv", ["text"])]
    ordinary = Scorer.load()
    decisions = Counter(
        result.decision
        for picture in sorted((data / "sails/pictures").iterdir())
        for result in ordinary.score(picture, texts)
    )
    print(f"\n| set | {' | '.join(Decision)} |")
    print_row("unrelated", *(decisions[decision] / decisions.total() for decision in Decision))


if __name__ == "__main__":
    main()
