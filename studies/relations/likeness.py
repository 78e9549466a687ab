"""Statistics of equation 5, for `locative.verdicts.bootstrap`.

`clusters` gives, for each seed, the cluster of each row of the label matrix `Y`. A statistic is
given how often each row was drawn, and returns a figure for each seed.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.spatial.distance import squareform
from scipy.stats import rankdata

from locative.metrics import ratio
from locative.relations.labeller import similarity

Statistic = Callable[[np.ndarray], np.ndarray]
#: The columns of two prepositions.
Couple = tuple[int, int]


def _counts(Y: np.ndarray, clusters: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """From the rows' weights, each seed's count of each preposition in each cluster."""
    rows, labels = np.nonzero(Y)
    shape = len(clusters), clusters.max() + 1, Y.shape[1]
    cells = clusters[:, rows] * Y.shape[1] + labels

    def count(w: np.ndarray) -> np.ndarray:
        drawn = w[rows]
        return np.reshape([np.bincount(c, drawn, shape[1] * shape[2]) for c in cells], shape)

    return count


def _similarities(counts: np.ndarray) -> np.ndarray:
    return np.array([squareform(similarity(count), checks=False) for count in counts])


def lead_over_most(Y: np.ndarray, clusters: np.ndarray, named: Sequence[int]) -> Statistic:
    """The least similarity among the `named` columns, minus the other couples' 90th percentile."""
    count, chosen = _counts(Y, clusters), np.isin(np.arange(Y.shape[1]), named)
    among = squareform(np.outer(chosen, chosen), checks=False)

    def lead(w: np.ndarray) -> np.ndarray:
        couples = _similarities(count(w))
        return couples[:, among].min(axis=1) - np.quantile(couples[:, ~among], 0.9, axis=1)

    return lead


def lead_over_control(
    Y: np.ndarray, clusters: np.ndarray, couple: Couple, control: Couple
) -> Statistic:
    """The similarity of one couple of prepositions, minus that of a `control` couple.

    Common prepositions overlap more than rare ones merely by filling more clusters. So each seed
    draws as many labels of each of the four as the rarest has.
    """
    columns = [*couple, *control]
    n = Y[:, columns].sum(axis=0).min()
    draws = []
    for cluster in clusters:
        rng = np.random.default_rng(np.bincount(cluster))  # Each clustering has its own draw.
        drawn = {c: rng.choice(np.flatnonzero(Y[:, c]), n, replace=False) for c in sorted(columns)}
        draws.append([drawn[column] for column in columns])
    rows = np.array(draws)
    shape = len(clusters), clusters.max() + 1, 4
    seeds, words, _ = np.indices(rows.shape)
    cells = np.ravel_multi_index((seeds, clusters[seeds, rows], words), shape).ravel()

    def lead(w: np.ndarray) -> np.ndarray:
        counts = np.bincount(cells, w[rows].ravel(), np.prod(shape)).reshape(shape)
        shares = ratio(counts, counts.sum(axis=1, keepdims=True))
        overlaps = np.minimum(shares[..., ::2], shares[..., 1::2]).sum(axis=1)
        return overlaps[:, 0] - overlaps[:, 1]

    return lead


def seed_agreement(Y: np.ndarray, clusters: np.ndarray) -> Statistic:
    """The rank correlation of the first two seeds' similarities, of the next two's, and so on."""
    count = _counts(Y, clusters[: len(clusters) // 2 * 2])

    def correlations(w: np.ndarray) -> np.ndarray:
        ranks = rankdata(_similarities(count(w)), axis=1)
        ranks -= ranks.mean(axis=1, keepdims=True)
        units = ratio(ranks, np.linalg.norm(ranks, axis=1, keepdims=True))
        return (units[::2] * units[1::2]).sum(axis=1)

    return correlations
