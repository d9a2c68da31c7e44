"""Wrong words caught inside a paragraph against alone, and the flags on honest paragraphs."""

import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.decisions import judged_by
from benchmarks.sets import ON_TOPIC, WRONG_WORDS, data_folder, print_row
from pictomark.formats.responses import read_responses
from pictomark.formats.table import read_table
from pictomark.formats.wrong_words import read_wrong_words
from pictomark.scoring.results import Response
from pictomark.scoring.scorer import Scorer

WRITTEN = Path(__file__).parent / "written/words.csv"  # Model-written, on Flickr8k dev photos.
COLUMNS = ("pictures", "before", "sentence", "after", "true_word", "wrong_word")
OTHER_CAPTIONS = 3


class Trial(NamedTuple):
    prompt_id: str
    before: str
    true: str
    wrong: str
    start: int  # Of the wrong word, in its sentence.
    after: str

    def within(self, sentence: str) -> Response:
        return Response("", self.prompt_id, f"{self.before} {sentence} {self.after}")


def written_trials() -> Iterator[Trial]:
    """The half of the photos on which no setting was chosen."""
    for row in read_table(WRITTEN, COLUMNS):
        cells = row.cells
        if zlib.crc32(cells["pictures"].encode()) % 2:
            true = cells["sentence"]
            found = re.search(rf"\b{cells['true_word']}\b", true)
            assert found
            wrong = true[: found.start()] + cells["wrong_word"] + true[found.end() :]
            yield Trial(
                cells["pictures"], cells["before"], true, wrong, found.start(), cells["after"]
            )


def coco_trials(data: Path) -> Iterator[Trial]:
    """A caption with a fluent wrong word, in each place among other captions of its photo."""
    file, kinds = WRONG_WORDS["COCO"]
    captions = read_responses(data / ON_TOPIC["COCO"][0])
    rows = [row for where in kinds for row in read_wrong_words(data / file, where)]
    for number, row in enumerate(row for row in rows if len(row.wrong_words()) == 1):
        photo, true = row.response.prompt_id, _stopped(row.true_text)
        others = [_stopped(each.text) for each in captions if each.prompt_id == photo]
        others = [each for each in others if each != true][:OTHER_CAPTIONS]
        place, wrong = number % (OTHER_CAPTIONS + 1), _stopped(row.response.text)
        before, after = " ".join(others[:place]), " ".join(others[place:])
        yield Trial(photo, before, true, wrong, row.wrong_words()[0].start, after)


def _stopped(caption: str) -> str:
    return f"{caption[0].upper()}{caption[1:].rstrip().rstrip(' .')}."


def measure(scorer: Scorer, folder: Path, trials: Sequence[Trial]) -> tuple[float, ...]:
    def flagged(responses: list[Response]) -> list[set[int]]:
        results = judged_by(scorer, folder, responses)
        return [{word.start for word in result.suspect_words} for result in results]

    lone = flagged([Response("", each.prompt_id, each.wrong) for each in trials])
    inside = flagged([each.within(each.wrong) for each in trials])
    honest = flagged(list(dict.fromkeys(each.within(each.true) for each in trials)))
    alone = sum(each.start in starts for each, starts in zip(trials, lone, strict=True))
    within = sum(
        len(each.before) + 1 + each.start in starts
        for each, starts in zip(trials, inside, strict=True)
    )
    false_flags = sum(map(bool, honest)) / len(honest)
    return alone / len(trials), within / len(trials), within / alone, false_flags


def main() -> None:
    data, shipped = data_folder(__doc__), Scorer.load(second_reader=False)
    even = shipped.recalibrated(shipped.calibration.model_copy(update={"format": 1}))
    sets = {
        "written": (data / "flickr8k/pictures", list(written_trials())),
        "COCO captions": (data / "coco/pictures", list(coco_trials(data))),
    }
    print("| set | caught alone | in a paragraph | of those alone | honest, with a word flagged |")
    for name, (folder, trials) in sets.items():
        for weighing, scorer in (("evenly", even), ("by role", shipped)):
            print_row(f"{name}, {len(trials)}, {weighing}", *measure(scorer, folder, trials))


if __name__ == "__main__":
    main()
