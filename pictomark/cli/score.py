"""`pictomark score`."""

from collections.abc import Iterator

from encoders.errors import InputError
from encoders.progress import progress_bar
from pictomark.cli import options
from pictomark.cli.output import show_results
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_responses
from scoring.settings import ScoringSettings
from workers.entries import Entry, Outcome

ROWS_PER_UPDATE = 256


def score(
    responses_file: options.ResponsesFile,
    pictures: options.Pictures,
    out: options.Out = None,
    calibration: options.CalibrationFile = None,
    word_threshold: options.WordThreshold = None,
    second_reader: options.SecondReader = None,
    model: options.ModelFolder = None,
    encoder_dir: options.EncoderDir = None,
    home: options.Home = None,
) -> None:
    """Score a file of responses now, with no queue.

    Results are a table on a terminal and JSON Lines in a pipe, in the file's order.
    """
    settings = ScoringSettings.resolve(**locals())
    responses = read_responses(responses_file)
    if out and out.exists() and out.samefile(responses_file):
        raise InputError(f"--out would overwrite the responses in {out}. Name another file.")
    by_prompt = read_pictures(pictures, responses)

    def scored() -> Iterator[Outcome]:
        from scoring.scorer import Scorer

        results = Scorer(settings).score_responses(responses, by_prompt)
        with progress_bar("Scoring", len(responses)) as advance:
            for done, (response, result) in enumerate(zip(responses, results, strict=True), 1):
                yield Outcome(Entry(response), result.to_dict())
                if done % ROWS_PER_UPDATE == 0:
                    advance(ROWS_PER_UPDATE)

    show_results(scored(), out)
