"""Equation 5 over many fits, and the groups of near-synonyms that it finds."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from locative.errors import NotSupported
from locative.relations.labeller import similarity
from studies.relations import published
from studies.relations.search import Fit

OPPOSITES = [
    ("on the left of", "on the right of"),
    ("left of", "right of"),
    ("in front of", "behind"),
    ("above", "below"),
    ("on", "under"),
]


def mean_similarity(fits: Sequence[Fit], labels: Sequence[str]) -> pd.DataFrame:
    """Equation 5, averaged over fits, in an order that puts similar prepositions together."""
    if len(labels) < 2:
        raise NotSupported("similarity needs at least two prepositions")
    matrix = np.mean([similarity(fit.counts) for fit in fits], axis=0)
    order = hierarchy.leaves_list(_tree(matrix))
    return pd.DataFrame(matrix, index=labels, columns=labels).iloc[order, order]


def near_synonyms(matrix: pd.DataFrame, at_least: float = 0.6) -> pd.DataFrame:
    """Groups whose similarity, by average linkage, is `at_least` this; the tightest first."""
    group = hierarchy.fcluster(_tree(matrix.to_numpy()), 1 - at_least, criterion="distance")
    members = (sorted(matrix.index[group == g]) for g in np.unique(group))
    rows = [
        (", ".join(names), squareform(matrix.loc[names, names], checks=False).mean())
        for names in members
        if len(names) > 1
    ]
    groups = pd.DataFrame(rows, columns=["Group", "Mean similarity"])
    return groups.sort_values("Mean similarity", ascending=False, ignore_index=True)


def beside_opposites(matrices: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The similarity of “near” to “next to”, and of opposites, in each of some matrices."""
    table = pd.DataFrame({name: matrix.stack() for name, matrix in matrices.items()})
    table = table.rename(index=published.SYNONYMS)
    couples = [couple for couple in [("near", "next to"), *OPPOSITES] if couple in table.index]
    if not couples:
        raise NotSupported("it has none of the synonyms or opposites that we compare")
    return table.loc[couples].set_axis(pd.Index(map(", ".join, couples), name="Prepositions"))


def _tree(matrix: np.ndarray) -> np.ndarray:
    distances = squareform(1 - matrix, checks=False).clip(0)
    return hierarchy.linkage(distances, "average", optimal_ordering=True)
