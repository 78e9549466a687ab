"""Step 3 of the paper: one probabilistic one-against-all SVM, on one random draw of images."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn import config_context
from sklearn.svm import SVC

from locative.concepts.kernels import intersection, submatrix
from locative.concepts.review import best_f1, separation

FOLDS, FOLD_IMAGES = 5, 50
_without = partial(np.setdiff1d, assume_unique=True)


class Machine(NamedTuple):
    """An SVM whose log-odds are `k0[support] @ weights + concepts @ context + bias`."""

    support: np.ndarray
    weights: np.ndarray
    context: np.ndarray
    bias: float
    held_out: float  # its `separation` of the images that it was not trained on
    f1: float  # and its `best_f1` on them


def negative_pool(listed: np.ndarray, mentioned: np.ndarray, barred: np.ndarray) -> np.ndarray:
    """The `listed` images that mention no `barred` concept, or failing those, the unlisted ones."""
    clear = ~mentioned[:, barred].any(axis=1)
    return np.flatnonzero(clear & listed if (clear & listed).any() else clear)


def platt(
    margins: np.ndarray, positive: np.ndarray, drawn: tuple[int, int] | None = None
) -> tuple[float, float]:
    """The slope and offset that turn a margin into log-odds.

    As in LIBSVM, the classes are as likely as in the draw: `drawn` counts its positives and its
    negatives. Without that they are equally likely.
    """
    held = np.where(positive, positive.sum(), (~positive).sum())
    sizes = np.where(positive, *drawn) if drawn else held
    targets = np.where(positive, sizes + 1, 1) / (sizes + 2)  # Platt's guard against certainty
    weights = (sizes / min(drawn) if drawn else 1) / held

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds = line[0] * margins + line[1]
        errors = (expit(odds) - targets) * weights
        value = (np.logaddexp(0, odds) - targets * odds) @ weights
        return value, np.array([errors @ margins, errors.sum()])

    # A slope of at least 1 keeps a handful of calibration images from inverting the SVM.
    slope, offset = minimize(loss, [1, 0], jac=True, bounds=[(1, None), (None, None)]).x
    return slope, offset


def without_fold(pool: np.ndarray, seed: tuple[int, ...]) -> np.ndarray:
    """A pool without the fold that `seed` ends with. A pool of one image has none to spare."""
    folds, order = min(FOLDS, len(pool)), np.random.default_rng(seed[:-1]).permutation(pool)
    return pool if folds == 1 else _without(pool, order[seed[-1] % folds :: folds][:FOLD_IMAGES])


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
    balanced: bool = False,
) -> Machine:
    """Draw images with replacement, train on them, and calibrate on those that were not drawn.

    A fold is set aside first, as a draw from a small pool would leave nothing out. An image drawn
    twice gets twice the weight. `data` holds the features, or the whole CCHIK matrix if
    `precomputed`. For the context-dependent kernel, `context` is (W, the images' concepts, the
    concepts in their URLs). `balanced` calibrates for equally likely classes.
    """

    def kernel(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if precomputed:
            return submatrix(np.asarray(data), rows, columns)
        return intersection(data[rows], None if rows is columns else data[columns])

    rng = np.random.default_rng(seed)
    sizes = min(len(positives), draws), draws
    pools = positives, negatives
    drawn = [rng.choice(without_fold(p, seed), n) for p, n in zip(pools, sizes, strict=True)]
    rows, copies = np.unique(np.concatenate(drawn), return_counts=True)
    K = kernel(rows, rows).astype(float, copy=False)
    if context:
        W, L, in_url = context
        K += L[rows] @ W @ L[rows].T
    with config_context(assume_finite=True, skip_parameter_validation=True):
        svm = SVC(kernel="precomputed", C=C).fit(K, np.isin(rows, positives), copies)
    support, weights = rows[svm.support_], svm.dual_coef_[0]

    held = np.concatenate([rng.permutation(_without(pool, rows))[:300] for pool in pools])
    margins = kernel(held, support) @ weights + svm.intercept_[0]
    by_concept = np.zeros(0)
    if context:  # held-out images are seen as new ones will be, with their URLs' concepts alone
        by_concept = W @ L[support].T @ weights
        margins += in_url[held] @ by_concept
    positive = np.isin(held, positives)
    slope, offset = 1.0, 0.0 if balanced else np.log(sizes[0] / sizes[1])
    if 0 < positive.sum() < len(held):
        slope, offset = platt(margins, positive, None if balanced else sizes)
    bias = slope * svm.intercept_[0] + offset
    f1 = best_f1(margins, positive, (len(positives), len(negatives)))
    return Machine(
        support, slope * weights, slope * by_concept, bias, separation(margins, positive), f1
    )


def fit_concept(seed: tuple[int, ...], n: int, **arguments: Any) -> list[Machine]:
    """One concept's n SVMs, each on its own draw."""
    return [fit_machine(seed=(*seed, fold), **arguments) for fold in range(n)]
