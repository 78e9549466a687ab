"""The compiled loops of one k-means restart.

All distances are squared. Single precision, on tiles of points, does the bulk of the work: it
picks the seeds, and proves that most points stay where they are. A point changes cluster only on
the word of double precision.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

TILE = 256
compiled = njit(cache=True, nogil=True, error_model="numpy")
inlined = njit(inline="always")


class Points(NamedTuple):
    """Distinct rows, each split into ordinary (dense) columns and a class for each block."""

    weights: np.ndarray  # (point,): how many rows it stands for
    dense: np.ndarray  # (point, column)
    classes: np.ndarray  # (point, block): indices into `between`
    between: np.ndarray  # (class, class): their distance, or 0 across blocks
    dense_tiles: np.ndarray  # (tile, column, TILE): `dense` in single precision
    class_tiles: np.ndarray  # (tile, class, TILE): the distance from each class to each point's


@inlined
def _add_dense(out: np.ndarray, tiles: np.ndarray, tile: int, centre: np.ndarray) -> None:
    """Add the distance in the dense columns from one centre to a tile of points."""
    for j in range(0, tiles.shape[1], 4):
        c0, c1 = np.float32(centre[j]), np.float32(centre[j + 1])
        c2, c3 = np.float32(centre[j + 2]), np.float32(centre[j + 3])
        for i in range(TILE):
            d0, d1 = tiles[tile, j, i] - c0, tiles[tile, j + 1, i] - c1
            d2, d3 = tiles[tile, j + 2, i] - c2, tiles[tile, j + 3, i] - c3
            out[i] += (d0 * d0 + d1 * d1) + (d2 * d2 + d3 * d3)


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _lower(out: np.ndarray, limit: np.ndarray, weights: np.ndarray) -> float:
    """Cap a tile of distances at `limit`, and return their weighted sum."""
    total = 0.0
    for i in range(TILE):
        out[i] = out[i] if out[i] < limit[i] else limit[i]
        total += np.float64(out[i] * weights[i])
    return total


@compiled
def _draw(weights: np.ndarray, near: np.ndarray, totals: np.ndarray, uniform: float) -> int:
    """A point, with chance proportional to weight times distance: first its tile, then itself."""
    left, tile, i = uniform * totals.sum(), 0, 0
    while tile < len(totals) - 1 and left >= totals[tile]:
        left -= totals[tile]
        tile += 1
    while i < TILE - 1 and left >= weights[tile, i] * near[tile, i]:
        left -= weights[tile, i] * near[tile, i]
        i += 1
    return tile * TILE + i


@compiled
def seed(points: Points, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Greedy k-means++, from a row of uniform `draws` for each centre.

    Returns each point's nearest seed, and the distance to it.
    """
    dense, classes, dense_tiles, class_tiles = points[1], points[2], points[4], points[5]
    n, n_tiles, (k, n_trials) = len(dense), len(dense_tiles), draws.shape
    weights = np.zeros((n_tiles, TILE), np.float32)
    weights.ravel()[:n] = points.weights
    near = np.full((n_tiles, TILE), dense.shape[1] + 4 * points.between.sum() + 1, np.float32)
    totals = (weights * near).sum(axis=1).astype(np.float64)
    labels = np.zeros((n_tiles, TILE), np.int32)
    trial_near = np.empty((n_trials, n_tiles, TILE), np.float32)
    trial_totals = np.empty((n_trials, n_tiles))
    candidates = np.empty(n_trials, np.int64)
    for c in range(k):
        trials = n_trials if c else 1  # The first centre is drawn by weight alone.
        for t in range(trials):
            candidates[t] = min(_draw(weights, near, totals, draws[c, t]), n - 1)
        for tile in range(n_tiles):
            for t in range(trials):
                out = trial_near[t, tile]
                out[:] = 0
                for v in classes[candidates[t]]:
                    for i in range(TILE):
                        out[i] += class_tiles[tile, v, i]
                _add_dense(out, dense_tiles, tile, dense[candidates[t]])
                trial_totals[t, tile] = _lower(out, near[tile], weights[tile])
        best = trial_totals[:trials].sum(axis=1).argmin()
        totals[:] = trial_totals[best]
        for tile in range(n_tiles):
            for i in range(TILE):
                labels[tile, i] = (
                    c if trial_near[best, tile, i] < near[tile, i] else labels[tile, i]
                )
                near[tile, i] = trial_near[best, tile, i]
    return labels.ravel()[:n], near.ravel()[:n]


@inlined
def _move(points: Points, sums: np.ndarray, p: int, cluster: int, sign: float) -> None:
    """Add a point to a cluster's sums: of dense columns, of each class, and of all its rows."""
    weight, d = sign * points.weights[p], points.dense.shape[1]
    for j in range(d):
        sums[cluster, j] += weight * points.dense[p, j]
    for b in range(points.classes.shape[1]):
        sums[cluster, d + points.classes[p, b]] += weight
    sums[cluster, -1] += weight


@compiled
def lloyd(
    points: Points, start: np.ndarray, distances: np.ndarray, k: int, max_iter: int
) -> tuple[float, np.ndarray, int]:
    """Lloyd's algorithm from a first assignment. Returns inertia, labels and iterations.

    In a block, a centre is a mixture of classes with shares s. Its distance to class v is
    `s @ between[v] - spread`, where `spread = s @ between @ s / 2`.
    """
    weights, dense, classes, between, dense_tiles, class_tiles = points
    (n, d), n_classes, n_tiles = dense.shape, len(between), len(dense_tiles)
    labels = np.zeros(n_tiles * TILE, np.int32)
    near = np.zeros(n_tiles * TILE, np.float32)  # to a point's own centre
    floor = np.full(n_tiles * TILE, np.inf, np.float32)  # no other centre is nearer than this
    labels[:n], near[:n] = start, distances
    sums = np.zeros((k, d + n_classes + 1))
    for p in range(n):
        _move(points, sums, p, labels[p], 1.0)
    moved = np.ones(k, np.bool_)
    centres, spread = np.zeros((k, d)), np.full(k, -np.inf)
    by_column, to_class = np.zeros((d, k)), np.zeros((n_classes, k))
    held, n_held = np.empty((k, n_classes), np.uint32), np.zeros(k, np.int64)
    shares = np.empty((k, n_classes), np.float32)
    mixed, exact, out = np.empty(n_classes), np.empty(k), np.empty(TILE, np.float32)
    rounding = np.float32((d + n_classes + 8) * 2.0**-23)
    sizes = (dense * dense).sum(axis=1).astype(np.float32)

    iteration = 0
    while moved.any() and iteration < max_iter:
        iteration += 1
        # An empty cluster takes the point that is farthest from its centre, as in scikit-learn.
        for c in np.flatnonzero(sums[:, -1] == 0):
            gaps = np.where(sums[labels[:n], -1] > weights, near[:n], -1)
            if gaps.max() >= 0:
                p = gaps.argmax()
                _move(points, sums, p, labels[p], -1.0)
                _move(points, sums, p, c, 1.0)
                moved[labels[p]] = moved[c] = True
                labels[p], floor[p] = c, 0

        # Equation 1, for the clusters that gained or lost a point.
        active = np.flatnonzero(moved & (sums[:, -1] > 0))
        for c in active:
            for j in range(d):
                centres[c, j] = by_column[j, c] = sums[c, j] / sums[c, -1]
            mixed[:], n_held[c], spread[c] = 0, 0, 0
            for v in range(n_classes):
                if sums[c, d + v] > 0:
                    share = sums[c, d + v] / sums[c, -1]
                    held[c, n_held[c]], shares[c, n_held[c]] = v, share
                    n_held[c] += 1
                    for u in range(n_classes):
                        mixed[u] += share * between[v, u]
            for v in held[c, : n_held[c]]:
                spread[c] += sums[c, d + v] / sums[c, -1] * mixed[v] / 2
            for v in range(n_classes):
                to_class[v, c] = mixed[v]

        # Only a centre that moved can change a point's distances.
        for tile in range(n_tiles):
            span = slice(tile * TILE, (tile + 1) * TILE)
            own, own_near, others = labels[span], near[span], floor[span]
            for c in active:
                out[:] = -spread[c]
                for h in range(n_held[c]):
                    v, part = held[c, h], shares[c, h]
                    for i in range(TILE):
                        out[i] += part * class_tiles[tile, v, i]
                _add_dense(out, dense_tiles, tile, centres[c])
                for i in range(TILE):
                    mine = own[i] == np.int32(c)
                    own_near[i] = out[i] if mine else own_near[i]
                    others[i] = others[i] if mine or others[i] < out[i] else out[i]

        # Look again, exactly, at each point whose own centre is not clearly the nearest.
        moved[:] = False
        margin = np.float32(2 * spread.max())
        for p in range(n):
            if near[p] + rounding * (near[p] + sizes[p] + margin) < floor[p]:
                continue
            for c in range(k):
                exact[c] = -spread[c]
            for v in classes[p]:
                for c in range(k):
                    exact[c] += to_class[v, c]
            for j in range(0, d, 2):
                x0, x1 = dense[p, j], dense[p, j + 1]
                for c in range(k):
                    exact[c] += (x0 - by_column[j, c]) ** 2 + (x1 - by_column[j + 1, c]) ** 2
            best, first, second = labels[p], exact[labels[p]], np.inf
            exact[best] = np.inf
            for c in range(k):
                if exact[c] < second:
                    if exact[c] < first:
                        best, first, second = c, exact[c], first
                    else:
                        second = exact[c]
            near[p], floor[p] = first, second
            if best != labels[p] and iteration < max_iter:
                _move(points, sums, p, labels[p], -1.0)
                _move(points, sums, p, best, 1.0)
                moved[labels[p]] = moved[best] = True
                labels[p] = best

    inertia = 0.0
    for p in range(n):
        distance = -spread[labels[p]]
        for v in classes[p]:
            distance += to_class[v, labels[p]]
        for j in range(d):
            distance += (dense[p, j] - centres[labels[p], j]) ** 2
        inertia += weights[p] * max(distance, 0.0)
    return inertia, labels[:n], iteration
