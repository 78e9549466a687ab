from dataclasses import replace
from functools import partial

import joblib
import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from locative import ClusterLabeller
from locative.datasets.corpora import load_corpus
from locative.errors import NotSupported
from studies import learnt, model_figures, rivals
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


def test_a_rival_of_ones_own_joins_the_tables_and_charts(corpus, monkeypatch):
    monkeypatch.setattr(rivals, "RIVALS", {rivals.CONSTANT: rivals.constant})
    monkeypatch.setattr(rivals, "network", partial(rivals.network, n_networks=1))
    yours = {"logistic": LogisticRegression(), "forest": RandomForestClassifier(5)}
    with joblib.parallel_config(backend="sequential"):
        results = rivals.compare(corpus, yours | {"clusters": ClusterLabeller(10)})
    accuracies = rivals.accuracy_table(results)["Test accuracy"]
    assert (accuracies[list(yours)] > accuracies[rivals.CONSTANT]).all()
    for draw in (model_figures.frontier_figure, model_figures.calibration_figure):
        assert {*yours, "clusters"} <= {line.get_label() for line in draw(results).axes[0].lines}
