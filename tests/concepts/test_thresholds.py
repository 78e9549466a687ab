from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from locative.concepts.thresholds import LEVELS, Responses, Thresholds, rank, select, tune
from locative.metrics import mf_samples

RESPONSES = Responses(np.array([[0.9, 0.7, 0.6, 0.3, 0.1]]), np.array([[0.2, 1, 1, 1, 0]]))
NONE = np.zeros((5, 5), dtype=bool)
SECOND_IS_A_LAST = np.eye(5, k=3, dtype=bool) & (np.arange(5) == 4)


@pytest.mark.parametrize(
    ("thresholds", "links", "expected"),
    [
        (Thresholds(0, 0.5, 5), NONE, [0, 1, 1, 1, 0]),
        (Thresholds(0.5, 0.5, 5), NONE, [0, 1, 1, 0, 0]),
        (Thresholds(0.5, 0.5, 1), NONE, [0, 1, 0, 0, 0]),
        (Thresholds(0.5, 0.5, 1), SECOND_IS_A_LAST, [0, 1, 0, 0, 1]),
        (Thresholds(0.95, 0.5, 5), NONE, [0, 0, 0, 0, 0]),
        (Thresholds(0.95, 0.5, 5, never_empty=True), NONE, [1, 0, 0, 0, 0]),
        (Thresholds([0, 0.8, 0.8, 0.2, 0], 0.5, 5), NONE, [0, 0, 0, 1, 0]),
    ],
)
def test_each_level_by_hand(thresholds, links, expected):
    assert_array_equal(select(RESPONSES, thresholds, links), [expected])


def test_a_predecessor_takes_the_weight_of_the_concept_that_brought_it():
    assert_allclose(rank(RESPONSES, Thresholds(), SECOND_IS_A_LAST), [[0.9, 0.7, 0.6, 0.3, 0.7]])


def test_only_thresholds_of_their_own_suit_concepts_on_different_scales():
    Y = np.tile(np.eye(2, dtype=bool), (200, 1))
    responses = Responses(np.where(Y, [0.9, 0.3], [0.6, 0.05]), np.ones(Y.shape))
    shared, own = (tune(responses, NONE[:2, :2], Y, [0, 1], each) for each in (False, True))
    assert not np.array_equal(select(responses, shared, NONE[:2, :2]), Y)
    assert_array_equal(select(responses, own, NONE[:2, :2]), Y)


def test_few_examples_move_a_threshold_only_a_little():
    def apart(copies):
        Y = np.tile(np.eye(2, dtype=bool), (copies, 1))
        responses = Responses(np.where(Y, [0.9, 0.3], [0.6, 0.05]), np.ones(Y.shape))
        return np.ptp(tune(responses, NONE[:2, :2], Y, [0, 1], per_concept=True).probability)

    assert apart(4) == 0 < apart(6) < apart(200) / 3


@pytest.mark.parametrize("seed", range(3))
def test_no_shared_thresholds_do_better_than_the_tuned_ones(seed):
    rng = np.random.default_rng(seed)
    Y = rng.random((40, 5)) < 0.3
    responses = Responses(0.3 * Y + 0.7 * rng.random(Y.shape), rng.random(Y.shape).round(1))

    def merit(thresholds):
        return mf_samples(Y, select(responses, thresholds, SECOND_IS_A_LAST))

    every = product(LEVELS, (0, 0.01, 0.5, 1), (1, 2, 3, 5))
    tuned = tune(responses, SECOND_IS_A_LAST, Y, list(range(5)), per_concept=False)
    assert merit(tuned) == max(merit(Thresholds(*values)) for values in every)
