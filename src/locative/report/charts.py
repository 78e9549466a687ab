"""A chart of a table of scores."""

from typing import Any

import pandas as pd

from locative.errors import DataUnavailable, InputError
from locative.report.formatting import flatten


def chart(table: pd.DataFrame, column: str = "Accuracy") -> Any:
    """A matplotlib figure of one column: a dot for every row, with its interval if it has one."""
    try:
        from locative.report.style import BLUE, styled, subplots
    except ImportError as error:
        raise DataUnavailable('Charts need an extra. Run: pip install ".[charts]"') from error
    if column not in table:
        raise InputError(
            f"The table has no column {column!r}. It has {', '.join(map(str, table))}."
        )
    numbers, places = flatten(table[[column]]), range(len(table))
    names = [
        ", ".join(filter(None, map(str, n))) if isinstance(n, tuple) else str(n)
        for n in table.index
    ]
    with styled():
        figure, axes = subplots(height=0.8 + 0.27 * len(table))
        if f"{column} low" in numbers:
            axes.hlines(places, numbers[f"{column} low"], numbers[f"{column} high"], color=BLUE)
        axes.plot(numbers[column], places, "o", color=BLUE)
        axes.set_yticks(places, names)
        axes.set(xlabel=column, ylim=(len(table) - 0.5, -0.5))
    figure.numbers = table[[column]]  # which `export` writes as the figure's CSV
    return figure
