"""`pictomark swap-words` and `pictomark evaluate-words`."""

import json
from pathlib import Path
from typing import Annotated

from rich import box
from rich.console import Console
from rich.table import Column, Table
from typer import Argument, Option

from pictomark.cli import options
from pictomark.cli.settings_options import ENCODER, with_settings
from pictomark.cli.train import Seed, require_train_extra
from pictomark.errors import InputError
from pictomark.formats.captions import read_captions, require_columns
from pictomark.formats.wrong_words import read_wrong_words, write_wrong_words
from pictomark.progress import stderr
from pictomark.settings import ScoringSettings
from pictomark.vtc.variants import SwapMethod


def swap_words(
    captions: options.CaptionsFile,
    out: Annotated[Path, Option(metavar="FILE", help="The .csv file to write.")],
    method: Annotated[
        SwapMethod,
        Option(
            help="random: any word of the set. natural: the same part of speech, by its frequency. "
            "fluent: a word that reads well there."
        ),
    ] = SwapMethod.NATURAL,
    wrong_words: Annotated[
        int, Option(min=1, max=20, metavar="N", help="How many in each caption.")
    ] = 1,
    where: options.Where = None,
    seed: Seed = 0,
) -> None:
    """Put wrong words into true captions, to make a set for evaluate-words."""
    require_train_extra()
    wanted = options.conditions(where)
    require_columns([captions], wanted)
    responses = read_captions(captions, wanted)
    from pictomark.train.swapping import falsify

    if not (rows := falsify(responses, method, wrong_words, seed)):
        raise InputError(
            f"No caption in {captions} could take {wrong_words} wrong word(s). They are drawn "
            "from other pictures' captions, so it needs at least two pictures."
        )
    write_wrong_words(rows, out)
    stderr.print(f"Wrote {len(rows):,} of {len(responses):,} captions to {out}.")


@with_settings(ENCODER)
def evaluate_words(
    settings: ScoringSettings,
    texts: Annotated[
        Path, Argument(metavar="TEXTS", help="A response file that also has the column true_text.")
    ],
    pictures: options.Pictures,
    where: options.Where = None,
    as_json: options.AsJson = False,
    model: options.ModelFolder = None,
) -> None:
    """Measure how well a model finds and corrects wrong words, with pictures and without."""
    rows = read_wrong_words(texts, options.conditions(where))
    from pictomark.encoders.devices import best_device
    from pictomark.evaluate import word_measures
    from pictomark.scoring.model import Model

    found = word_measures.evaluate_words(Model(settings, best_device()), rows, pictures)
    measured = {"with_picture": found.with_picture, "text_only": found.text_only}
    if as_json:
        print(json.dumps(vars(found) | {name: each._asdict() for name, each in measured.items()}))
        return
    print(f"{found.texts:,} texts; model {found.model}")
    if found.left_out:
        print(f"{found.left_out:,} more were left out, as their words aren't swapped one for one")
    titles = (Column(title, justify="right") for title in ("found", "fixed", "caught at 5%"))
    table = Table("", *titles, box=box.SIMPLE_HEAD, pad_edge=False)
    for name, measures in measured.items():
        table.add_row(name.replace("_", " "), *(f"{share:.1%}" for share in measures))
    Console().print(table)
