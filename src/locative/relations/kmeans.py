"""Exact k-means with many restarts: the estimator, and the compact form of the rows it works on."""

from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Any, Self

import joblib
import numba
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils import check_array, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from locative.relations.lanes import table
from locative.relations.lloyd import Points, lloyd, seed

MAX_CLASSES = 256  # A block of columns with at most this many distinct rows becomes a look-up,
MIN_WIDTH = 16  # if it is at least this wide.
MAX_BLOCKS = 2  # There is one for the subject and one for the object.


class FastKMeans(ClusterMixin, BaseEstimator):
    """Greedy k-means++, then Lloyd's algorithm to convergence; the lowest inertia wins.

    This is the algorithm of scikit-learn's `KMeans(tol=0)`, compiled for tables in which many
    columns depend only on a class. A seed gives the same result on any number of threads.

    Parameters
    ----------
    n_clusters
        How many clusters. With fewer distinct rows, each of them is one.
    n_init
        How many restarts. More restarts with one seed repeat the earlier ones, and add to them.
    max_iter
        The limit on a restart's iterations. One that is cut short keeps the last means' labels.
    init
        Starting centres for a single run, in place of k-means++.
    n_jobs
        How many threads share the restarts; by default, or with −1, one a core.
    random_state
        The seed.

    Attributes
    ----------
    cluster_centers_
        As in `KMeans`, and so are `labels_`, `inertia_` and `n_iter_`.
    """

    def __init__(
        self,
        n_clusters: int = 150,
        *,
        n_init: int = 10,
        max_iter: int = 300,
        init: ArrayLike | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.init = init
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Cluster the rows of `X`."""
        for name in ("n_clusters", "n_init", "max_iter"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        rows = validate_data(self, X, dtype=np.float64)
        points, distinct, inverse, scale = compact(rows)
        k = int(min(self.n_clusters, len(distinct)) if self.init is None else self.n_clusters)
        entropy = check_random_state(self.random_state).randint(2**31)

        def restart(number: int) -> tuple[float, np.ndarray, int]:
            if self.init is None:
                draws = np.random.default_rng([entropy, number]).random((k, 2 + int(np.log(k))))
                labels, distances = seed(points, draws)
            else:
                labels, distances = self._assign_to_init(rows[distinct], scale)
            return lloyd(points, labels, distances, k, int(self.max_iter))

        restarts = range(self.n_init if self.init is None else 1)
        # Inside a joblib worker, numba's setting is that worker's share of the cores.
        cores = min(joblib.cpu_count(), numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
        pool = ThreadPoolExecutor(cores if self.n_jobs in (None, -1) else self.n_jobs)
        try:
            inertia, labels, self.n_iter_ = min(pool.map(restart, restarts), key=lambda r: r[0])
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C need not wait for the rest

        self.inertia_ = inertia / scale**2
        self.labels_ = np.unique(labels, return_inverse=True)[1][inverse]
        members = csr_array((np.ones(len(rows)), (self.labels_, np.arange(len(rows)))))
        self.cluster_centers_ = members @ rows / np.bincount(self.labels_)[:, None]
        return self

    def _assign_to_init(self, rows: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
        centres = check_array(self.init)
        if centres.shape != (self.n_clusters, rows.shape[1]):
            raise ValueError("init needs a row for each cluster and a column for each feature.")
        labels = nearest(rows, centres)
        distances = (((rows - centres[labels]) * scale) ** 2).sum(axis=1)
        return labels.astype(np.float32), distances.astype(np.float32)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Each row's nearest centre."""
        check_is_fitted(self)
        return nearest(validate_data(self, X, reset=False, dtype=np.float64), self.cluster_centers_)


def nearest(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each row's nearest centre, measured from among the centres lest an offset cost precision."""
    origin = np.median(centres, axis=0)
    return pairwise_distances_argmin(rows - origin, centres - origin)


def compact(X: np.ndarray) -> tuple[Points, np.ndarray, np.ndarray, float]:
    """Collapse equal rows into weights, and blocks of class-dependent columns into codes.

    Returns the points, the row of `X` for each, the point for each row, and the power of two by
    which they were scaled to keep single precision in range.
    """
    X = np.array(X.T, order="C")
    low, high = X.min(axis=1), X.max(axis=1)
    if (low == high).any():
        X = X[low < high]
    scale = 2.0 ** -int(np.frexp((high - low).max())[1])
    X -= X.mean(axis=1, keepdims=True)
    X *= scale

    blocks = _class_blocks(X)
    in_block = np.zeros(len(X), dtype=bool)
    for columns, _ in blocks:
        in_block[columns] = True
    inverse = np.zeros(X.shape[1], dtype=int)
    for column in (*(codes for _, codes in blocks), *X[~in_block]):
        inverse = _refine(inverse, column)
    distinct = np.unique(inverse, return_index=True)[1]

    n, starts = len(distinct), np.cumsum([0, *(codes.max() + 1 for _, codes in blocks)])
    dense = X[~in_block][:, distinct]
    points = Points(
        weights=np.bincount(inverse).astype(float),
        dense=np.array(dense.T, order="C"),
        classes=np.zeros((n, len(blocks)), dtype=np.int64),
        between=table(starts[-1], starts[-1], np.float64),
        sizes=(dense**2).sum(axis=0),
        columns=table(len(dense), n, np.float32),
        to_points=table(starts[-1], n, np.float32),
    )
    points.columns[:, :n] = dense
    for b, (columns, codes) in enumerate(blocks):
        vectors = X[columns][:, np.unique(codes, return_index=True)[1]].T.copy()
        block, distances = slice(starts[b], starts[b + 1]), cdist(vectors, vectors, "sqeuclidean")
        points.classes[:, b] = starts[b] + codes[distinct]
        points.between[block, block] = distances
        points.to_points[block, :n] = distances.astype(np.float32).take(codes[distinct], axis=1)
    return points, distinct, inverse, scale


def _class_blocks(columns: np.ndarray) -> list[tuple[slice, np.ndarray]]:
    """The widest runs of columns that take few distinct values together, and each row's code."""
    runs, start = [], 0
    while start + MIN_WIDTH <= len(columns):
        codes, stop = np.zeros(columns.shape[1], dtype=int), start
        while stop < len(columns):
            refined = _refine(codes, columns[stop])
            n_before, n_after = codes.max() + 1, refined.max() + 1
            # A wide run ends where the codes begin to multiply: there the next class starts.
            if n_after > MAX_CLASSES or (stop - start >= MIN_WIDTH and n_after > 2 * n_before):
                break
            codes, stop = refined, stop + 1
        if stop - start >= MIN_WIDTH:
            runs.append((slice(start, stop), codes))
        start = max(stop, start + 1)
    return sorted(runs, key=lambda run: run[0].start - run[0].stop)[:MAX_BLOCKS]


def _refine(codes: np.ndarray, column: np.ndarray) -> np.ndarray:
    """Split groups of rows, coded 0, 1, …, so that each has one value of `column`."""
    example = np.empty(codes.max() + 1, dtype=column.dtype)
    example[codes] = column
    if (example[codes] == column).all():
        return codes
    return pd.factorize(pd.factorize(column)[0] * len(example) + codes)[0]
