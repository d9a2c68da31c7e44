"""`pictomark evaluate` and `pictomark gate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich import box
from rich.console import Console
from rich.table import Column, Table
from typer import Argument, Option

from pictomark.cli import options
from pictomark.cli.settings_options import READERS, with_settings
from pictomark.progress import stderr
from pictomark.settings import ScoringSettings

if TYPE_CHECKING:
    from pictomark.evaluate.relevance_measures import Evaluation

# Each measure's title, and whether it is a share.
TITLES = {
    "accuracy": ("ACC, pairwise accuracy", True),
    "average_precision": ("AP, average precision", True),
    "precision_at_50": ("P@50, precision at 50", True),
    "missed_at_1": ("missed at 1% false flags", True),
    "positive": ("POS, mean on-topic score", False),
    "negative": ("NEG, mean off-topic score", False),
}


@with_settings(READERS)
def evaluate(
    settings: ScoringSettings,
    answers: options.CaptionsFile,
    pictures: options.Pictures,
    where: options.Where = None,
    label_column: Annotated[
        str | None,
        Option(metavar="NAME", help="1/0, yes/no or on/off topic. By default all are on topic."),
    ] = None,
    rating_column: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Graded relevance, for Kendall's tau-c. May be repeated."),
    ] = None,
    as_json: options.AsJson = False,
    calibration: options.CalibrationFile = None,
    model: options.ModelFolder = None,
) -> None:
    """Measure how well a model tells on-topic responses from off-topic ones.

    To make off-topic pairs, each on-topic response is scored against the set's other pictures.
    Responses that are labelled off topic are measured separately.
    """
    wanted = options.conditions(where)
    from pictomark.evaluate import relevance_measures

    labelled = relevance_measures.LabelledSet(
        answers, pictures, wanted, label_column, rating_column or ()
    )
    found = relevance_measures.evaluate_model(settings, labelled)
    if as_json:
        groups = {
            name: each and each._asdict()
            for name, each in (("made", found.made), ("real", found.real))
        }
        print(json.dumps(vars(found) | groups))
    else:
        _print_table(found)


def _print_table(found: "Evaluation") -> None:
    print(f"{found.answers:,} responses to {found.pictures:,} picture(s)")
    print(f"Model {found.model}; second reader {found.second_reader}")
    kinds = {"other pictures": found.made, "labelled off topic": found.real}
    if measured := {kind: each._asdict() for kind, each in kinds.items() if each}:
        columns = (Column(kind, justify="right") for kind in measured)
        table = Table("Against", *columns, box=box.SIMPLE_HEAD, pad_edge=False)
        for name, (title, share) in TITLES.items():
            table.add_row(
                title, *(f"{each[name]:{'.2%' if share else '.3f'}}" for each in measured.values())
            )
        Console().print(table)
    if found.tau_c is not None:
        print(f"Kendall tau-c with the ratings: {100 * found.tau_c:.1f}")


def gate(
    first: Annotated[str, Argument(metavar="SENTENCE")],
    second: Annotated[str, Argument(metavar="OTHER_SENTENCE")],
    out: Annotated[Path, Option(metavar="FILE", help="A .png, .svg or .pdf file.")],
    model: options.ModelFolder = None,
) -> None:
    """Plot which of a picture's features each of two sentences lets through the gate."""
    settings = ScoringSettings.resolve(model=model)
    from pictomark.encoders.lexicon import Lexicon
    from pictomark.relevance.distilled import load_relevance
    from pictomark.relevance.gate_plot import plot_gates

    plot_gates(load_relevance(settings.model, Lexicon.load(settings.model)), (first, second), out)
    stderr.print(f"Wrote {out}.")
