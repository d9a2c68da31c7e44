"""`pictomark train`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from encoders.errors import InputError, PictomarkError
from encoders.progress import stderr
from pictomark.cli import options
from scoring.settings import ScoringSettings

app = Typer(
    help="Train a model of your own: relevance, then vtc, then calibration.", no_args_is_help=True
)

Captions = Annotated[
    Path,
    Argument(
        metavar="CAPTIONS",
        help="True sentences about pictures, with the columns response_id, prompt_id and text. "
        "If there is a split column, only its train rows are used.",
    ),
]
Folder = Annotated[Path, Option(metavar="DIR", help="The model's folder.")]
Texts = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="More captions, one a line, with no pictures. May be repeated."),
]
Steps = Annotated[int, Option(min=1, metavar="N", help="Optimiser steps, of 2,048 words each.")]
Seed = Annotated[int, Option(min=0, max=2**32, metavar="N", help="The random seed.")]


@app.command()
def relevance(
    captions: Captions,
    pictures: options.Pictures,
    out: Folder,
    text: Texts = None,
    sentences: Annotated[
        int, Option(min=1, metavar="N", help="How many sentences the teacher encodes.")
    ] = 130_000,
    vocabulary: Annotated[
        int, Option(min=10, metavar="N", help="How many words the model knows.")
    ] = 30_000,
    steps: Steps = 9_000,
    seed: Seed = 0,
    encoder_dir: options.EncoderDir = None,
    home: options.Home = None,
) -> None:
    """Build the vocabulary, and distil SigLIP 2's text tower into the gated LSTM."""
    settings = ScoringSettings.resolve(**locals())
    _require_train_extra()
    from pictomark.training import Material, make_relevance
    from relevance.training import RelevanceTraining

    material = Material(captions, pictures, text or [])
    make_relevance(settings, material, out, vocabulary, RelevanceTraining(sentences, steps, seed))
    stderr.print(f"Wrote the lexicon and relevance network to {out}. Next: pictomark train vtc")


@app.command()
def vtc(
    captions: Captions,
    pictures: options.Pictures,
    out: Folder,
    text: Texts = None,
    steps: Steps = 14_000,
    seed: Seed = 0,
    encoder_dir: options.EncoderDir = None,
    home: options.Home = None,
) -> None:
    """Train the network that finds and corrects wrong words.

    It builds on the relevance network in the folder. If there is none, ours is copied there.
    """
    settings = ScoringSettings.resolve(**locals())
    _require_train_extra()
    from pictomark.training import Material, make_vtc
    from vtc.training import VtcTraining

    make_vtc(settings, Material(captions, pictures, text or []), out, VtcTraining(steps, seed))
    stderr.print(f"Wrote the VTC network to {out}. Next: pictomark train calibration")


@app.command()
def calibration(
    answers: Annotated[
        list[Path],
        Argument(
            metavar="ANSWERS...",
            help="Files of on-topic responses, each with a folder named pictures beside it.",
        ),
    ],
    out: Folder,
    where: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN=VALUE",
            help="Keep only these rows, in the files that have the column. May be repeated.",
        ),
    ] = None,
    encoder_dir: options.EncoderDir = None,
    home: options.Home = None,
) -> None:
    """Fit the default thresholds of the model in the folder."""
    settings = ScoringSettings.resolve(**locals())
    conditions = [condition.partition("=") for condition in where or []]
    if not all(column and equals for column, equals, _ in conditions):
        raise InputError("--where takes COLUMN=VALUE, as in --where split=dev.")
    from pictomark.default_calibration import make_calibration

    make_calibration(settings, answers, {column: value for column, _, value in conditions}, out)
    stderr.print(f"Wrote the calibration to {out}. Score with --model {out}")


def _require_train_extra() -> None:
    if not all(
        map(find_spec, ("open_clip", "tokenizers", "textblob", "lemminflect", "symspellpy"))
    ):
        raise PictomarkError(
            "Training needs more packages. In the checkout: pip install '.[train]'"
        )
