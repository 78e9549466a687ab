"""The compact form of the rows that k-means works on. All distances are squared."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from locative.kmeans.lanes import WIDTH, table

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
    dense = X[~in_block] if blocks else X
    inverse = pd.factorize(dense.sum(axis=0))[0]  # This alone tells most rows apart.
    for column in (*(codes for _, codes in blocks), *dense):
        inverse = _refine(inverse, column)
    distinct = np.unique(inverse, return_index=True)[1]
    # Points are put in order along one fixed direction, so that the order of the rows is lost.
    order = np.argsort(np.einsum("i,ij->j", np.sin(np.arange(len(X)) + 1), X)[distinct])
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    distinct, inverse = distinct[order], places[inverse]

    n, starts = len(distinct), np.cumsum([0, *(codes.max() + 1 for _, codes in blocks)])
    n_groups, d, dense = -(-n // WIDTH), len(dense), dense.T[distinct]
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
    # The last group is filled with repeats.
    points.columns[:] = np.resize(points.rows, (n_groups, WIDTH, d)).transpose(0, 2, 1)
    for b, (columns, codes) in enumerate(blocks):
        vectors = X[columns].T[np.unique(codes, return_index=True)[1]]
        block, distances = slice(starts[b], starts[b + 1]), cdist(vectors, vectors, "sqeuclidean")
        points.classes[:, b] = starts[b] + codes[distinct]
        points.between[block, block] = distances
        filled = np.resize(codes[distinct], n_groups * WIDTH)
        distances.astype(np.float32).take(filled, axis=1, out=points.to_points[block], mode="clip")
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
