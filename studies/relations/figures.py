"""The first paper's figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from locative.relations.boxes import box
from locative.relations.features import GeometricFeatures
from locative.report.style import BLUE, GREEN, GREY, ORANGE, PALETTE, WIDTH, styled, subplots
from studies.relations import published
from studies.relations.experiments import READINGS

COLOURS = {"subject": ORANGE, "object": BLUE}


def _draw_boxes(ax: Any, pair: pd.DataFrame, fill: float = 0.0, width: float = 1.2) -> None:
    for role, colour in COLOURS.items():
        left, top, right, bottom = box(pair, role)[:, 0]
        size = right - left, bottom - top
        ax.add_patch(Rectangle((left, top), *size, ec=colour, fc=(colour, fill), lw=width))


@styled()
def figure_1(photograph: np.ndarray, pair: pd.DataFrame) -> Figure:
    """One pair's boxes and prepositions on its photograph."""
    figure, ax = subplots(height=3.9)
    ax.imshow(photograph)
    _draw_boxes(ax, pair, width=3)
    row = pair.iloc[0]
    for role, colour in COLOURS.items():
        tag = {"color": "white", "va": "top", "bbox": {"facecolor": colour, "edgecolor": "none"}}
        ax.text(row[f"{role}_xmin"] + 6, row[f"{role}_ymin"] + 6, row[role], **tag)
    prepositions = ", ".join(row["prepositions"])
    ax.set_title(f"The {row['subject']} is {{{prepositions}}} the {row['object']}", size=12)
    ax.set_axis_off()
    return figure


@styled()
def figure_2(pair: pd.DataFrame) -> Figure:
    """The geometric features, each drawn on one worked pair with its value."""
    F = dict(enumerate(GeometricFeatures().transform(pair)[0], start=2))
    (l0, t0, r0, b0), (l1, t1, r1, b1) = box(pair, "subject")[:, 0], box(pair, "object")[:, 0]
    width, height = pair.iloc[0][["image_width", "image_height"]]
    centre0, centre1 = ((l0 + r0) / 2, (t0 + b0) / 2), ((l1 + r1) / 2, (t1 + b1) / 2)
    panels = {
        "Areas and shapes": (2, 3, 4, 13, 14),
        "Distance": (5, 7),
        "Overlap": (6,),
        "Sector": (8,),
        "From the left edge": (9, 10),
        "From the bottom edge": (11, 12),
    }
    figure, axes = subplots(2, 3, height=5.1)
    for ax, (title, numbers) in zip(axes.flat, panels.items(), strict=True):
        _draw_boxes(ax, pair, fill=0.12)
        values = [f"F{n} = {F[n]:.3g}".replace("-", "−") for n in numbers]
        label = "\n".join(",  ".join(values[i : i + 2]) for i in range(0, len(values), 2))
        ax.set(xlim=(0, width), ylim=(height, 0), xticks=[], yticks=[], aspect=1)
        ax.set(title=title, xlabel=label)
        ax.spines[:].set_visible(True)
    areas, distance, overlap, sector, across, up = axes.flat

    def arrow(
        ax: Any, start: Sequence[float], end: Sequence[float], text: str, colour: str
    ) -> None:
        ax.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": colour, "shrinkB": 0})
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
        middle = np.mean([start, end], axis=0)
        ax.text(*middle, text, color=colour, ha="center", va="center", bbox=backing)

    areas.text(*centre0, "subject\nA₀", color=ORANGE, ha="center", va="bottom")
    areas.text(*centre1, "object\nA₁", color=BLUE, ha="center", va="top")
    arrow(distance, centre1, centre0, "d", "black")
    corner = max(l0, l1), max(t0, t1)
    shared = Rectangle(corner, min(r0, r1) - corner[0], min(b0, b1) - corner[1], color=GREEN)
    overlap.add_patch(shared)
    for slope in (-1, 1):
        sector.axline(centre1, slope=slope, color=GREY, linewidth=0.8, linestyle=":")
    for number, step in enumerate([(1, 0), (0, -1), (-1, 0), (0, 1)]):
        sector.text(*(centre1 + 0.17 * height * np.array(step)), number, ha="center", va="center")
    sector.plot(*centre0, "o", color=ORANGE)
    for name, x, y, colour in (
        ("a₀", l0, t0 + 0.1 * height, ORANGE),
        ("b₀", r0, t0 + 0.22 * height, ORANGE),
        ("a₁", l1, b1 - 0.2 * height, BLUE),
        ("b₁", r1, b1 - 0.08 * height, BLUE),
    ):
        arrow(across, (0, y), (x, y), name, colour)
    for name, x, y, colour in (
        ("a₀", l0 + 0.05 * width, b0, ORANGE),
        ("b₀", l0 + 0.15 * width, t0, ORANGE),
        ("a₁", r1 - 0.18 * width, b1, BLUE),
        ("b₁", r1 - 0.07 * width, t1, BLUE),
    ):
        arrow(up, (x, height), (x, y), name, colour)
    return figure


@styled()
def toy_clusters(X: np.ndarray, clusters: np.ndarray, sets: Sequence[Sequence[str]]) -> Figure:
    """Labelled points in two dimensions, coloured by cluster, with each cluster's mean."""
    figure, ax = subplots(height=2.8)
    for c in np.unique(clusters):
        ax.scatter(*X[clusters == c].T, color=PALETTE[c], s=50, label=f"cluster {c}")
        ax.scatter(*X[clusters == c].mean(axis=0), color=PALETTE[c], marker="x", s=70)
    for point, names in zip(X, sets, strict=True):
        ax.annotate(", ".join(names), point, (0, 7), textcoords="offset points", ha="center")
    ax.set(xlabel="Feature 1", ylabel="Feature 2")
    ax.margins(0.12, 0.25)
    figure.legend(loc="outside right center")
    return figure


def _grid_panels(grid: pd.DataFrame, metric: str, label: str) -> tuple[Figure, pd.Series]:
    """A panel for each feature set and reading, with a line for each t."""
    sets, ts = grid["features"].unique(), grid["t"].unique()
    figure, axes = subplots(2, len(sets), height=4.6, sharex=True, sharey="row", squeeze=False)
    panels = pd.DataFrame(axes, index=list(READINGS), columns=sets).stack()
    colours = dict(zip(ts, colormaps["viridis"](np.linspace(0, 0.92, len(ts))), strict=True))
    for (reading, features, t), line in grid.groupby(["reading", "features", "t"]):
        panels[reading, features].plot(line["k"], line[metric], c=colours[t], lw=1.1, label=t)
    for top, bottom, features in zip(*axes, sets, strict=True):
        top.set_title(features)
        bottom.set_xlabel("Clusters, k")
    for ax, title in zip(axes[:, 0], READINGS, strict=True):
        ax.set_ylabel(f"{label}, {title}")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), title="t", loc="outside right center")
    return figure, panels


@styled()
def figure_3(grid: pd.DataFrame) -> Figure:
    """Validation accuracy over the grid."""
    return _grid_panels(grid, "accuracy", "Accuracy")[0]


@styled()
def figure_4(grid: pd.DataFrame, set_size: float, selected: pd.DataFrame) -> Figure:
    """Predicted set size over the grid, with the target, the paper's k and our choice."""
    figure, panels = _grid_panels(grid, "set_size", "Set size")
    for row in selected.itertuples():
        ax = panels[row.reading, row.features]
        ax.axhline(set_size, color="black", linestyle="--", linewidth=0.8)
        ax.axvline(published.K, color="black", linestyle="--", linewidth=0.8)
        ax.plot(row.k, row.set_size, "o", color=ORANGE, markeredgecolor="white")
        ax.set_yscale("log", base=2)
        ax.yaxis.set_major_formatter("{x:g}")
    return figure


@styled()
def figure_5(matrix: pd.DataFrame) -> Figure:
    """The similarity of every two prepositions. It grows so that each name keeps its own line."""
    figure, ax = subplots()
    needed = 0.16 * len(matrix) + 0.075 * matrix.index.str.len().max() + 0.3
    figure.set_size_inches(max(needed, WIDTH), max(needed + 0.6, 5.6))
    bar = {"label": "Similarity", "location": "top", "shrink": 0.8, "aspect": 30, "pad": 0.02}
    names = {"xticklabels": True, "yticklabels": True}
    sns.heatmap(matrix, vmin=0, vmax=1, cmap="Blues", cbar_kws=bar, rasterized=True, ax=ax, **names)
    ax.tick_params(length=0, labelsize=8.5)
    ax.tick_params(axis="x", labelrotation=90)
    return figure


@styled()
def recall_by_frequency(recalls: pd.DataFrame, labels: pd.Series) -> Figure:
    """Each preposition's recall against its share of the test `labels`: the paper's, then ours."""
    paper, present = published.TABLE_5, labels > 0
    panels = {"The paper’s Table 5": (paper["test"], paper[published.FULL_SET], GREY)}
    for reading, colour in zip(READINGS, (BLUE, ORANGE), strict=True):
        panels[f"Ours, {reading}"] = labels[present], recalls[reading][present], colour
    figure, axes = subplots(1, 3, height=2.6, sharex=True, sharey=True)
    for ax, (name, (count, recall, colour)) in zip(axes, panels.items(), strict=True):
        ax.scatter(100 * count / count.sum(), recall, color=colour, s=24, clip_on=False)
        ax.set(title=name, xscale="log", xlabel="Share of labels, %", ylim=(-0.03, 1.03))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.minorticks_off()
    axes[0].set_ylabel("A preposition’s recall")
    return figure
