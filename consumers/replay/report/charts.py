"""The report's charts, as SVG. Their text stays text, which the browser draws in any script."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from ..evaluation.curve import Points
from ..evaluation.sums import CORRECT, LAST_LABEL, MAJORITY, SCORED, TOP_3
from ..evaluation.totals import Totals, average_precision

BLUE, ORANGE, GREY, INK = "#1f5fbf", "#d97a0b", "#8a919c", "#1c2330"
GREEN, RED = "#1a936f", "#c8372d"
OTHERS = ["#1f5fbf", "#d97a0b", "#1a936f", "#b0368c", "#6b5b4b", "#56b4e9", "#c8372d", "#8a7fd6"]
STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "streamnb",
    "text.parse_math": False,
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8eaee",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}
WIDE, HALF = (11.0, 3.4), (5.4, 4.4)
FEWEST_IN_PERIOD = 25
MOST_PERIODS = 64
MOST_POINTS = 300
# A bin of fewer predictions than this is mostly noise.
FEWEST_IN_BIN = 10


@contextmanager
def styled() -> Iterator[None]:
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def as_svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    return text.getvalue()[text.getvalue().index("<svg") :]


def over_time(totals: Totals, summary: dict[str, Any], histogram: Any) -> str:
    """`histogram` is that of the class of interest."""
    is_rare = summary["lead"] == "average_precision" and histogram is not None
    fewest = FEWEST_IN_PERIOD
    if is_rare:  # It takes that many of the class's own records.
        fewest = fewest * summary["scored"] // summary["classes"][summary["positive"]]["support"]
    starts = totals.starts(fewest, MOST_PERIODS)
    sums = np.add.reduceat(totals.periods, starts, axis=1)
    middles, sizes = sums[SCORED].cumsum() - sums[SCORED] / 2, np.maximum(sums[SCORED], 1)
    lines = [
        (sums[CORRECT] / sizes, "the model", BLUE, 2.4),
        (sums[LAST_LABEL] / sizes, "repeating the last label", ORANGE, 1.2),
        (sums[MAJORITY] / sizes, "the majority class", GREY, 1.2),
    ]
    if is_rare:
        counts = np.add.reduceat(histogram, starts, axis=2)
        lines = [
            (average_precision(counts), "the model", BLUE, 2.4),
            (counts[1].sum(axis=0) / sizes, "guessing", GREY, 1.2),
        ]
    elif summary["lead"] == "top_3_accuracy":
        lines.insert(0, (sums[TOP_3] / sizes, "the model's top 3", GREEN, 2.4))
    figure = Figure(WIDE)
    axes = figure.subplots()
    for shares, name, colour, width in lines:
        style: Any = {"color": colour, "lw": width, "label": name, "zorder": 2 + width}
        axes.plot(middles, np.clip(shares, 0, 1), marker="o" * (len(middles) < 12), **style)
    for number, change in enumerate(summary["changes"], 1):
        axes.axvline(change["at"], color=RED, lw=1, ls="--")
        place = axes.get_xaxis_transform()
        axes.text(change["at"], 1.02, str(number), transform=place, color=RED, ha="center")
    low, high = axes.get_ylim()
    axes.set(xlabel="predictions scored", xlim=(0, summary["scored"]))
    axes.set_ylabel("average precision" if is_rare else "accuracy")
    axes.set_ylim(max(low, -0.02), min(high, 1.01))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper left", ncols=4)
    return as_svg(figure)


def square(xlabel: str, ylabel: str) -> tuple[Figure, Any]:
    figure = Figure(HALF)
    axes = figure.subplots()
    axes.set(xlabel=xlabel, ylabel=ylabel, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure, axes


def calibration(bins: list[dict[str, Any]]) -> str:
    figure, axes = square("probability claimed", "share that came true")
    bins = [each for each in bins if each["count"] >= FEWEST_IN_BIN] or bins
    count, claimed, observed = (
        np.array([each[key] for each in bins]) for key in ("count", "claimed", "observed")
    )
    axes.plot([0, 1], [0, 1], color=GREY, lw=1, ls="--")
    axes.plot(claimed, observed, color=BLUE, lw=1.2)
    axes.scatter(claimed, observed, 14 + 500 * count / count.sum(), BLUE, alpha=0.8, clip_on=False)
    return as_svg(figure)


def precision_recall(curves: list[tuple[str | None, Points]], marks: list[dict[str, Any]]) -> str:
    """Curves with a name stand out, and the others are faint."""
    figure, axes = square("recall", "precision")
    lines: list[tuple[Any, ...]] = []
    for name, points in curves:
        recall = points.recall
        shown = np.unique(np.searchsorted(recall, np.linspace(0, 1, MOST_POINTS)[1:]))
        x, y = np.r_[0, recall[shown]], points.precision[np.r_[shown[0], shown]]
        if name is None:
            axes.step(x, y, color=GREY, lw=0.6, alpha=0.3)
        else:
            lines.append((*axes.step(x, y, color=OTHERS[len(lines)], lw=1.7, zorder=3), name))
    for mark in marks:
        axes.plot(mark["recall"], mark["precision"], "o", color=ORANGE, zorder=4)
    axes.legend(
        *zip(*lines, strict=True), loc="lower left", fontsize=9, frameon=True, edgecolor="w"
    )
    return as_svg(figure)


def answers(points: Points, marks: list[dict[str, Any]]) -> str:
    figure, axes = square("share answered", "accuracy of the answers")
    shares = points.flagged_share
    # The very first answers are too few to show anything.
    shown = np.unique(np.searchsorted(shares, np.linspace(0.02, 1, MOST_POINTS)))
    axes.plot(shares[shown], points.precision[shown], color=BLUE, lw=1.7)
    for mark in marks:
        axes.plot(mark["answered"], mark["accuracy"], "o", color=ORANGE, zorder=4)
    lowest = min([points.precision[shown].min(), *(mark["accuracy"] for mark in marks)])
    margin = max(1 - lowest, 0.01) / 20
    axes.set_ylim(lowest - margin, 1 + margin)
    return as_svg(figure)


def confusion(names: list[str], counts: Any) -> str:
    """Right answers in blue and mistakes in red, each as a share of the label's records."""
    size = len(names)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    side = min(4.5 + 0.14 * size, 13)
    figure = Figure((side, side))
    axes = figure.subplots()
    for colour, hidden in (
        (BLUE, ~np.eye(size, dtype=bool)),
        (RED, np.eye(size, dtype=bool)),
    ):
        colours = LinearSegmentedColormap.from_list("", ["#ffffff", colour])
        cells = np.ma.masked_where(hidden, shares)
        norm = PowerNorm(0.6, 0, 1 if colour == BLUE else max(cells.max(), 0.05))
        axes.imshow(cells, cmap=colours, norm=norm, interpolation="none")
    font = 10 if size <= 30 else 8.5
    axes.set_xticks(range(size), names, rotation=90, fontsize=font)
    axes.set_yticks(range(size), names, fontsize=font)
    axes.set(xlabel="predicted", ylabel="label")
    axes.tick_params(length=2)
    axes.grid(color=INK, alpha=0.06)
    axes.set_axisbelow(False)
    return as_svg(figure)
