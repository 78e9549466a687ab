"""The figures and wording of Part II."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from locative.concepts.ontology import STRONG, Ontology
from locative.report.style import BLUE, GREEN, GREY, ORANGE, styled, subplots
from studies.concepts.measures import MEASURES

Point = tuple[float, float]
EDGE_STYLES: dict[str, tuple[str, Any]] = {
    STRONG: (BLUE, "-"),
    "part-of": (GREEN, "--"),
    "made-of": (ORANGE, "--"),
    "mentions": (GREY, ":"),
}
LABELS = MEASURES | {
    "run1": "Run 1: no ontology",
    "run2": "Run 2: no parents added",
    "run3": "Run 3: the full system",
    "run4": "Run 4: weak parents too",
    "run5": "Run 5: m = 30",
    "run6": "Run 6: n = 1",
    "run7": "Run 7: CDK, no ontology",
    "run8": "Run 8: CDK",
    "run9": "Run 9: CDK, weak parents too",
    "run10": "Run 10: n = 10, m = 300",
    "url": "Run 3 with the URL",
    "words": "Run 3 with our own step",
    "human": "Run 3 with people's labels",
    "constant": "Constant answer",
    "text": "The image's own text",
    "best-name": "Untrained encoder",
    "tagger-600": "Tagger from 600 images",
    "tagger": "Tagger",
    "tagger-text": "Tagger with the image's text",
}


def worded(table: pd.DataFrame, rows: str = "Run", **labels: str) -> pd.DataFrame:
    """A table with words for the names of its rows and columns, ready to show."""
    return table.rename(index=LABELS | labels, columns=LABELS | labels).rename_axis(rows)


def _diagram(
    axes: Axes,
    boxes: Mapping[str, tuple[Point, str]],
    arrows: Sequence[tuple[str, str, str, str]],
    bend: float = 0,
) -> None:
    """Boxes (text: place and colour) and arrows (from, to, colour and line style)."""
    drawn = {}
    for text, (place, colour) in boxes.items():
        box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": colour}
        drawn[text] = axes.text(*place, text, ha="center", va="center", bbox=box)
    for start, end, colour, style in arrows:
        ends = {"patchA": drawn[start].get_bbox_patch(), "patchB": drawn[end].get_bbox_patch()}
        line = {"arrowstyle": "-|>", "color": colour, "linestyle": style, "linewidth": 1.2}
        line["connectionstyle"] = f"arc3,rad={bend * (style != '-')}"
        axes.annotate("", boxes[end][0], boxes[start][0], arrowprops=line | ends)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()


@styled()
def framework_figure() -> Figure:
    """The paper's Figure 1: four steps, and the ontology's part in each."""
    figure, axes = subplots(height=3.6)
    ontology = "1. Ontology\nfrom WordNet\nand Wikipedia"
    steps = {
        "2. Choose\nimages": "Training\nimages' text",
        "3. Train\nSVMs": "Their\ndescriptors",
        "4. Annotate": "A new image\nand its URL",
    }
    boxes = {ontology: ((0.85, 0.5), BLUE)}
    arrows = [(*pair, GREY, "-") for pair in pairwise(steps)]
    for height, (step, given) in zip((0.88, 0.5, 0.12), steps.items(), strict=True):
        boxes |= {step: ((0.48, height), BLUE), given: ((0.13, height), GREY)}
        arrows += [(given, step, GREY, "-"), (ontology, step, BLUE, "--")]
    _diagram(axes, boxes, arrows)
    return figure


@styled()
def ontology_figure(ontology: Ontology, rows: Sequence[Sequence[str]]) -> Figure:
    """The concepts in `rows`, from the top down, and every edge between them."""
    figure, axes = subplots(height=0.6 + 0.95 * len(rows))
    boxes = {
        name: (((i + 0.5) / len(row), 1 - (level + 0.3) / (len(rows) - 0.4)), GREY)
        for level, row in enumerate(rows)
        for i, name in enumerate(row)
    }
    edges = [edge for edge in ontology.edges if edge.child in boxes and edge.parent in boxes]
    _diagram(axes, boxes, [(e.child, e.parent, *EDGE_STYLES[e.type]) for e in edges], bend=0.25)
    keys = [
        Line2D([], [], color=c, linestyle=s, label=kind) for kind, (c, s) in EDGE_STYLES.items()
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    return figure


@styled()
def runs_figure(results: pd.DataFrame) -> Figure:
    """A panel for each column of estimates, and a bar for each run, with its interval."""
    height = 0.9 + 0.23 * len(results)
    figure, panels = subplots(1, results.shape[1], height=height, sharey=True, squeeze=False)
    for axes, (title, column) in zip(panels[0], results.items(), strict=True):
        value, low, high = np.array([(e.value, e.low, e.high) for e in column]).T
        errors = np.maximum([value - low, high - value], 0)
        axes.barh(results.index, value, xerr=errors, color=BLUE, error_kw={"linewidth": 1})
        axes.set(
            title=title[0].upper() + title[1:], xlim=(0, None), ylim=(len(results) - 0.4, -0.6)
        )
        axes.grid(False, axis="y")
    return figure


@styled()
def reliability_figure(lines: Mapping[str, pd.DataFrame]) -> Figure:
    """The share that is true against the score, on scales that are logarithmic above 0.001."""
    figure, axes = subplots(height=4)
    axes.plot([0, 1], [0, 1], ":", color=GREY)
    for label, line in lines.items():
        axes.plot(line["score"], line["true"], "o-", markersize=4, label=label, clip_on=False)
    for set_scale, axis in ((axes.set_xscale, axes.xaxis), (axes.set_yscale, axes.yaxis)):
        set_scale("symlog", linthresh=1e-3, linscale=0.5)
        axis.set_major_formatter("{x:g}")
    axes.set(xlabel="Score", ylabel="Share that show the concept", xlim=(0, 1), ylim=(0, 1))
    axes.legend(loc="upper left")
    return figure
