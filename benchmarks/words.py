"""How well the default model finds and corrects wrong words, beside itself on the text alone."""

from pathlib import Path

import numpy as np

from benchmarks.sets import ON_TOPIC, WRONG_WORDS, data_folder, print_row
from pictomark.evaluate.word_measures import evaluate_words
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_responses
from pictomark.formats.wrong_words import Falsified, read_wrong_words
from pictomark.scoring.results import Response
from pictomark.scoring.scorer import Scorer
from pictomark.train.swapping import falsify
from pictomark.vtc.variants import SwapMethod

BANDS = (0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 1)


def print_reliability(scorer: Scorer, rows: list[Falsified], folder: Path) -> None:
    """Of the words given each probability, the share that were wrong. Half the texts have one."""
    responses = [each.response for each in rows]
    responses += [Response("", each.response.prompt_id, each.true_text) for each in rows]
    places = [{word.start for word in each.wrong_words()} for each in rows] + [set()] * len(rows)
    results = scorer.score_responses(responses, read_pictures(folder, responses))
    said, was_wrong = np.transpose(
        [
            (word.probability, word.start in wrong)
            for result, wrong in zip(results, places, strict=True)
            for word in result.suspect_words
        ]
    )
    bands = np.digitize(said, BANDS[1:-1])
    for title, values in (("said", said), ("were wrong", was_wrong)):
        print_row(title, *(values[bands == band].mean() for band in range(len(BANDS) - 1)))


def main() -> None:
    data, scorer = data_folder(__doc__), Scorer.load(word_threshold=0, second_reader=False)
    sets = {
        name: (
            [row for where in kinds for row in read_wrong_words(data / file, where)],
            (data / file).parent / "pictures",
        )
        for name, (file, kinds) in WRONG_WORDS.items()
    }
    file, where = ON_TOPIC["Flickr8k test"]
    captions, photos = read_responses(data / file, where), sets["Flickr8k test"][1]
    sets["Flickr8k test, fluent"] = falsify(captions, SwapMethod.FLUENT, 1, seed=0), photos
    sets["Flickr8k test, two words"] = falsify(captions, SwapMethod.NATURAL, 2, seed=0), photos

    print("| set | found | fixed | caught at 5% | text only: found | fixed | caught at 5% |")
    for name, (rows, folder) in sets.items():
        if name == "COCO":
            rows = [each for each in rows if len(each.wrong_words()) == 1]
        found = evaluate_words(scorer.model, rows, folder)
        print_row(f"{name}, {found.texts} texts", *found.with_picture, *found.text_only)
    for name in ("SAILS", "Flickr8k test"):
        print(f"\n{name}: probabilities between {BANDS}")
        print_reliability(scorer, *sets[name])


if __name__ == "__main__":
    main()
