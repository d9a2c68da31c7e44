"""The default model on video prompts, beside one frame of each clip and beside the peer."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.relevance import peer_scores
from benchmarks.sets import data_folder, print_row
from pictomark.calibration.decisions import Decision
from pictomark.calibration.measures import missed_at, pairwise_accuracy
from pictomark.evaluate.relevance_measures import LabelledSet, evaluate
from pictomark.evaluate.word_measures import evaluate_words
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_responses
from pictomark.scoring.scorer import Scorer
from pictomark.train.swapping import falsify
from pictomark.vtc.variants import SwapMethod


def main() -> None:
    data, scorer = data_folder(__doc__), Scorer.load()
    path, videos = data / "clips/responses.csv", data / "clips/videos"
    responses = read_responses(path)
    swapped = falsify(responses, SwapMethod.NATURAL, 1, seed=0)
    clips = read_pictures(videos, responses)
    print("| prompt | missed at 1% | ACC | off_topic | review | flagged | found | fixed | caught |")
    with TemporaryDirectory() as stills:
        started = time.perf_counter()
        for name, clip in clips.items():
            frames = list(clip.frames())
            frames[len(frames) // 2].save(Path(stills, f"{name}.bmp"))
        seconds = (time.perf_counter() - started) / len(clips)
        for title, folder in (("the clip", videos), ("its middle frame", Path(stills))):
            made = evaluate(scorer.model, scorer.second_reader, LabelledSet(path, folder)).made
            assert made
            results = list(scorer.score_responses(responses, read_pictures(folder, responses)))
            counts = [
                *(
                    sum(each.decision is decision for each in results)
                    for decision in (Decision.OFF_TOPIC, Decision.REVIEW)
                ),
                sum(bool(each.suspect_words) for each in results),
            ]
            words = evaluate_words(scorer.model, swapped, folder)
            shares = (count / len(results) for count in counts)
            print_row(title, made.missed_at_1, made.accuracy, *shares, *words.with_picture)
    own, other = peer_scores(videos, responses)
    print_row("the peer, on the clip", missed_at(own, other, 0.01), pairwise_accuracy(own, other))
    print_row("text only: found, fixed, caught", *words.text_only)
    print(f"Sampling a clip's frames takes {seconds:.2f} s.")


if __name__ == "__main__":
    main()
