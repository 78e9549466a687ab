"""Greedy k-means++, in single precision and 64 points at a time. All distances are squared."""

from typing import Any

import numpy as np

from locative.kmeans.lanes import (
    VERSION,
    WIDTH,
    compiled,
    helper,
    load,
    prefetch,
    repeat,
    store,
    table,
    where_less,
)
from locative.kmeans.points import Points


@helper
def _from_point(points: Points, p: int, group: int) -> Any:
    """The distances from point `p` to a group of 64 points."""
    total = repeat(np.float32(0))
    for b in range(points.classes.shape[1]):
        total = total + load(points.to_points, points.classes[p, b], group * WIDTH)
        prefetch(points.to_points, points.classes[p, b], (group + 3) * WIDTH)
    for j in range(points.rows.shape[1]):
        # This way round, one instruction both loads and subtracts.
        gap = repeat(points.rows[p, j]) - load(points.columns[group], j, 0)
        total = total + gap * gap
    return total


@helper
def _draw(weights: np.ndarray, near: np.ndarray, totals: np.ndarray, uniform: float, n: int) -> int:
    """A point, with chance proportional to weight × distance: first its lane, then which of those.

    `totals` is the running total over the lanes.
    """
    left, p = uniform * totals[-1], 0
    for lane in range(min(WIDTH, n) - 1):
        p += left >= totals[lane]
    left -= totals[p - 1] if p else 0.0
    while p + WIDTH < n and left >= weights[0, p] * near[0, p]:
        left -= weights[0, p] * near[0, p]
        p += WIDTH
    return p


@compiled
def seed(points: Points, draws: np.ndarray, _: str = VERSION) -> tuple[np.ndarray, np.ndarray]:
    """Choose a seed for each row of uniform `draws`: the best of as many trials as it has columns.

    Returns each point's nearest seed, and the distance to it.
    """
    n, (k, n_trials) = len(points.rows), draws.shape
    weights, near = table(1, n, np.float32), table(1, n, np.float32)
    labels, tried = table(1, n, np.float32), table(n_trials, n, np.float32)  # a trial's `near`
    potentials, candidates = table(n_trials, WIDTH, np.float32), np.zeros(n_trials, np.int64)
    for p in range(n):
        weights[0, p], near[0, p] = points.weights[p], 1  # The first is drawn by weight alone.
        potentials[0, p % WIDTH] += points.weights[p]
    for lane in range(1, WIDTH):
        potentials[0, lane] += potentials[0, lane - 1]
    best = 0  # the trial that won, whose row of `potentials` has the running totals
    for c in range(k):
        trials = n_trials if c else 1
        for t in range(trials):
            candidates[t] = _draw(weights, near, potentials[best], draws[c, t], n)
        if c == 0:
            near.fill(np.inf)
        potentials.fill(0)
        for group in range(len(points.columns)):
            start = group * WIDTH
            old, weight = load(near, 0, start), load(weights, 0, start)
            for t in range(trials):
                new = _from_point(points, candidates[t], group)
                new = where_less(new, old, new, old)
                store(tried, t, start, new)
                store(potentials, t, 0, load(potentials, t, 0) + weight * new)
        for lane in range(1, WIDTH):
            for t in range(trials):
                potentials[t, lane] += potentials[t, lane - 1]
        best = int(np.argmin(potentials[:trials, -1]))
        for start in range(0, n, WIDTH):
            old, new = load(near, 0, start), load(tried, best, start)
            label = where_less(new, old, repeat(np.float32(c)), load(labels, 0, start))
            store(labels, 0, start, label)
            store(near, 0, start, new)
    return labels[0, :n].astype(np.int64), near[0, :n].astype(np.float64)
