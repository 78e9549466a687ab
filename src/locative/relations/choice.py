"""Section 4.5: choose k and t so that the model gives as many prepositions as people do."""

import numpy as np
import pandas as pd


def elbow(curve: pd.Series) -> int:
    """The index at which a curve lies farthest from the straight line between its ends."""
    x, y = curve.index.to_numpy(), curve.to_numpy()
    return int(x[np.argmax(np.abs(y - np.interp(x, x[[0, -1]], y[[0, -1]])))])


def choose(grid: pd.DataFrame, set_size: float) -> pd.Series:
    """The chosen row of a `grid` that has the mean predicted `set_size` at each `k` and `t`.

    The paper finds k by eye, where the set size levels off. We take the elbow of its mean over
    the thresholds. At that k, t is the threshold whose set size is nearest to people's.
    """
    at_elbow = grid[grid["k"] == elbow(grid.groupby("k")["set_size"].mean())]
    return at_elbow.iloc[np.argmin(np.abs(at_elbow["set_size"] - set_size))]
