"""The figures and wording of Part II."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from locative.concepts.ontology import STRONG, Ontology
from locative.report.style import BLUE, GREEN, GREY, ORANGE, styled, subplots
from locative.verdicts import Estimate
from studies.concepts.measures import MEASURES

Point = tuple[float, float]
EDGE_STYLES: dict[str, tuple[str, Any]] = {
    STRONG: (BLUE, "-"),
    "part-of": (GREEN, "--"),
    "made-of": (ORANGE, "--"),
    "mentions": (GREY, ":"),
}
LABELS = MEASURES | {
    "run1": "1 · no ontology",
    "run2": "2 · no predecessors added",
    "run3": "3 · the full system",
    "run4": "4 · weak predecessors too",
    "run5": "5 · m = 100",
    "run6": "6 · n = 1",
    "run7": "7 · CDK, no ontology",
    "run8": "8 · CDK, the full system",
    "run9": "9 · CDK, weak predecessors too",
    "run10": "10 · n = 10",
    "run3-url": "3, given the URL",
    "run8-pixels": "8, without the URL",
    "priors": "+ odds scaled by mentions",
    "unlisted": "+ unlisted negatives, n = 10",
    "own": "+ a threshold for each concept",
    "untuned": "Those additions, with no tuning",
    "constant": "Baseline: constant",
    "text": "Baseline: the image's text",
    "ceiling": "Trained on human labels",
    "seen": "Seen",
    "unseen": "Unseen",
    "both": "Both",
    "best-name": "No training: the best name",
    "tagger": "Tagger, pixels alone",
    "tagger-text": "Tagger, pixels and text",
    "tagger-600": "Tagger from 600 texts, pixels alone",
}
COLOURS = {"constant": GREY, "text": GREY, "ceiling": GREEN}
COLOURS |= dict.fromkeys(["run7", "run8", "run9", "run8-pixels"], ORANGE)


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


@styled()
def runs_figure(results: pd.DataFrame, axis: str = "") -> Figure:
    """A panel for each column of estimates, and a bar for each run, with its interval."""
    height = 0.9 + 0.23 * len(results)
    figure, panels = subplots(1, results.shape[1], height=height, sharey=True, squeeze=False)
    names, colours = worded(results).index, [COLOURS.get(run, BLUE) for run in results.index]
    for axes, (title, column) in zip(panels[0], worded(results).items(), strict=True):
        value, low, high = np.array([(e.value, e.low, e.high) for e in column]).T
        errors = np.maximum([value - low, high - value], 0)
        axes.barh(names, value, xerr=errors, color=colours, error_kw={"linewidth": 1})
        axes.set(title=title, xlabel=axis, xlim=(0, None), ylim=(len(results) - 0.4, -0.6))
        axes.grid(False, axis="y")
    return figure


@styled()
def reliability_figure(bins: pd.DataFrame) -> Figure:
    """The share that is true against the score: a panel a corpus, and a line a training size."""
    corpora = bins.groupby("corpus", sort=False)
    figure, panels = subplots(1, len(corpora), height=3.7, sharey=True, squeeze=False)
    for axes, (corpus, own) in zip(panels[0], corpora, strict=True):
        axes.plot([0, 1], [0, 1], ":", color=GREY)
        for images, line in own.groupby("images"):
            axes.plot(line["score"], line["true"], "o-", markersize=4, label=f"{images:,} images")
        axes.set(title=corpus, xlabel="Score", xlim=(0, 1), ylim=(0, 1.02))
        axes.legend(title="Trained on", loc="upper left")
    panels[0, 0].set_ylabel("Share that show the concept")
    return figure


@styled()
def tagged_figure(photographs: Sequence[np.ndarray], scores: pd.DataFrame) -> Figure:
    """Photographs, each over its two highest scores."""
    figure, panels = subplots(2, len(photographs) // 2, height=4.4)
    for axes, pixels, (_, row) in zip(panels.flat, photographs, scores.iterrows(), strict=True):
        axes.imshow(pixels[::2, ::2])
        best = "\n".join(f"{name} {score:.2f}" for name, score in row.nlargest(2).items())
        axes.set(xticks=[], yticks=[], xlabel=best, frame_on=False)
    return figure


def compared(difference: Estimate) -> str:
    """A difference in words that its interval supports: `higher, by 0.021 [0.010, 0.032]`."""
    if difference.low > 0:
        return f"higher, by {difference}"
    if difference.high < 0:
        return f"lower, by {Estimate(-difference.value, -difference.high, -difference.low)}"
    return f"about the same (a difference of {difference})"
