"""The paper's figure: the gating vector z for two sentences."""

import math
from pathlib import Path
from textwrap import fill, shorten

from matplotlib.figure import Figure

from pictomark.atomic_write import replacing
from pictomark.encoders.text import words_of
from pictomark.errors import InputError, ModelError
from pictomark.relevance.model import GatedLstm

FORMATS = ("png", "svg", "pdf")


def plot_gates(model: GatedLstm, sentences: tuple[str, str], path: Path) -> None:
    if (kind := path.suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"Can't tell the format of {path}. End it in .png, .svg or .pdf.")
    if model.gate is None:
        raise ModelError("This model has no gate. Train any variant but `cosine`.")
    ids = [model.lexicon.ids(words_of(sentence)) for sentence in sentences]
    if not all(ids):
        raise InputError("Each of the two sentences needs at least one word.")
    gates = model.prepare(model.encode_all(ids)).gates.cpu().numpy()
    size = gates.shape[1]
    rows = max(count for count in range(1, math.isqrt(size) + 1) if size % count == 0)
    first, second = gates.reshape(2, rows, -1)

    figure = Figure(figsize=(12, 3.2), layout="constrained")
    axes = figure.subplots(1, 3)
    for panel, values, sentence in zip(axes, (first, second), sentences, strict=False):
        shown = panel.imshow(values, cmap="Greys", vmin=0, vmax=1, aspect="auto")
        panel.set_title(
            fill(shorten(sentence, 110, placeholder="…"), 40), parse_math=False, size=10
        )
    figure.colorbar(shown, ax=axes[:2], label="gate: 0 shut, 1 open", shrink=0.8)
    widest = float(abs(first - second).max()) or 1.0
    shown = axes[2].imshow(first - second, cmap="PuOr", vmin=-widest, vmax=widest, aspect="auto")
    axes[2].set_title("Difference", size=10)
    figure.colorbar(shown, ax=axes[2], label="first minus second", shrink=0.8)
    for panel in axes:
        panel.set(xticks=[], yticks=[])
    figure.supxlabel(f"One cell for each of the picture's {size:,} features", size=9)
    with replacing(path) as draft:
        figure.savefig(draft, format=kind, dpi=110)
