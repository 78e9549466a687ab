from dataclasses import replace

import numpy as np
import pytest

from locative.datasets.corpora import load_corpus
from locative.errors import NotSupported
from studies import learnt, rivals
from studies.rivals import RIVALS, Result


@pytest.fixture(scope="module")
def corpus():
    return load_corpus("simulated").sample(250)


@pytest.mark.parametrize("name", RIVALS)
def test_a_rival_gives_shares_and_never_sees_the_scored_labels(corpus, name):
    shares = RIVALS[name](corpus, corpus.train, corpus.validation)
    assert shares.shape == corpus.Y[corpus.validation].shape
    assert np.allclose(shares.sum(axis=1), 1)
    sets = corpus.pairs["prepositions"].to_numpy().copy()
    sets[~corpus.train] = sets[~corpus.train][::-1]
    shuffled = replace(corpus, pairs=corpus.pairs.assign(prepositions=sets))
    assert np.allclose(RIVALS[name](shuffled, corpus.train, corpus.validation), shares)


def oracle(corpus):
    votes = rivals.normalised(corpus.Y)
    return Result(corpus, votes[corpus.validation], votes[corpus.test])


def test_points_come_from_the_validation_rows_alone(corpus):
    perfect = oracle(corpus)
    assert perfect.scores()["accuracy"] > 0.97
    spoilt = Result(corpus, perfect.validation, perfect.test[::-1])
    assert spoilt.points == perfect.points
    assert perfect.interval(less=spoilt).low > 0.3


def test_calibration_error_is_zero_only_for_true_shares(corpus):
    perfect = oracle(corpus)
    assert learnt.calibration_error(perfect) == pytest.approx(0)
    assert learnt.calibration_error(replace(perfect, test=perfect.test[::-1])) > 0.1


def test_familiarity_accounts_for_every_test_pair(corpus):
    assert learnt.by_familiarity({"x": oracle(corpus)})["Test pairs"].sum() == corpus.test.sum()


def test_too_few_pairs_for_feature_groups_is_said(corpus):
    with pytest.raises(NotSupported, match="30 test pairs"):
        learnt.feature_groups(corpus.sample(100))
