import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from locative.concepts import kernels
from locative.concepts.kernels import combine, context_weights, intersection, relatedness


def slow_intersection(A, B):
    return np.minimum(A[:, None], B[None]).sum(axis=2, dtype=float)


def assert_is_a_kernel(K):
    assert_allclose(K, K.T, atol=1e-12)
    assert np.linalg.eigvalsh(K.astype(float)).min() > -1e-9


def test_cchik_by_hand():
    histograms = {"a": np.array([[3.0, 1], [1, 1]]), "b": np.array([[1.0, 0, 0], [0, 2, 2]])}
    # a: min(3/4, 1/2) + min(1/4, 1/2) = 3/4; b: 0; their mean is 3/8.
    assert_array_equal(intersection(combine(histograms)), [[1, 3 / 8], [3 / 8, 1]])


@pytest.mark.parametrize("rows", [1, 2, 5, 47, 49, 101, 150])
def test_cchik_is_the_mean_of_the_intersections(rows):
    rng = np.random.default_rng(rows)
    histograms = {str(bins): rng.dirichlet(np.full(bins, 0.3), rows) for bins in (1, 7, 70)}
    X = combine(histograms)
    K = intersection(X)
    assert_allclose(
        K, np.mean([slow_intersection(h, h) for h in histograms.values()], 0), atol=1e-5
    )
    assert_array_equal(K, slow_intersection(X, X))  # exactly, in whatever order it is added
    assert_array_equal(intersection(X[::2], X), K[::2])
    assert_is_a_kernel(K)


def test_histograms_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="one width"):
        intersection(np.ones((2, 3)), np.ones((2, 4)))


def test_cdk_by_hand():
    # Two unlike images share one concept, so every entry of P is 1/2 and P K P' is mean(K).
    # Then w = (1/2)(1/2 + w), and w = 1/2.
    W = context_weights(np.eye(2), np.ones((2, 1)), np.eye(1), gamma=0.5)
    assert_allclose(W, [[0.5]])


def test_relatedness_by_hand():
    strong, weak = np.zeros((2, 3, 3), dtype=bool)
    strong[0, 1] = weak[0, 1] = weak[2, 1] = True
    assert_array_equal(relatedness(strong, weak), [[1, 0.5, 0], [0.5, 1, 0.25], [0, 0.25, 1]])


@pytest.mark.parametrize(("seed", "gamma"), [(0, 0.0), (1, 0.3), (2, 0.5), (3, 0.9)])
def test_cdk_matches_equation_3_for_seen_and_unseen_images(seed, gamma):
    rng = np.random.default_rng(seed)
    X, L = combine({"a": rng.random((30, 9))}), (rng.random((30, 5)) < 0.3).astype(float)
    L[[0, -1]] = 0  # a training image and an unseen one with no concept
    related = relatedness(*(rng.random((2, 5, 5)) < 0.2))
    train = slice(24)

    adjacency = L @ related @ L[train].T
    sums = adjacency[train].sum(axis=0)  # frozen at training
    P = adjacency / np.where(sums > 0, sums, 1)
    assert_allclose(P[train].sum(axis=0), L[train].any(axis=1))
    K = K0 = slow_intersection(X, X)
    for _ in range(400):
        K = K0 + gamma * P @ K[train, train] @ P.T

    fast = intersection(X) + L @ context_weights(X[train], L[train], related, gamma) @ L.T
    assert_allclose(fast, K, atol=1e-9)
    assert_array_equal(fast[-1], K0[-1])
    assert_is_a_kernel(fast)


def test_memory_grows_with_the_images_and_not_their_square(monkeypatch):
    monkeypatch.setattr(kernels, "BLOCK", 64)

    def peak(count):
        X, L = combine({"a": np.ones((count, 4))}), np.ones((count, 1))
        tracemalloc.start()
        context_weights(X, L, np.eye(1), 0.5)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    peak(10)  # compile first
    assert peak(3000) < 12 * peak(300)


def test_intersection_orders_zeros_and_numbers_of_any_size():
    A = np.array([[-0.0, 1e-30, 3e8, 0.5]])
    B = np.array([[2.0, 1.0, 4.0, 0.25], [0.0, 0.0, 0.0, 7.0]])
    assert_array_equal(intersection(A, B), [[4.25, 0.5]])


@pytest.mark.parametrize("bad", [-1.0, np.nan])
def test_intersection_refuses_what_is_no_histogram(bad):
    for A, B in [([[1, bad]], [[1, 1]]), ([[1, 1]], [[1, bad]])]:
        with pytest.raises(ValueError, match="negative or missing"):
            intersection(np.array(A), np.array(B))
