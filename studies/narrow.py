"""Lay a finished chart out again for a phone, so that its text keeps its size."""

import warnings
from itertools import combinations

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

PHONE_WIDTH = 4.2  # inches. On a screen of 390 px, text of 9 points is then 10.5 px high.


def make_narrow(figure: Figure) -> bool:
    """Change a figure to a phone's width, and say whether it can still be read."""
    before = _clashes(figure)
    height = figure.get_figheight()
    panels = [axes for axes in figure.axes if axes.get_subplotspec()]
    grid = panels[0].get_gridspec() if panels else None
    if grid and len(panels) == grid.nrows * grid.ncols and len(set(grid.get_width_ratios())) == 1:
        height *= _stack(figure, panels, grid.nrows, grid.ncols)
    if len(panels) == 1 and panels[0].get_aspect() != "auto":
        height = min(height, PHONE_WIDTH * panels[0].get_data_ratio() + 0.3)  # with a title
    for legend in list(figure.legends):
        height += _move_below(figure, legend)
    figure.set_size_inches(PHONE_WIDTH, height)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "constrained_layout not applied")
        try:
            return _clashes(figure) <= before
        except UserWarning:
            return False


def _stack(figure: Figure, panels: list[Axes], rows: int, columns: int) -> float:
    """Put the panels in one or two columns, and return how many times taller the figure must be."""
    if columns == 1 or (columns == 2 and rows > 1):
        return 1
    shares_rows = panels[0].get_shared_y_axes().joined(panels[0], panels[1])
    if rows == 2 and shares_rows:  # A row is a series, so it becomes a column.
        titles = [axes.get_title() for axes in panels[:columns]]
        order = [row * columns + column for column in range(columns) for row in range(rows)]
    else:
        titles, order = [""] * columns, list(range(len(panels)))
    across = 1 if rows == 1 else 2
    grid = figure.add_gridspec(-(-len(panels) // across), across)
    x_labels = [axes.get_xlabel() for axes in panels[-columns:]]
    y_labels = [axes.get_ylabel() for axes in panels[::columns]]
    for place, number in enumerate(order):
        axes, (row, column) = panels[number], divmod(number, columns)
        axes.set_subplotspec(grid[place])
        axes.set_title(axes.get_title() or titles[column])
        axes.set_xlabel(axes.get_xlabel() or x_labels[column], visible=True)
        axes.set_ylabel(axes.get_ylabel() or y_labels[row] * shares_rows, visible=True)
        axes.tick_params(labelleft=True, labelbottom=not axes.xaxis.get_tick_params()["labeltop"])
    return grid.nrows / rows * (0.85 if rows == 1 else 1)


def _move_below(figure: Figure, legend: Legend) -> float:
    """Put a figure's legend under it, and return the inches that it needs there."""
    labels = [text.get_text() for text in legend.get_texts()]
    across = max(1, 50 // (max(map(len, labels)) + 7))
    legend.remove()
    title = legend.get_title().get_text() or None
    place = "outside lower center"
    moved = figure.legend(legend.legend_handles, labels, title=title, loc=place, ncols=across)
    return moved.get_window_extent().height / figure.dpi


def _clashes(figure: Figure) -> int:
    """How many texts overlap another, or leave the figure."""
    figure.draw_without_rendering()
    unused = set()  # Matplotlib keeps ticks that it does not draw.
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            drawn = [*axis.get_major_ticks(), *axis.get_minor_ticks()]
            for tick in (*axis.majorTicks, *axis.minorTicks):
                if not (axes.axison and tick in drawn and low <= (tick.get_loc() or 0) <= high):
                    unused |= {tick.label1, tick.label2}
    texts = [t for t in figure.findobj(Text) if t.get_visible() and t.get_text()]
    boxes = [Text.get_window_extent(t).padded(0.5, -1.5) for t in texts if t not in unused]
    outside = sum(box.x0 < 0 or box.x1 > figure.bbox.x1 for box in boxes)
    return outside + sum(a.overlaps(b) for a, b in combinations(boxes, 2))
