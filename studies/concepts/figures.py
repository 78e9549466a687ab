"""The figures and wording of Part II."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from locative.concepts.ontology import STRONG, Ontology
from locative.report.style import BLUE, GREEN, GREY, ORANGE, subplots
from locative.verdicts import Estimate

Point = tuple[float, float]
EDGE_STYLES: dict[str, tuple[str, Any]] = {
    STRONG: (BLUE, "-"),
    "part-of": (GREEN, "--"),
    "made-of": (ORANGE, "--"),
    "mentions": (GREY, ":"),
}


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


def framework_figure() -> Figure:
    """The paper's Figure 1: four steps, and the ontology's part in each."""
    figure, axes = subplots(height=3.4)
    onto, choose, train, annotate = steps = (
        "1. Build the ontology",
        "2. Choose images\nBM25 + rank + URL,\ntop m, merged upwards",
        "3. Train\nn SVMs a concept,\nCCHIK or CDK",
        "4. Annotate\nvotes, thresholds, top k,\nthen predecessors",
    )
    inputs = {
        "Concept names": ((0.15, 0.9), onto),
        "WordNet, Wikipedia": ((0.85, 0.9), onto),
        "The text around\ntraining images": ((0.15, 0.1), choose),
        "Their\ndescriptors": ((0.5, 0.1), train),
        "A new image's\ndescriptors and URL": ((0.85, 0.1), annotate),
    }
    places = ((0.5, 0.9), (0.15, 0.48), (0.5, 0.48), (0.85, 0.48))
    boxes = {step: (place, BLUE) for step, place in zip(steps, places, strict=True)}
    boxes |= {text: (place, GREY) for text, (place, _) in inputs.items()}
    flow = [(choose, train), (train, annotate), *((text, to) for text, (_, to) in inputs.items())]
    uses = [(onto, step, BLUE, "--") for step in steps[1:]]
    _diagram(axes, boxes, [(*pair, GREY, "-") for pair in flow] + uses)
    return figure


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


def descriptor_figure(image: np.ndarray, histograms: Mapping[str, np.ndarray]) -> Figure:
    """A photograph beside its histograms."""
    figure, _ = subplots(height=3)
    figure.clear()
    panels = figure.subplot_mosaic([["image", name] for name in histograms], width_ratios=[2, 3])
    panels["image"].imshow(image)
    panels["image"].set_axis_off()
    for name, bins in histograms.items():
        panels[name].stairs(np.sqrt(bins), fill=True, color=BLUE, linewidth=0, rasterized=True)
        panels[name].set(xticks=[], yticks=[])
        panels[name].set_title(f"{name}: {len(bins):,} bins", loc="left", fontsize="medium", pad=2)
    return figure


def runs_figure(results: pd.DataFrame, measure: str) -> Figure:
    """One measure for each run, with its interval. Baselines are grey and the ceiling green."""
    figure, axes = subplots(height=0.6 + 0.23 * len(results))
    value, low, high = np.array([(e.value, e.low, e.high) for e in results[measure]]).T
    kinds = {"baseline": GREY, "ceiling": GREEN, "CDK": ORANGE, "": BLUE}
    colours = [next(c for word, c in kinds.items() if word in name) for name in results.index]
    errors = np.maximum([value - low, high - value], 0)
    axes.barh(results.index, value, xerr=errors, color=colours, error_kw={"linewidth": 1})
    axes.set(xlabel=measure, xlim=(0, 1), ylim=(len(results) - 0.4, -0.6))
    axes.grid(False, axis="y")
    return figure


def values(results: pd.DataFrame) -> pd.DataFrame:
    """A table of estimates, without their intervals."""
    return results.map(lambda estimate: estimate.value)


def with_intervals(results: pd.DataFrame) -> pd.DataFrame:
    """A table of estimates as text, in which a line never breaks inside an interval."""
    return results.map(lambda estimate: str(estimate).replace(", ", ",\N{NO-BREAK SPACE}"))


def compared(difference: Estimate) -> str:
    """A difference in words that its interval supports: `higher, by 0.021 [0.010, 0.032]`."""
    if difference.low > 0:
        return f"higher, by {difference}"
    if difference.high < 0:
        return f"lower, by {Estimate(-difference.value, -difference.high, -difference.low)}"
    return f"about the same (a difference of {difference})"
