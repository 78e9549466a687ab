import numpy as np
import pandas as pd
import pytest

from locative.errors import NotSupported
from locative.relations.equations import likelihoods, select
from studies.relations import bound
from studies.relations.published import FULL_SET, TABLE_5


def worst_ratio(counts, reading, t):
    found = (counts * select(likelihoods(counts, reading), t)).sum(axis=0)
    return bound.miss_ratios(counts.sum(axis=0), found).max()


def test_the_ratio_by_hand():
    assert bound.miss_ratios([10, 6, 4], [4, 6, 2]) == pytest.approx([6 / 8, 0, 2 / 10])


def test_the_printed_equation_keeps_the_bound_for_any_counts_and_the_balanced_one_does_not():
    rng, broken = np.random.default_rng(0), 0
    for _ in range(500):
        clusters, words, t = *rng.integers(2, 12, size=2), rng.uniform(0.05, 1)
        counts = rng.poisson(rng.pareto(1, words) * rng.gamma(2, size=(clusters, words)))
        assert worst_ratio(counts, "within_cluster", t) < t
        broken += worst_ratio(counts, "balanced", t) > t
    assert broken > 50


def test_the_bound_is_tight():
    assert worst_ratio(np.array([[100, 59], [100, 59]]), "within_cluster", 0.6) == 0.59


def test_three_of_the_papers_models_break_it():
    table = bound.paper_bound()
    assert table["Ratio"].tolist() == pytest.approx([0.50, 0.71, 0.72, 0.55], abs=0.005)
    assert (table["Least after rounding"] > table["Limit t"]).tolist() == [False, True, True, True]


def test_the_largest_error_by_hand():
    # A fifth of Table 1, rounded up, starts with sets of 6, 5 and 5. Twelve labels fill 6, 5 and 1.
    assert bound.largest_error(2, 12, t=0.5) == pytest.approx((2 + (36 + 25 + 1) / 4) ** 0.5)


def test_held_out_samples_keep_the_bound_only_as_printed(small_study):
    ratios = bound.sampled_ratios(small_study, draws=50)
    assert ratios["as printed"].max() < 0.6
    assert ratios["balanced"].median() > ratios["as printed"].max()


@pytest.mark.parametrize("ran", ["as printed", "balanced"])
def test_the_prediction_holds_for_the_reading_that_matches_table_5(ran):
    recalls = pd.DataFrame(dict.fromkeys(["as printed", "balanced"], TABLE_5["Forest@1"]))
    recalls[ran] = TABLE_5[FULL_SET] - 0.05
    assert bound.predictions(recalls).query("Prediction == 'held'").index.tolist() == [ran]
    with pytest.raises(NotSupported):
        bound.predictions(recalls.drop("near"))
