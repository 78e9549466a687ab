"""Each measure of a verdict, on a case worked by hand."""

import numpy as np
import pytest

from locative.fitted.measures import measures
from locative.verdicts import Estimate
from studies.relations import likeness
from studies.relations.evidence import change, share_won, weakest

# Ten images alike, each with three pairs. So only the seeds widen an interval.
Y, IMAGES = np.tile([[1, 0], [1, 0], [1, 1]], (10, 1)), np.arange(10).repeat(3)
TWO_SEEDS = [[[1, 0], [0, 1], [0, 1]], [[1, 1], [1, 1], [1, 1]]]
OURS = measures(Y, np.tile(TWO_SEEDS, (1, 10, 1)), IMAGES)
THEIRS = measures(Y, np.tile([1, 0], (2, 30, 1)), IMAGES)
T_1 = 12.7062  # Student's t for two seeds


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        # By row, ours scores 1, 0, ½ and then ½, ½, 1. Theirs scores 1, 1, ½.
        ("accuracy", -1 / 3, -1 / 6),
        # Ours finds 1 of 3 and 1 of 1, and then all. Theirs finds 3 of 3 and 0 of 1.
        ("macro_recall", 1 / 6, 1 / 2),
        ("micro_recall", -1 / 4, 1 / 4),
    ],
)
def test_leads(name, first, second):
    lead = OURS[name].estimate(minus=THEIRS[name])
    assert lead.value == pytest.approx((first + second) / 2)
    assert lead.high - lead.value == pytest.approx(T_1 * (second - first) / 2, rel=1e-4)


def test_a_tie_is_no_win():
    assert share_won(OURS["macro_recall"], THEIRS["macro_recall"]) == Estimate(0.5, 0.5, 0.5)


def test_a_change_in_set_size():
    assert change(OURS["set_size"], THEIRS["set_size"]).value == pytest.approx((0 + 1) / 2)


def test_the_weakest_of_several_leads():
    assert weakest([Estimate(2, 1, 3), Estimate(3, -1, 7)]) == Estimate(2, -1, 3)


# Four words with two labels each. The similarities are 1 for words 0 and 1, 0 for words 2 and 3,
# and ½ for the four other couples.
WORDS, CLUSTERS = np.eye(4, dtype=int).repeat(2, axis=0), np.array([[0, 1, 0, 1, 0, 0, 1, 1]])


def test_similarity():
    assert likeness.lead_over_most(WORDS, CLUSTERS, [0, 1])(np.ones(8)) == pytest.approx([0.5])
    assert likeness.lead_over_control(WORDS, CLUSTERS, (0, 1), (2, 3))(np.ones(8)) == [1]
    assert likeness.lead_over_control(WORDS, CLUSTERS, (2, 3), (0, 2))(np.ones(8)) == [-0.5]


def test_agreement_between_seeds():
    renumbered, reversed_ = 1 - CLUSTERS, CLUSTERS[:, ::-1]
    seeds = np.vstack([CLUSTERS, renumbered, CLUSTERS, reversed_])
    assert likeness.seed_agreement(WORDS, seeds)(np.ones(8)) == pytest.approx([1, -1])


def test_common_words_are_not_alike_merely_by_being_common():
    rng = np.random.default_rng(0)
    words = np.eye(4, dtype=int).repeat([1000, 1000, 50, 50], axis=0)
    clusters, once = rng.integers(50, size=(10, len(words))), np.ones(len(words))
    assert likeness.lead_over_most(words, clusters, [0, 1])(once).mean() > 0.15
    assert abs(likeness.lead_over_control(words, clusters, (0, 1), (2, 3))(once).mean()) < 0.05
