import numpy as np
import pytest

from locative.verdicts import Estimate, Verdict, bootstrap


def mean_of(values):
    return lambda weights: np.average(values, weights=weights)


@pytest.mark.parametrize(
    ("shift", "outcome"), [(0.5, "holds"), (0, "inconclusive"), (-0.5, "does not hold")]
)
def test_a_verdict_flips_with_its_evidence(shift, outcome):
    leads = np.tile([-1.0, 1.0], 100) + shift
    estimate = bootstrap(mean_of(leads), np.arange(200))
    assert Verdict("claim", "", "corpus", "lead", estimate).outcome == outcome


def test_the_bar_and_missing_evidence():
    estimate = Estimate(0.85, 0.8, 0.88)
    assert Verdict("claim", "", "corpus", "share", estimate, bar=0.9).outcome == "does not hold"
    assert Verdict("claim", "", "corpus", "no depth").outcome == "not testable on this corpus"


def test_whole_images_are_resampled():
    values = np.random.default_rng(0).normal(size=100)
    alone = bootstrap(mean_of(values), np.arange(100))
    copied = bootstrap(mean_of(values.repeat(9)), np.arange(100).repeat(9))
    assert (copied.low, copied.high) == pytest.approx((alone.low, alone.high))
    assert alone.high - alone.low == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.1)
