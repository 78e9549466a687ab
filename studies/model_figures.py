"""The figures of the chapters on better models."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from locative.report.style import GREY, PALETTE, styled, subplots
from studies.learnt import reliability
from studies.rivals import CLASS_PAIR, CONSTANT, LEARNT, NETWORK, PAPER, TREE, Result

DRAWN = (NETWORK, PAPER, "gradient boosting", LEARNT, "nearest neighbours", TREE, CLASS_PAIR)
#: The variants that a chart of everything leaves out, lest it be crowded. The tables have them.
UNDRAWN = (CONSTANT, "bisecting k-means", "Gaussian mixture")
MARKERS = "osD^vPX*h<>"


def _look(name: str, results: dict[str, Result]) -> dict[str, object]:
    """A model of ours looks the same in every chart. Any other is dashed."""
    place = list(dict.fromkeys([*DRAWN, *(n for n in results if n not in UNDRAWN), name])).index(
        name
    )
    return {
        "color": PALETTE[place % len(PALETTE)],
        "marker": MARKERS[place % len(MARKERS)],
        "linestyle": "-" if name in DRAWN else "--",
        "markersize": 4,
        "label": name,
    }


@styled()
def frontier_figure(results: dict[str, Result]) -> Figure:
    """Test accuracy against macro recall, with a line for each model."""
    figure, axes = subplots(height=4.6)
    for name in dict.fromkeys([*DRAWN, *results]):
        if name in results and name not in UNDRAWN:
            points = results[name].frontier()
            look = _look(name, results) | {"linewidth": 2.2 if name in (NETWORK, PAPER) else 1}
            axes.plot(points["macro_recall"], points["accuracy"], **look)
    axes.set(xlabel="Macro recall", ylabel="Accuracy")
    axes.legend(loc="lower left")
    return figure


@styled()
def calibration_figure(results: dict[str, Result]) -> Figure:
    """Each model's scores against what happened. Bins of under 20 scores are left out."""
    figure, axes = subplots(height=4)
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", label="perfect")
    for name, result in results.items():
        bins = reliability(result).query("count >= 20")
        axes.plot(bins["score"], bins["observed"], **_look(name, results))
    axes.set(xlabel="Score", ylabel="Share of the annotators’ vote", xlim=(0, 1), ylim=(0, 1))
    axes.legend(loc="upper left")
    return figure


@styled()
def groups_figure(precisions: pd.DataFrame) -> Figure:
    """Average precision from the names alone, and the change that other inputs make to it."""
    figure, (left, right) = subplots(
        1, 2, height=1 + 0.26 * len(precisions), width_ratios=[1, precisions.shape[1] - 1]
    )
    changes = precisions.drop(columns="names").sub(precisions["names"], axis=0).round(2) + 0.0
    reach = max(changes.abs().max(axis=None), 0.01)
    look = {"annot": True, "cbar": False, "linewidths": 0.5}
    sns.heatmap(precisions[["names"]], ax=left, cmap="Greys", vmin=0, vmax=1.5, fmt=".2f", **look)
    sns.heatmap(changes, ax=right, cmap="RdBu", vmin=-reach, vmax=reach, fmt="+.2f", **look)
    right.set_yticks([])
    for axes in (left, right):
        axes.xaxis.tick_top()
        axes.tick_params(length=0, labelrotation=0)
        axes.set_ylabel("")
    return figure
