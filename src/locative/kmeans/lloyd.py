"""Lloyd's algorithm, compiled.

Points go in groups of 64 neighbours. A group's *slack* against a centre is a floor under how much
farther that centre is, from any of its points, than the point's own. When centres drift, the slack
falls by no more than the drift of both, and only a centre whose slack is negative is measured
again. Single precision does that, and leaves to double precision what rounding could decide.

Distances are squared; slack and drift are not.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from locative.kmeans.lanes import (
    VERSION,
    WIDTH,
    compiled,
    first_bit,
    gather,
    helper,
    less,
    load,
    lowest,
    repeat,
    store,
    table,
    unequal,
    where_less,
)
from locative.kmeans.points import Points

TINY = 1e-30  # keeps an allowance above zero in single precision


class Centres(NamedTuple):
    """In a block, a centre is a mixture of classes with shares s.

    Its distance to class v is `s @ between[v] - spread`, where `spread = s @ between @ s / 2`.
    """

    sums: np.ndarray  # (centre, …): of each dense column, of each class's rows, and of all rows
    dense: np.ndarray  # (centre, column)
    to_classes: np.ndarray  # (centre, class): `s @ between`
    spread: np.ndarray  # (centre,): minus infinity where there is no centre
    rough: np.ndarray  # (centre, …): in single precision, `to_classes`, -2 `dense` and a constant
    drift: np.ndarray  # (1, centre): how far it has just moved


class Groups(NamedTuple):
    """The points, 64 at a time. The last group is filled with repeats."""

    members: np.ndarray  # (group, lane): which point
    columns: np.ndarray  # (group, column, lane)
    classes: np.ndarray  # (group, block, lane)
    sizes: np.ndarray  # (group, lane)
    votes: np.ndarray  # (group, lane): the label plus k, so that a sum of two is 2k or more
    slack: np.ndarray  # (group, centre)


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
def _move(
    points: Points, sums: np.ndarray, labels: np.ndarray, changed: np.ndarray, p: int, c: int
) -> None:
    _count(points, sums, p, labels[p], -1.0)
    _count(points, sums, p, c, 1.0)
    changed[labels[p]] = changed[c] = True
    labels[p] = c


@helper
def _update(points: Points, centres: Centres, c: int, held: np.ndarray) -> None:
    """Equation 1: move a centre to the mean of its points."""
    sums, d, n_classes = centres.sums[c], points.dense.shape[1], len(points.between)
    n_held, step, size, spread = 0, 0.0, 0.0, 0.0
    for j in range(d):
        mean = sums[j] / sums[-1]
        step, size = step + (mean - centres.dense[c, j]) ** 2, size + mean**2
        centres.dense[c, j], centres.rough[c, n_classes + j] = mean, -2 * mean
    for v in range(n_classes):
        held[n_held] = v
        n_held += sums[d + v] > 0
    for v in held[:n_held]:
        step += sums[d + v] / sums[-1] * centres.to_classes[c, v]
    for start in range(0, n_classes, WIDTH):
        total = repeat(0.0)
        for v in held[:n_held]:
            total = total + repeat(sums[d + v]) * load(points.between, v, start)
        store(centres.to_classes, c, start, total * repeat(1 / sums[-1]))
    for v in held[:n_held]:
        spread += sums[d + v] / sums[-1] * centres.to_classes[c, v] / 2
    for v in range(n_classes):
        centres.rough[c, v] = centres.to_classes[c, v]
    step -= (centres.spread[c] + spread) * (1 - 1e-9)  # Here and below, err on the high side.
    centres.drift[0, c] = np.sqrt(max(step, 0.0)) * (1 + 1e-6) + TINY
    centres.spread[c], centres.rough[c, -1] = spread, size - spread


@helper(fastmath={"contract"})
def _distance(points: Points, centres: Centres, p: int, c: int) -> float:
    """The distance from a point to a centre, in double precision."""
    total = -centres.spread[c]
    for b in range(points.classes.shape[1]):
        total += centres.to_classes[c, points.classes[p, b]]
    for j in range(points.dense.shape[1]):
        gap = points.dense[p, j] - centres.dense[c, j]
        total += gap * gap
    return total


@helper
def _farthest(points: Points, sums: np.ndarray, labels: np.ndarray, distances: np.ndarray) -> int:
    """The point that is farthest from its centre, among those that are not alone; or -1."""
    farthest, most = -1, -np.inf
    for p in range(len(labels)):
        if distances[p] > most and sums[labels[p], -1] > points.weights[p]:
            farthest, most = p, distances[p]
    return farthest


@helper
def _from_centre(groups: Groups, g: int, rough: np.ndarray) -> Any:
    """The distances from a centre to a group, minus its points' `sizes`, in single precision."""
    total, d = repeat(rough[len(rough) - 1]), groups.columns.shape[1]
    for b in range(groups.classes.shape[1]):
        total = total + gather(rough, groups.classes[g, b])
    factors = rough[len(rough) - 1 - d :]
    for j in range(d):
        total = total + load(groups.columns[g], j, 0) * repeat(factors[j])
    return total


@helper
def _due(slack: np.ndarray, g: int, drift: np.ndarray, due: np.ndarray) -> int:
    """Charge the drift to a group's slack. List the centres that are `due`, and count them.

    None is due unless one of them has moved.
    """
    zero = own = repeat(np.float32(0))
    # So far, only its points' own centres, and any that tie with them, have negative slack.
    for start in range(0, slack.shape[1], WIDTH):
        loss = where_less(load(slack, g, start), zero, zero - load(drift, 0, start), zero)
        own = where_less(loss, own, loss, own)
    own, n_due, moved = repeat(lowest(own)), 0, 0
    for start in range(0, slack.shape[1], WIDTH):
        left = load(slack, g, start) * repeat(np.float32(1 - 1e-6)) + own - load(drift, 0, start)
        store(slack, g, start, left)
        bits = less(left, zero)
        moved |= bits & less(zero, load(drift, 0, start))
        while bits:
            due[n_due] = start + first_bit(bits)
            n_due += 1
            bits &= bits - 1
    return n_due if moved else 0


@helper
def _vote(
    groups: Groups, g: int, centres: Centres, due: np.ndarray, seen: np.ndarray, margin: float
) -> int:
    """Measure a group against the centres that are due. Returns a bit for each vote that changed.

    Every centre that may be a point's nearest gets its vote, and is negative in `seen`.
    """
    k, zero, best = len(centres.rough), repeat(np.float32(0)), repeat(np.float32(np.inf))
    for i in range(len(due)):
        new = _from_centre(groups, g, centres.rough[due[i]])
        store(seen, i, 0, new)
        best = where_less(new, best, new, best)
    # Within `reach`, rounding could hide which is nearer. `margin` bounds its share in the blocks.
    rounding, sizes = np.float32((centres.rough.shape[1] + 8) * 2.0**-20), load(groups.sizes, g, 0)
    reach = best + repeat(rounding) * (best + sizes + sizes + repeat(np.float32(margin)))
    widest, votes = -lowest(zero - reach - sizes), zero
    radius = np.sqrt(widest)
    for i in range(len(due)):
        beyond = load(seen, i, 0) - reach
        store(seen, i, 0, beyond)
        votes = where_less(beyond, zero, votes + repeat(np.float32(due[i] + k)), votes)
        # A gap between squared distances is least as a gap between distances where they are widest.
        farther = np.sqrt(max(widest + lowest(beyond), np.float32(0)))
        groups.slack[g, due[i]] = farther * (np.float32(1) - rounding) - radius
    changes = unequal(votes, load(groups.votes, g, 0))
    store(groups.votes, g, 0, votes)
    return changes


@helper
def _settle(
    points: Points, centres: Centres, p: int, own: int, due: np.ndarray, beyond: np.ndarray
) -> int:
    """The nearest of the centres that got a point's vote. In a tie, it stays with its own."""
    nearest, least = own, _distance(points, centres, p, own)
    for i in range(len(due)):
        distance = _distance(points, centres, p, due[i]) if beyond[i] < 0 else np.inf
        if distance < least:
            nearest, least = due[i], distance
    return nearest


@njit
def _group(points: Points, order: np.ndarray, labels: np.ndarray, k: int) -> Groups:
    """Lay out the points in the given order, with every centre due."""
    n_groups, d, _ = points.columns.shape
    groups = Groups(
        np.zeros((n_groups, WIDTH), np.int64),
        table(n_groups * d, WIDTH, np.float32).reshape(n_groups, d, WIDTH),
        np.zeros((n_groups, points.classes.shape[1], WIDTH), np.int16),
        table(n_groups, WIDTH, np.float32),
        table(n_groups, WIDTH, np.float32),
        table(n_groups, k, np.float32),
    )
    for g in range(n_groups):
        for lane in range(WIDTH):
            p = groups.members[g, lane] = order[min(g * WIDTH + lane, len(order) - 1)]
            for j in range(d):
                groups.columns[g, j, lane] = points.rows[p, j]
            for b in range(points.classes.shape[1]):
                groups.classes[g, b, lane] = points.classes[p, b]
            groups.sizes[g, lane], groups.votes[g, lane] = points.sizes[p], labels[p] + k
        for c in range(groups.slack.shape[1]):
            groups.slack[g, c] = -1 if c < k else np.nan  # which is never due
    return groups


@compiled
def lloyd(
    points: Points,
    labels: np.ndarray,
    distances: np.ndarray,
    order: np.ndarray,
    k: int,
    max_iter: int,
    _: str = VERSION,
) -> tuple[float, np.ndarray, int]:
    """Improve `labels` in place. Returns inertia, labels and iterations.

    `distances` are to the first centres. `order` puts neighbours together, and changes only speed.
    """
    (n, d), n_classes = points.dense.shape, len(points.between)
    centres = Centres(
        np.zeros((k, d + n_classes + 1)),
        np.zeros((k, d)),
        table(k, n_classes, np.float64),
        np.full(k, -np.inf),
        np.zeros((k, n_classes + d + 1), np.float32),
        table(1, k, np.float32),
    )
    groups, sums, changed = _group(points, order, labels, k), centres.sums, np.zeros(k, np.bool_)
    spare, seen = np.zeros(max(k, n_classes), np.int64), table(k, WIDTH, np.float32)
    leaving = np.zeros(len(groups.slack), np.int64)  # a bit for each point that is to move,
    targets = np.zeros(n, np.int64)  # and where to
    centres.rough[:, -1] = np.inf
    for p in range(n):
        _count(points, sums, p, labels[p], 1.0)
        changed[labels[p]] = True

    iteration = 0
    while changed.any():
        iteration += 1
        # An empty cluster takes the point that is farthest from its centre, as in scikit-learn.
        if iteration > 1 and sums[:, -1].min() == 0:
            for p in range(n):
                distances[p] = _distance(points, centres, p, labels[p])
        for c in range(k):
            p = _farthest(points, sums, labels, distances) if sums[c, -1] == 0 else -1
            if p >= 0:
                _move(points, sums, labels, changed, p, c)
                groups.slack[:, c], centres.spread[c] = -1, -np.inf  # Nothing is known of it.
        for c in range(k):
            centres.drift[0, c] = 0
            if changed[c] and sums[c, -1] > 0:
                _update(points, centres, c, spare)
            changed[c] = False
        if iteration == max_iter:
            break

        margin = 2 * centres.spread.max() + TINY
        for g in range(len(groups.slack)):
            due = spare[: _due(groups.slack, g, centres.drift, spare)]
            bits = _vote(groups, g, centres, due, seen, margin) if len(due) else 0
            while bits:
                lane, bits = first_bit(bits), bits & (bits - 1)
                p, c = groups.members[g, lane], int(groups.votes[g, lane]) - k
                if c >= k:  # Several centres got its vote.
                    c = _settle(points, centres, p, labels[p], due, seen[:, lane])
                    groups.votes[g, lane] = c + k
                targets[p] = c
                leaving[p // WIDTH] |= (c != labels[p]) << (p % WIDTH)
        # Points move in their own order, so that `order` cannot change how the sums are rounded.
        for word in range(len(leaving)):
            while leaving[word]:
                p = word * WIDTH + first_bit(leaving[word])
                leaving[word] &= leaving[word] - 1
                _move(points, sums, labels, changed, p, targets[p])

    inertia = 0.0
    for p in range(n):
        inertia += points.weights[p] * max(_distance(points, centres, p, labels[p]), 0.0)
    return inertia, labels, iteration
