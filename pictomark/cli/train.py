"""`pictomark train`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from pictomark.cli import options
from pictomark.cli.settings_options import ENCODER, with_settings
from pictomark.errors import InputError, PictomarkError
from pictomark.progress import stderr
from pictomark.relevance.variants import SIGLIP, Variant
from pictomark.settings import ScoringSettings
from pictomark.vtc.variants import VtcVariant

app = Typer(
    help="Train a model of your own: relevance, then vtc, then calibration.", no_args_is_help=True
)

Captions = Annotated[
    Path,
    Argument(
        metavar="CAPTIONS",
        help="True sentences about pictures: a response file, or a Flickr8k, Flickr30k or COCO "
        "caption file. If it has a split, only train is used.",
    ),
]
Folder = Annotated[Path, Option(metavar="DIR", help="The model's folder.")]
Texts = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="More captions, one a line, with no pictures. May be repeated."),
]
Steps = Annotated[
    int | None, Option(min=1, metavar="N", help="Optimiser steps, in place of the usual number.")
]
Seed = Annotated[int, Option(min=0, max=2**32, metavar="N", help="The random seed.")]


@app.command()
@with_settings(ENCODER)
def relevance(
    settings: ScoringSettings,
    captions: Captions,
    pictures: options.Pictures,
    out: Folder,
    where: options.Where = None,
    text: Texts = None,
    fine_tune: Annotated[
        bool, Option("--fine-tune", help="Adapt our model, or --model, to these responses.")
    ] = False,
    variant: Annotated[
        Variant | None,
        Option(help="By default distilled; or dropout, the paper's best, for other encoders."),
    ] = None,
    encoder: Annotated[
        str, Option(metavar="NAME", help="siglip2, googlenet, or a timm model by name.")
    ] = SIGLIP,
    encoder_weights: Annotated[
        Path | None,
        Option(metavar="FILE", help="Weights for googlenet or timm, in place of the download."),
    ] = None,
    lessons: Annotated[
        int, Option(min=50, metavar="N", help="Distilled: how many texts the teacher encodes.")
    ] = 240_000,
    vocabulary: Annotated[
        int, Option(min=10, metavar="N", help="Distilled: how many words the model knows.")
    ] = 30_000,
    steps: Steps = None,
    seed: Seed = 0,
    model: options.ModelFolder = None,
) -> None:
    """Train the gated LSTM that scores relevance, or fine-tune one.

    If a run is interrupted, the same command continues it.
    """
    encoder = encoder.strip().lower()
    if fine_tune and (variant or encoder != SIGLIP or encoder_weights):
        raise InputError("--fine-tune keeps the model's own variant and encoder. Leave those out.")
    if model and not fine_tune:
        raise InputError("--model names the model to start from. Add --fine-tune.")
    variant = variant or (Variant.DISTILLED if encoder == SIGLIP else Variant.DROPOUT)
    if variant is Variant.DISTILLED and encoder != SIGLIP:
        raise InputError("Only siglip2 has a text tower to distil. Choose another --variant.")
    if encoder_weights and encoder == SIGLIP:
        raise InputError("--encoder-weights needs --encoder. For siglip2, use --encoder-dir.")
    if text and (fine_tune or variant is not Variant.DISTILLED):
        raise InputError("Only distillation can learn from --text, which has no pictures.")
    require_train_extra()
    from pictomark.formats.training_data import Material
    from pictomark.train import networks

    material = Material(captions, pictures, text or (), options.conditions(where))
    job = networks.TrainingJob(settings, material, out, steps, seed)
    if fine_tune:
        networks.make_fine_tuned(job)
    elif variant is Variant.DISTILLED:
        networks.make_distilled(job, vocabulary, lessons)
    else:
        networks.make_paper_variant(job, variant, encoder, encoder_weights)
    words = "" if (out / "vtc.json").exists() else "pictomark train vtc (for word flags), then "
    stderr.print(f"Wrote the relevance network to {out}. Next: {words}pictomark train calibration")


@app.command()
@with_settings(ENCODER)
def vtc(
    settings: ScoringSettings,
    captions: Captions,
    pictures: options.Pictures,
    out: Folder,
    where: options.Where = None,
    text: Texts = None,
    variant: Annotated[
        VtcVariant,
        Option(
            metavar="NAME",
            help=f"{', '.join(VtcVariant)}. The last is ours, and the others are the paper's.",
        ),
    ] = VtcVariant.LEARNERS,
    steps: Steps = None,
    seed: Seed = 0,
) -> None:
    """Train the network that finds and corrects wrong words.

    It builds on the relevance network in the folder. If there is none, ours is copied there.
    """
    if text and variant is not VtcVariant.LEARNERS:
        raise InputError("The paper's variants can't learn from --text, which has no pictures.")
    require_train_extra()
    from pictomark.formats.training_data import Material
    from pictomark.train.networks import TrainingJob, make_vtc

    material = Material(captions, pictures, text or (), options.conditions(where))
    make_vtc(TrainingJob(settings, material, out, steps, seed), variant)
    stderr.print(f"Wrote the VTC network to {out}. Next: pictomark train calibration")


@app.command()
@with_settings(ENCODER)
def calibration(
    settings: ScoringSettings,
    answers: Annotated[
        list[Path],
        Argument(metavar="RESPONSES...", help="Files of on-topic responses or captions."),
    ],
    out: Folder,
    pictures: Annotated[
        Path | None,
        Option(metavar="DIR", help="By default, the folder named pictures beside each file."),
    ] = None,
    where: options.Where = None,
) -> None:
    """Fit the default thresholds of the model in the folder.

    A --where condition applies to the files that have its column.
    """
    settings = ScoringSettings.resolve(**dict(settings) | {"model": out})
    require_train_extra()
    from pictomark.train.default_calibration import make_calibration

    make_calibration(settings, answers, options.conditions(where), pictures)
    stderr.print(f"Wrote the calibration to {out}. Score with --model {out}")


def require_train_extra() -> None:
    if not all(map(find_spec, ("textblob", "lemminflect", "symspellpy"))):
        raise PictomarkError("This needs more packages. In the checkout: pip install '.[train]'")
