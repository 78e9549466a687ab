"""The paper's two kernels: CCHIK (its equation 2) and the context-dependent kernel (equation 3)."""

from collections.abc import Mapping

import numpy as np
from numba import njit, prange

from locative.jit import cached_njit
from locative.metrics import ratio

BLOCK = 1024  # rows of a kernel matrix that are held at once
TILE = 48  # rows that are compared while they are in the processor's cache
STEP = 2.0**-23  # multiples of this add up exactly in single precision, to 2 at least


def combine(histograms: Mapping[str, np.ndarray]) -> np.ndarray:
    """Join each image's histograms into one whose intersection kernel is their CCHIK.

    Each of the F histograms is scaled to sum to 1 / F, and min(a / F, b / F) = min(a, b) / F.
    Rounding to `STEP` makes the kernel the same whatever order a processor adds in.
    """
    parts = [ratio(h, h.sum(axis=1, keepdims=True) * len(histograms)) for h in histograms.values()]
    return np.hstack([(np.round(part / STEP) * STEP).astype(np.float32) for part in parts])


def intersection(A: np.ndarray, B: np.ndarray | None = None) -> np.ndarray:
    """The sum of min(a, b) over the bins, for each row a of A and each row b of B (or of A)."""
    rows = np.ascontiguousarray(A, dtype=np.float32)
    columns = rows if B is None else np.ascontiguousarray(B, dtype=np.float32)
    if rows.ndim != 2 or columns.shape[1:] != rows.shape[1:]:
        raise ValueError(f"Expected matrices of one width, not {rows.shape} and {columns.shape}.")
    if not (rows.min(initial=0) >= 0 and columns.min(initial=0) >= 0):
        raise ValueError("A histogram cannot hold negative or missing values.")
    out = np.empty((len(rows), len(columns)), dtype=np.float32)
    _fill(rows.view(np.int32), columns.view(np.int32), out, B is None)
    return out


@cached_njit(parallel=True)
def _fill(A: np.ndarray, B: np.ndarray, out: np.ndarray, symmetric: bool) -> None:
    n, m = out.shape
    tiles = (n + TILE - 1) // TILE
    for turn in prange(tiles):
        # Long and short strips of the triangle alternate, so that the threads finish together.
        top = TILE * (np.int64(turn) // 2 if turn % 2 else tiles - 1 - np.int64(turn) // 2)
        bottom = min(top + TILE, n)
        for j in range(top if symmetric else 0, m, 3):
            for i in range(top, bottom, 3):
                _three_by_three(A, B, out, i, j)
        if symmetric:
            for j in range(bottom, m):
                out[j, top:bottom] = out[top:bottom, j]


@cached_njit(fastmath=True)
def _three_by_three(A: np.ndarray, B: np.ndarray, out: np.ndarray, i: int, j: int) -> None:
    """Nine sums at once, in registers, so that each value loaded serves three."""
    i1, i2 = min(i + 1, len(A) - 1), min(i + 2, len(A) - 1)  # past an edge, repeat the last row
    j1, j2 = min(j + 1, len(B) - 1), min(j + 2, len(B) - 1)
    p0 = p1 = p2 = q0 = q1 = q2 = r0 = r1 = r2 = np.float32(0)
    for k in range(A.shape[1]):
        p, q, r = A[i, k], A[i1, k], A[i2, k]
        b0, b1, b2 = B[j, k], B[j1, k], B[j2, k]
        p0, p1, p2 = p0 + _less(p, b0), p1 + _less(p, b1), p2 + _less(p, b2)
        q0, q1, q2 = q0 + _less(q, b0), q1 + _less(q, b1), q2 + _less(q, b2)
        r0, r1, r2 = r0 + _less(r, b0), r1 + _less(r, b1), r2 + _less(r, b2)
    out[i, j], out[i, j1], out[i, j2] = p0, p1, p2
    out[i1, j], out[i1, j1], out[i1, j2] = q0, q1, q2
    out[i2, j], out[i2, j1], out[i2, j2] = r0, r1, r2


@njit(inline="always")
def _less(a: np.int32, b: np.int32) -> np.float32:
    """The lesser of two non-negative floats, from their bits, which compare alike and faster."""
    return np.int32(min(a, b)).view(np.float32)


@cached_njit()
def submatrix(K: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`K[rows][:, columns]` as doubles. NumPy's way takes longer than training the SVM does."""
    out = np.empty((len(rows), len(columns)))
    for i, row in enumerate(rows):
        for j, column in enumerate(columns):
            out[i, j] = K[row, column]
    return out


def kernel_times(A: np.ndarray, B: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`intersection(A, B) @ weights`, without ever holding the whole kernel matrix."""
    blocks = range(0, max(len(A), 1), BLOCK)
    return np.vstack([intersection(A[start : start + BLOCK], B) @ weights for start in blocks])


def relatedness(strong: np.ndarray, weak: np.ndarray) -> np.ndarray:
    """How much two concepts count as shared: 1 if the same, 1/2 if is-a, 1/4 if weakly linked."""
    return np.maximum.reduce([np.eye(len(strong)), (strong | strong.T) / 2, (weak | weak.T) / 4])


def context_weights(
    X: np.ndarray, L: np.ndarray, related: np.ndarray, gamma: float, gram: np.ndarray | None = None
) -> np.ndarray:
    """The matrix W for which the context-dependent kernel is `K0 + L W L'`.

    `L` holds the training images' concepts, and their adjacency `L related L'` becomes P once its
    columns sum to 1. So P = L M for a matrix M with a row a concept, and equation 3,
    `K = K0 + gamma P K P'`, becomes an iteration on W alone. An unseen image with concepts l has
    the row `l M` of P, and so the kernel row `k0 + l W L'`. `gram` is K0, if it is at hand.
    """
    linked = L.any(axis=1)  # the other images have nothing but zeros in P
    X, L = X[linked], L[linked]
    spread = related @ L.T
    M = ratio(spread, L.sum(axis=0) @ spread)
    start = M @ (kernel_times(X, X, M.T) if gram is None else gram[linked][:, linked] @ M.T)
    step, W = M @ L, np.zeros_like(start)
    while True:  # the columns of P sum to at most 1, so with gamma < 1 this converges
        previous, W = W, gamma * (start + step @ W @ step.T)
        if np.abs(W - previous).max() < 1e-12:
            return W
