"""How well the default model ranks answers, with both readers and one, beside the peer."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.sets import EXPERT, ON_TOPIC, data_folder, open_peer, print_row
from pictomark.calibration.arrays import Floats
from pictomark.calibration.measures import missed_at, pairwise_accuracy
from pictomark.encoders.devices import fast_dtype
from pictomark.evaluate.relevance_measures import LabelledSet, evaluate, kendall_tau_c
from pictomark.formats.picture_folder import encode_pictures
from pictomark.formats.responses import read_responses, read_rows
from pictomark.scoring.results import Response
from pictomark.scoring.scorer import Scorer

RATINGS = ("rating_1", "rating_2", "rating_3")
NOT_OWN_CAPTION = {"own_caption": "0"}


def peer_scores(folder: Path, responses: list[Response]) -> tuple[Floats, Floats]:
    """Each answer's cosine with its own picture, and with every other."""
    peer = open_peer()
    rows, views = encode_pictures(folder, responses, peer.views)
    texts = replace(peer, dtype=fast_dtype(peer.device)).texts([each.text for each in responses])
    cosines = (texts @ views[:, 0].T).numpy()
    own = np.arange(len(rows)) == np.array([[rows[each.prompt_id]] for each in responses])
    return cosines[own], cosines[~own].reshape(len(responses), -1)


def main() -> None:
    data, scorer = data_folder(__doc__), Scorer.load()
    readers = (scorer.second_reader, None)
    print(f"Model {scorer.model.version}, calibration {scorer.calibration.version}; percentages.\n")
    print("| set | missed at 1%: both | first alone | peer | pairwise: both | first alone | peer |")
    for name, (file, where) in ON_TOPIC.items():
        path = data / file
        answers = LabelledSet(path, path.parent / "pictures", where)
        ours = [
            made
            for each in readers
            if (made := evaluate(scorer.model, each, answers, scorer.calibration).made)
        ]
        own, other = peer_scores(answers.pictures, read_responses(path, where))
        missed = [*(each.missed_at_1 for each in ours), missed_at(own, other, 0.01)]
        print_row(name, *missed, *(each.accuracy for each in ours), pairwise_accuracy(own, other))

    path = data / EXPERT
    rated = LabelledSet(path, path.parent / "pictures", NOT_OWN_CAPTION, rating_columns=RATINGS)
    taus = [evaluate(scorer.model, each, rated).tau_c for each in readers]
    responses, rows = zip(*read_rows(path, NOT_OWN_CAPTION, RATINGS), strict=True)
    ratings = np.array([[float(row.cells[name]) for name in RATINGS] for row in rows])
    taus.append(kendall_tau_c(peer_scores(rated.pictures, list(responses))[0], ratings))
    print("\n| Kendall tau-c | both | first alone | peer |")
    print_row("Flickr8k-Expert", *filter(None, taus))


if __name__ == "__main__":
    main()
