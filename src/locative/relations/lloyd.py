"""The compiled loops of one k-means restart.

All distances are squared. Single precision, 64 points at a time, does the bulk of the work: it
picks the seeds, and proves that most points stay where they are. A point changes cluster only on
the word of double precision.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from locative.jit import cached_njit
from locative.relations.lanes import (
    VERSION,
    WIDTH,
    load,
    lowest,
    repeat,
    store,
    table,
    where_equal,
    where_less,
)

compiled = cached_njit(nogil=True, error_model="numpy")
# Helpers allocate nothing, so they can skip the reference counting that threads would fight over.
helper = njit(error_model="numpy", forceinline=True, _nrt=False)  # type: ignore[call-overload]


class Points(NamedTuple):
    """Distinct rows, each split into ordinary (dense) columns and a class for each block."""

    weights: np.ndarray  # (point,): how many rows it stands for
    dense: np.ndarray  # (point, column)
    classes: np.ndarray  # (point, block): indices into `between`
    between: np.ndarray  # (class, class): their distance, or 0 across blocks
    sizes: np.ndarray  # (point,): the squared length of `dense`, which bounds its rounding
    columns: np.ndarray  # (column, point): `dense` in single precision
    to_points: np.ndarray  # (class, point): `between`, in single precision, for each point's class


class Centres(NamedTuple):
    """In a block, a centre is a mixture of classes with shares s.

    Its distance to class v is `s @ between[v] - spread`, where `spread = s @ between @ s / 2`.
    """

    sums: np.ndarray  # (centre, …): of each dense column, of each class's rows, and of all rows
    columns: np.ndarray  # (column, centre)
    to_centres: np.ndarray  # (class, centre): `s @ between`
    less: np.ndarray  # (1, centre): minus the spread; infinite where there is no centre
    dense: np.ndarray  # (centre, column), in single precision
    n_held: np.ndarray  # (centre,): how many classes have a share,
    held: np.ndarray  # (centre, …): which,
    shares: np.ndarray  # (centre, …): and how much, in single precision


@helper
def _add_dense(total: Any, columns: np.ndarray, start: int, rows: np.ndarray, row: int) -> Any:
    for j in range(len(columns)):
        gap = load(columns, j, start) - repeat(rows[row, j])
        total = total + gap * gap
    return total


@helper
def _from_point(points: Points, rows: np.ndarray, p: int, start: int) -> Any:
    """The distances from point `p` to 64 points."""
    total = repeat(np.float32(0))
    for b in range(points.classes.shape[1]):
        total = total + load(points.to_points, points.classes[p, b], start)
    return _add_dense(total, points.columns, start, rows, p)


@helper
def _draw(masses: np.ndarray, totals: np.ndarray, uniform: float, n: int) -> int:
    """A point, with chance proportional to its mass: first its lane, then which of that lane.

    `totals` is the running total of the mass in each lane.
    """
    left, p = uniform * totals[-1], 0
    while p < min(WIDTH, n) - 1 and left >= totals[p]:
        p += 1
    left -= totals[p - 1] if p else 0.0
    while p + WIDTH < n and left >= masses[0, p]:
        left -= masses[0, p]
        p += WIDTH
    return p


@compiled
def seed(points: Points, draws: np.ndarray, _: str = VERSION) -> tuple[np.ndarray, np.ndarray]:
    """Greedy k-means++, from a row of uniform `draws` for each centre.

    Returns each point's nearest seed, and the distance to it.
    """
    n, (k, n_trials), rows = len(points.dense), draws.shape, points.dense.astype(np.float32)
    weights, masses = table(1, n, np.float32), table(1, n, np.float32)
    near, labels = table(1, n, np.float32), table(1, n, np.float32)
    potentials, candidates = table(n_trials, WIDTH, np.float32), np.zeros(n_trials, np.int64)
    for p in range(n):
        weights[0, p], masses[0, p], near[0, p] = points.weights[p], points.weights[p], np.inf
        potentials[0, p % WIDTH] += points.weights[p]
    for lane in range(1, WIDTH):
        potentials[0, lane] += potentials[0, lane - 1]
    best = 0  # the trial that won, whose row of `potentials` has the running totals
    for c in range(k):
        trials = n_trials if c else 1  # The first centre is drawn by weight alone.
        for t in range(trials):
            candidates[t] = _draw(masses, potentials[best], draws[c, t], n)
        potentials.fill(0)
        for start in range(0, n, WIDTH):
            old, weight = load(near, 0, start), load(weights, 0, start)
            for t in range(trials):
                new = _from_point(points, rows, candidates[t], start)
                mass = weight * where_less(new, old, new, old)
                store(potentials, t, 0, load(potentials, t, 0) + mass)
        best = 0
        for t in range(trials):
            for lane in range(1, WIDTH):
                potentials[t, lane] += potentials[t, lane - 1]
            best = t if potentials[t, -1] < potentials[best, -1] else best
        for start in range(0, n, WIDTH):
            old, new = load(near, 0, start), _from_point(points, rows, candidates[best], start)
            label = where_less(new, old, repeat(np.float32(c)), load(labels, 0, start))
            store(labels, 0, start, label)
            store(near, 0, start, where_less(new, old, new, old))
            store(masses, 0, start, load(weights, 0, start) * load(near, 0, start))
    return labels[0, :n], near[0, :n]


@helper
def _count(points: Points, sums: np.ndarray, p: int, cluster: int, sign: float) -> None:
    """Add a point to a cluster's sums, or take it away."""
    weight, d = sign * points.weights[p], points.dense.shape[1]
    for j in range(d):
        sums[cluster, j] += weight * points.dense[p, j]
    for b in range(points.classes.shape[1]):
        sums[cluster, d + points.classes[p, b]] += weight
    sums[cluster, -1] += weight


@helper
def _update(points: Points, centres: Centres, c: int, mixed: np.ndarray) -> None:
    """Equation 1: move a centre to the mean of its points."""
    sums, d, n_classes = centres.sums[c], points.dense.shape[1], len(points.to_points)
    for j in range(d):
        centres.dense[c, j] = centres.columns[j, c] = sums[j] / sums[-1]
    n_held = 0
    for v in range(n_classes):
        centres.held[c, n_held] = v
        n_held += sums[d + v] > 0
    for start in range(0, n_classes, WIDTH):
        total = repeat(0.0)
        for h in range(n_held):
            v = centres.held[c, h]
            total = total + repeat(sums[d + v]) * load(points.between, v, start)
        store(mixed, 0, start, total * repeat(1 / sums[-1]))
    centres.n_held[c], centres.less[0, c] = n_held, 0
    for h in range(n_held):
        v = centres.held[c, h]
        centres.shares[c, h] = sums[d + v] / sums[-1]
        centres.less[0, c] -= sums[d + v] / sums[-1] * mixed[0, v] / 2
    for v in range(n_classes):
        centres.to_centres[v, c] = mixed[0, v]


@helper
def _from_centre(points: Points, centres: Centres, c: int, start: int) -> Any:
    """The distances from a centre to 64 points, in single precision."""
    total = repeat(np.float32(centres.less[0, c]))
    for h in range(centres.n_held[c]):
        to_class = load(points.to_points, centres.held[c, h], start)
        total = total + repeat(centres.shares[c, h]) * to_class
    return _add_dense(total, points.columns, start, centres.dense, c)


@helper
def _to_centres(points: Points, centres: Centres, p: int, start: int) -> Any:
    """The distances from a point to 64 centres, in double precision."""
    total = load(centres.less, 0, start)
    for b in range(points.classes.shape[1]):
        total = total + load(centres.to_centres, points.classes[p, b], start)
    return _add_dense(total, centres.columns, start, points.dense, p)


@helper
def _least(values: np.ndarray) -> float:
    """The minimum of a one-row table."""
    low = load(values, 0, 0)
    for start in range(WIDTH, values.shape[1], WIDTH):
        low = where_less(load(values, 0, start), low, load(values, 0, start), low)
    return lowest(low)


@compiled
def lloyd(
    points: Points,
    first: np.ndarray,
    distances: np.ndarray,
    k: int,
    max_iter: int,
    _: str = VERSION,
) -> tuple[float, np.ndarray, int]:
    """Lloyd's algorithm from a first assignment. Returns inertia, labels and iterations."""
    (n, d), n_classes = points.dense.shape, len(points.to_points)
    centres = Centres(
        np.zeros((k, d + n_classes + 1)),
        table(d, k, np.float64),
        table(n_classes, k, np.float64),
        table(1, k, np.float64),
        np.zeros((k, d), np.float32),
        np.zeros(k, np.int64),
        np.zeros((k, n_classes + 1), np.int64),
        np.zeros((k, n_classes), np.float32),
    )
    sums, labels, moved = centres.sums, np.zeros(n, np.int64), np.zeros(k, np.bool_)
    # For each point: its label, the distance to its own centre, and a floor under all others.
    own, near, floor = table(1, n, np.float32), table(1, n, np.float32), table(1, n, np.float32)
    mixed, exact = table(1, n_classes, np.float64), table(1, k, np.float64)
    rounding = (d + n_classes + 8) * 2.0**-23
    active = np.zeros(k, np.int64)
    centres.less.fill(np.inf)
    for p in range(n):
        labels[p], own[0, p], near[0, p], floor[0, p] = first[p], first[p], distances[p], np.inf
        _count(points, sums, p, labels[p], 1.0)
        moved[labels[p]] = True

    def move(p: int, c: int) -> None:
        _count(points, sums, p, labels[p], -1.0)
        _count(points, sums, p, c, 1.0)
        moved[labels[p]] = moved[c] = True
        labels[p] = own[0, p] = c

    iteration = 0
    while moved.any() and iteration < max_iter:
        iteration += 1
        # An empty cluster takes the point that is farthest from its centre, as in scikit-learn.
        for c in range(k):
            if sums[c, -1] == 0:
                farthest, gap = -1, -np.inf
                for p in range(n):
                    if near[0, p] > gap and sums[labels[p], -1] > points.weights[p]:
                        farthest, gap = p, near[0, p]
                if farthest >= 0:
                    move(farthest, c)
                    floor[0, farthest] = -np.inf
        n_active, margin = 0, 0.0
        for c in range(k):
            if moved[c] and sums[c, -1] > 0:
                _update(points, centres, c, mixed)
                active[n_active] = c
                n_active += 1
            margin = max(margin, -2 * centres.less[0, c])

        # Only a centre that moved can change a point's distances.
        for start in range(0, n, WIDTH):
            label, mine, others = load(own, 0, start), load(near, 0, start), load(floor, 0, start)
            for a in range(n_active):
                c = active[a]
                new, this = _from_centre(points, centres, c, start), repeat(np.float32(c))
                mine = where_equal(label, this, new, mine)
                others = where_equal(label, this, others, where_less(new, others, new, others))
            store(near, 0, start, mine)
            store(floor, 0, start, others)

        # Look again, exactly, at each point whose own centre is not clearly the nearest.
        moved.fill(False)
        for p in range(n):
            if near[0, p] + rounding * (near[0, p] + points.sizes[p] + margin) < floor[0, p]:
                continue
            for start in range(0, k, WIDTH):
                store(exact, 0, start, _to_centres(points, centres, p, start))
            stay, exact[0, labels[p]] = exact[0, labels[p]], np.inf
            rival = _least(exact)
            near[0, p], floor[0, p] = stay, rival
            if rival < stay and iteration < max_iter:
                c = 0
                while exact[0, c] != rival:
                    c += 1
                exact[0, c], exact[0, labels[p]] = np.inf, stay
                near[0, p], floor[0, p] = rival, _least(exact)
                move(p, c)

    inertia = 0.0
    for p in range(n):
        distance = centres.less[0, labels[p]]
        for b in range(points.classes.shape[1]):
            distance += centres.to_centres[points.classes[p, b], labels[p]]
        for j in range(d):
            distance += (points.dense[p, j] - centres.columns[j, labels[p]]) ** 2
        inertia += points.weights[p] * max(distance, 0.0)
    return inertia, labels, iteration
