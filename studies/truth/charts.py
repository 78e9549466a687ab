"""The figures of the chapter on truth."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

import locative
from locative.networks.truth import LIKELY
from locative.relations.corpus import PAIR_COLUMNS
from locative.report.style import BLUE, GREY, ORANGE, styled, subplots

WIDTH, HEIGHT, STEP = 640, 480, 8


@styled()
def reliability_figure(bins: pd.DataFrame) -> Figure:
    """The share of statements that are true against the chance that was given them."""
    figure, axes = subplots(height=3.8)
    error = 1.96 * np.sqrt(bins["true"] * (1 - bins["true"]) / bins["count"])
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", label="perfect")
    axes.errorbar(bins["chance"], bins["true"], error, color=BLUE, marker="o", label="ready model")
    axes.set(xlabel="Chance given", ylabel="Share judged true", xlim=(0, 1), ylim=(0, 1))
    axes.legend(loc="upper left")
    return figure


@styled()
def regions_figure(
    subject: str, size: tuple[int, int], landmark: str, box: Sequence[int], words: Sequence[str]
) -> Figure:
    """Each word's chance, with a subject of this `size` centred at every spot of an image."""
    half = np.array(size) / 2
    xs, ys = (
        np.arange(h, side - h + 1, STEP) for h, side in zip(half, (WIDTH, HEIGHT), strict=True)
    )
    rows = [
        ["", WIDTH, HEIGHT, subject, *((x, y) - half), *((x, y) + half), landmark, *box]
        for y in ys
        for x in xs
    ]
    model = locative.ready_model()
    chances = model.decision_function(pd.DataFrame(rows, columns=PAIR_COLUMNS))
    figure, panels = subplots(-(-len(words) // 4), 4, height=1.5 * -(-len(words) // 4))
    for axes, word in zip(panels.flat, words, strict=True):
        grid = chances[:, model.labels_.index(word)].reshape(len(ys), len(xs))
        extent = xs[0], xs[-1], ys[-1], ys[0]
        shades = axes.imshow(grid, extent=extent, cmap="Blues", vmin=0, vmax=1)
        if grid.min() < LIKELY < grid.max():
            axes.contour(xs, ys, grid, [LIKELY], colors="black", linewidths=0.7)
        axes.add_patch(
            Rectangle(box[:2], *np.subtract(box[2:], box[:2]), ec=ORANGE, fc="none", lw=1.5)
        )
        axes.set(title=word, xlim=(0, WIDTH), ylim=(HEIGHT, 0), xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
    figure.colorbar(
        shades, ax=panels, location="bottom", shrink=0.5, aspect=30, label="Chance of being true"
    )
    return figure
