"""Equations 2 and 4: from the labels in each cluster to a set of prepositions."""

import numpy as np

from locative.metrics import ratio

READINGS = ("within_cluster", "balanced")
#: The values of t that are tried: 0, 0.1, …, 1.
THRESHOLDS = tuple(step / 10 for step in range(11))


def count_labels(clusters: np.ndarray, Y: np.ndarray, n_clusters: int) -> np.ndarray:
    """The count of each label (column) in each cluster (row)."""
    return np.column_stack([np.bincount(clusters, column, n_clusters) for column in Y.T])


def likelihoods(counts: np.ndarray, reading: str) -> np.ndarray:
    """Equation 2, from the count of each preposition (column) in each cluster (row)."""
    if reading not in READINGS:
        raise ValueError(f"likelihood must be one of {READINGS}, not {reading!r}.")
    weights = ratio(counts, counts.sum(axis=0)) if reading == "balanced" else counts
    return ratio(weights, weights.max(axis=1, keepdims=True))


def select(scores: np.ndarray, threshold: float) -> np.ndarray:
    """Equation 4. A score of 0 is never chosen, and rounding never costs one that ties."""
    return ((scores >= threshold - 1e-12) & (scores > 0)).astype(int)
