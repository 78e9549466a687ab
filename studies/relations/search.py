"""Choosing k and t, as section 4.5 of the paper does."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from locative.metrics import evaluate, top_k
from locative.relations.equations import READINGS, likelihoods, select
from locative.relations.labeller import ClusterLabeller


@dataclass(frozen=True)
class Fit:
    """What one clustering leaves behind. It serves every threshold and both readings."""

    counts: np.ndarray
    #: The cluster of each row that was fitted, and of each that is to be scored.
    fitted: np.ndarray
    held_out: np.ndarray
    inertia: float

    def scores(self, reading: str) -> np.ndarray:
        """Equation 2 for the held-out rows."""
        return likelihoods(self.counts, reading)[self.held_out]

    def predict(self, reading: str, t: float) -> np.ndarray:
        """Equation 4 for the held-out rows."""
        return select(likelihoods(self.counts, reading), t)[self.held_out]


def fit_once(
    X: np.ndarray, Y: np.ndarray, X_held_out: np.ndarray, k: int, n_init: int, seed: int
) -> Fit:
    """Fit the paper's model, and place the held-out rows in its clusters."""
    model = ClusterLabeller(k, n_init=n_init, random_state=seed).fit(X, Y)
    fitted, held_out = model.clusterer_.labels_, model.apply(X_held_out)
    return Fit(
        model.counts_, fitted.astype(np.int32), held_out.astype(np.int32), model.clusterer_.inertia_
    )


def score_thresholds(fit: Fit, Y: np.ndarray, ts: Iterable[float]) -> pd.DataFrame:
    """Equations 6 to 10 on the held-out rows, for each threshold under each reading."""
    return pd.DataFrame(
        {"likelihood": reading, "t": t} | evaluate(Y, fit.predict(reading, t))
        for t in ts
        for reading in READINGS
    )


def elbow(curve: pd.Series) -> int:
    """The index at which a curve lies farthest from the straight line between its ends."""
    x, y = curve.index.to_numpy(), curve.to_numpy()
    return int(x[np.argmax(np.abs(y - np.interp(x, x[[0, -1]], y[[0, -1]])))])


def choose(grid: pd.DataFrame, set_size: float) -> pd.DataFrame:
    """The chosen row of one feature set's grid under each reading.

    k is the elbow of the predicted set size, averaged over thresholds and readings. At that k,
    t is the threshold whose set size is nearest to `set_size`.
    """
    at_elbow = grid[grid["k"] == elbow(grid.groupby("k")["set_size"].mean())]
    miss = (at_elbow["set_size"] - set_size).abs()
    return at_elbow.loc[miss.groupby(at_elbow["likelihood"], sort=False).idxmin()]


def at_set_size(scores: np.ndarray, set_size: float) -> np.ndarray:
    """Predict the highest scores overall, so that the mean set size is exactly `set_size`.

    This is equation 4 with a continuous t, and needs no labels. Every row's best label is taken
    before any row's second, and earlier rows win the remaining ties.
    """
    chosen = np.zeros(scores.size, dtype=int)
    order = np.lexsort((-scores.ravel(), -top_k(scores, 1).ravel()))
    chosen[order[: round(set_size * len(scores))]] = 1
    return chosen.reshape(scores.shape)
