"""The compact form of the rows that k-means works on. All distances are squared."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from locative.jit import cached_njit
from locative.kmeans.lanes import WIDTH, compiled, table

MAX_CLASSES = 256  # A block of columns with at most this many distinct rows becomes a look-up,
MIN_WIDTH = 16  # if it is at least this wide.
MAX_BLOCKS = 2  # There is one for the subject and one for the object.


class Points(NamedTuple):
    """Distinct rows, each split into ordinary (dense) columns and a class for each block."""

    weights: np.ndarray  # (point,): how many rows it stands for
    dense: np.ndarray  # (point, column)
    classes: np.ndarray  # (point, block): indices into `between`
    between: np.ndarray  # (class, class): their distance, or 0 across blocks
    sizes: np.ndarray  # (point,): the squared length of `dense`, which bounds its rounding
    rows: np.ndarray  # (point, column): `dense` in single precision,
    columns: np.ndarray  # (group, column, lane): and again, 64 points at a time
    to_points: np.ndarray  # (class, point): `between`, in single precision, for each point's class


def compact(X: np.ndarray) -> tuple[Points, np.ndarray, np.ndarray, float]:
    """Collapse equal rows into weights, and blocks of class-dependent columns into codes.

    Returns the points, the row of `X` for each, the point for each row, and the power of two by
    which they were scaled to keep single precision in range.
    """
    low, high, mean = _ranges(X := np.ascontiguousarray(X))
    if not (varies := low < high).all():
        X, mean = np.ascontiguousarray(X[:, varies]), mean[varies]
    scale = 2.0 ** -int(np.frexp((high - low).max())[1])

    blocks = _class_blocks(X)
    is_dense = np.ones(len(mean), dtype=bool)
    for columns, _ in blocks:
        is_dense[columns] = False
    # Points are put in order along one fixed direction, so that the order of the rows is lost.
    # That alone tells nearly all rows apart.
    direction = scale * np.sin(np.arange(len(mean)) + 1)
    inverse = np.unique(_along(X, mean, direction), return_inverse=True)[1]
    while (column := _agreeing(X, inverse, 0)) < len(mean):
        inverse = _refine(inverse, X[:, column])
    distinct = _firsts(inverse)
    dense = (X[:, is_dense] if blocks else X).take(distinct, axis=0)
    dense -= mean[is_dense]
    dense *= scale

    n, starts = len(distinct), np.cumsum([0, *(codes.max() + 1 for _, codes in blocks)])
    n_groups, d = -(-n // WIDTH), dense.shape[1]
    points = Points(
        weights=np.bincount(inverse).astype(float),
        dense=dense,
        classes=np.zeros((n, len(blocks)), dtype=np.int32),
        between=table(starts[-1], starts[-1], np.float64),
        sizes=np.einsum("ij,ij->i", dense, dense),
        rows=dense.astype(np.float32),
        columns=table(n_groups * d, WIDTH, np.float32).reshape(n_groups, d, WIDTH),
        to_points=table(starts[-1], n, np.float32),
    )
    _by_group(points.rows, points.columns)
    for b, (columns, codes) in enumerate(blocks):
        vectors = (X[_firsts(codes), columns] - mean[columns]) * scale
        block, distances = slice(starts[b], starts[b + 1]), cdist(vectors, vectors, "sqeuclidean")
        points.classes[:, b] = starts[b] + codes[distinct]
        points.between[block, block] = distances
        filled = np.resize(codes[distinct], n_groups * WIDTH)
        distances.astype(np.float32).take(filled, axis=1, out=points.to_points[block], mode="clip")
    return points, distinct, inverse, scale


def _class_blocks(X: np.ndarray) -> list[tuple[slice, np.ndarray]]:
    """The widest runs of columns that take few distinct values together, and each row's code."""
    runs, start = [], 0
    while start + MIN_WIDTH <= X.shape[1]:
        codes, stop = np.zeros(len(X), dtype=np.int64), start
        while (stop := _agreeing(X, codes, stop)) < X.shape[1]:
            refined = _refine(codes, X[:, stop])
            n_before, n_after = codes.max() + 1, refined.max() + 1
            # A wide run ends where the codes begin to multiply: there the next class starts.
            if n_after > MAX_CLASSES or (stop - start >= MIN_WIDTH and n_after > 2 * n_before):
                break
            codes = refined
        if stop - start >= MIN_WIDTH:
            runs.append((slice(start, stop), codes))
        start = max(stop, start + 1)
    return sorted(runs, key=lambda run: run[0].start - run[0].stop)[:MAX_BLOCKS]


def _refine(codes: np.ndarray, column: np.ndarray) -> np.ndarray:
    """Split groups of rows, coded 0, 1, …, so that each has one value of `column`."""
    return pd.factorize(pd.factorize(column)[0] * (codes.max() + 1) + codes)[0]


@compiled
def _ranges(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's lowest value, highest value and mean, in one pass."""
    low, high, total = X[0].copy(), X[0].copy(), np.zeros(X.shape[1])
    for i in range(len(X)):
        for j in range(X.shape[1]):
            low[j], high[j] = min(low[j], X[i, j]), max(high[j], X[i, j])
            total[j] += X[i, j]
    return low, high, total / len(X)


@cached_njit(nogil=True, fastmath={"reassoc"})
def _along(X: np.ndarray, origin: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """How far each row lies in a direction. Unlike BLAS, this rounds equal rows alike."""
    lengths = np.zeros(len(X))
    for i in range(len(X)):
        length = 0.0
        for j in range(X.shape[1]):
            length += (X[i, j] - origin[j]) * direction[j]
        lengths[i] = length
    return lengths


@compiled
def _by_group(rows: np.ndarray, columns: np.ndarray) -> None:
    """Copy `rows` into `Points.columns`. The last group is filled with repeats."""
    for p in range(len(columns) * WIDTH):
        row = p % len(rows)
        for j in range(rows.shape[1]):
            columns[p // WIDTH, j, p % WIDTH] = rows[row, j]


@compiled
def _firsts(codes: np.ndarray) -> np.ndarray:
    """The first row of each group of rows, coded 0, 1, …"""
    firsts = np.zeros(codes.max() + 1, np.int64)
    for i in range(len(codes) - 1, -1, -1):
        firsts[codes[i]] = i
    return firsts


@compiled
def _agreeing(X: np.ndarray, codes: np.ndarray, start: int) -> int:
    """The first column from `start` in which the rows of some group differ, or else the width."""
    firsts, stop = _firsts(codes), X.shape[1]
    for i in range(len(X)):
        first = firsts[codes[i]]
        for j in range(start, stop if first != i else start):
            if X[i, j] != X[first, j]:
                stop = j
                break
    return stop
