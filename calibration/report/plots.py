"""The report's plots, as SVG."""

import io
from collections.abc import Callable, Mapping

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, PercentFormatter
from scipy.special import expit, logit

from pictomark.calibration.arrays import Floats

# Okabe and Ito's colours, which colour-blind readers can tell apart.
STYLES = {
    "on topic": ("On topic", "#0072b2", "-"),
    "real": ("Labelled off topic", "#d55e00", "-"),
    "made": ("Made: for another picture of the exam", "#009e73", "--"),
    "unrelated": ("Made: on unrelated subjects", "#cc79a7", ":"),
}
WIDEST = 12  # In log odds. Anything further out is drawn at the edge.
FEWEST_IN_BAND = 10


def distributions(log_odds: Mapping[str, Floats], thresholds: tuple[float, float] | None) -> str:
    def draw(axes: Axes) -> None:
        edges = np.linspace(-WIDEST, WIDEST, 33)
        for kind, values in log_odds.items():
            counts, _ = np.histogram(values.clip(-WIDEST, WIDEST), edges)
            label, colour, line = STYLES[kind]
            axes.stairs(counts / len(values), edges, label=label, color=colour, ls=line, lw=2)
        if thresholds:
            low, high = np.clip(logit(thresholds), -WIDEST, WIDEST)
            axes.axvspan(low, high, color="#f0e442", alpha=0.35, label="Sent to review")
        ticks = [0.0001, 0.01, 0.5, 0.99, 0.9999]
        axes.set_xticks(logit(ticks), [f"{100 * tick:g}%" for tick in ticks])
        axes.set(xlabel="Relevance", ylabel="Share of the responses of each kind")

    return _svg(draw)


def trade_off(log_odds: Mapping[str, Floats], accepted: float) -> str:
    def draw(axes: Axes) -> None:
        honest = log_odds["on topic"]
        rates = np.geomspace(min(max(1 / len(honest), 0.001), accepted), 0.5, 80)
        limits = np.quantile(honest, rates, method="lower")
        for kind in [kind for kind in log_odds if kind != "on topic"]:
            passed = 1 - np.searchsorted(np.sort(log_odds[kind]), limits) / len(log_odds[kind])
            label, colour, line = STYLES[kind]
            axes.plot(rates, passed, label=label, color=colour, ls=line, lw=2)
        axes.axvline(accepted, color="#555", lw=1, label="Your limit")
        axes.set(
            xscale="log", xlabel="False flags", ylabel="Off-topic responses not called off topic"
        )
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda rate, _: f"{100 * rate:g}%"))
        axes.minorticks_off()
        axes.set_ylim(bottom=0)

    return _svg(draw)


def reliability(log_odds: Mapping[str, Floats], shares: Mapping[str, float]) -> str:
    """`shares` weighs each kind as the fit did."""

    def draw(axes: Axes) -> None:
        said = expit(np.concatenate(list(log_odds.values())))
        sizes = list(map(len, log_odds.values()))
        weights = np.repeat([shares[kind] / len(each) for kind, each in log_odds.items()], sizes)
        honest = np.repeat([kind == "on topic" for kind in log_odds], sizes)
        bands = np.digitize(said, [0.05, 0.2, 0.4, 0.6, 0.8, 0.95])
        points = [
            [
                np.average(each[bands == band], weights=weights[bands == band])
                for each in (said, honest)
            ]
            for band in np.flatnonzero(np.bincount(bands) >= FEWEST_IN_BAND)
        ]
        axes.plot([0, 1], [0, 1], color="#555", lw=1, label="Perfect")
        axes.plot(*np.reshape(points, (-1, 2)).T, "o-", color="#0072b2", lw=2, label="This exam")
        axes.set(xlabel="Relevance given", ylabel="Share that were on topic")
        axes.xaxis.set_major_formatter(PercentFormatter(1))

    return _svg(draw)


def _svg(draw: Callable[[Axes], None]) -> str:
    with rc_context(
        {"svg.hashsalt": "pictomark", "axes.spines.top": False, "axes.spines.right": False}
    ):
        figure = Figure(figsize=(8, 3.9), layout="constrained")
        draw(axes := figure.subplots())
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        figure.legend(loc="outside lower center", ncols=3, frameon=False)
        figure.savefig(stream := io.StringIO(), format="svg", metadata={"Date": None})
    return stream.getvalue()
