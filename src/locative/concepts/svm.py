"""Step 3 of the paper: one probabilistic one-against-all SVM, on one random draw of images."""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn import config_context
from sklearn.svm import SVC

from locative.concepts.kernels import intersection


class Machine(NamedTuple):
    """An SVM whose log-odds are `k0[support] @ weights + concepts @ context + bias`."""

    support: np.ndarray
    weights: np.ndarray
    context: np.ndarray
    bias: float


def negative_pool(listed: np.ndarray, mentioned: np.ndarray, barred: np.ndarray) -> np.ndarray:
    """The `listed` images that mention no `barred` concept, or failing those, the unlisted ones."""
    clear = ~mentioned[:, barred].any(axis=1)
    return np.flatnonzero(clear & listed if (clear & listed).any() else clear)


def platt(margins: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
    """The slope and offset that turn a margin into log-odds, for equally likely classes."""
    sizes = np.where(positive, positive.sum(), (~positive).sum())
    targets = np.where(positive, sizes + 1, 1) / (sizes + 2)  # Platt's guard against certainty

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds = line[0] * margins + line[1]
        errors = (expit(odds) - targets) / sizes
        value = ((np.logaddexp(0, odds) - targets * odds) / sizes).sum()
        return value, np.array([errors @ margins, errors.sum()])

    # A slope of at least 1 keeps a handful of calibration images from inverting the SVM.
    slope, offset = minimize(loss, [1, 0], jac=True, bounds=[(1, None), (None, None)]).x
    return slope, offset


def fit_machine(
    positives: np.ndarray,
    negatives: np.ndarray,
    seed: tuple[int, ...],
    *,
    data: np.ndarray,
    precomputed: bool,
    context: tuple[np.ndarray, np.ndarray, np.ndarray] | None,
    draws: int,
    C: float,
) -> Machine:
    """Draw images with replacement, train on them, and calibrate on those that were not drawn.

    An image drawn twice gets twice the weight, so no copy of a training image reaches the
    calibration. `data` holds the features, or the whole CCHIK matrix if `precomputed`. For the
    context-dependent kernel, `context` is (W, the images' concepts, the concepts in their URLs).
    """

    def kernel(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if precomputed:
            return data[rows].take(columns, axis=1)
        return intersection(data[rows], None if rows is columns else data[columns])

    rng = np.random.default_rng(seed)
    sizes = min(len(positives), draws), draws
    drawn = [rng.choice(pool, n) for pool, n in zip((positives, negatives), sizes, strict=True)]
    rows, copies = np.unique(np.concatenate(drawn), return_counts=True)
    K = kernel(rows, rows).astype(float)
    if context:
        W, L, in_url = context
        K += L[rows] @ W @ L[rows].T
    with config_context(assume_finite=True, skip_parameter_validation=True):
        svm = SVC(kernel="precomputed", C=C).fit(K, np.isin(rows, positives), copies)
    support, weights = rows[svm.support_], svm.dual_coef_[0]

    spare = [np.setdiff1d(pool, rows) for pool in (positives, negatives)]
    spare = [s if len(s) else d for s, d in zip(spare, drawn, strict=True)]
    held = np.concatenate([rng.permutation(s)[:300] for s in spare])
    margins = kernel(held, support) @ weights + svm.intercept_[0]
    by_concept = np.zeros(0)
    if context:  # held-out images are seen as new ones will be, with their URLs' concepts alone
        by_concept = W @ L[support].T @ weights
        margins += in_url[held] @ by_concept
    slope, offset = platt(margins, np.isin(held, positives))
    return Machine(support, slope * weights, slope * by_concept, slope * svm.intercept_[0] + offset)


def fit_concept(seed: tuple[int, ...], n: int, **arguments: Any) -> list[Machine]:
    """One concept's n SVMs, each on its own draw."""
    return [fit_machine(seed=(*seed, fold), **arguments) for fold in range(n)]
