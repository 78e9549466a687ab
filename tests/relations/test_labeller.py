import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.cluster import DBSCAN, KMeans
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from locative import ClusterLabeller, GeometricFeatures
from locative.relations.equations import READINGS, likelihoods, select
from locative.relations.labeller import similarity

# The left cluster has counts (4, 1, 0), and the right one (1, 0, 2).
X = np.array([[0], [1], [2], [3], [10], [12]])
Y = np.array([[1, 0, 0], [1, 0, 0], [1, 0, 0], [1, 1, 0], [1, 0, 1], [0, 0, 1]])


def test_equations_1_to_4_by_hand():
    model = ClusterLabeller(2, random_state=0).fit(X, Y)
    assert sorted(model.clusterer_.cluster_centers_.ravel()) == [1.5, 11]
    new = [[6.2], [6.3]]  # either side of the midpoint, 6.25
    assert model.decision_function(new).tolist() == [[1, 0.25, 0], [0.5, 0, 1]]
    assert model.predict(new).tolist() == [[1, 0, 0], [1, 0, 1]]


def test_the_balanced_reading_by_hand():
    model = ClusterLabeller(2, likelihood="balanced", random_state=0).fit(X, Y)
    np.testing.assert_allclose(model.decision_function([[0], [12]]), [[0.8, 1, 0], [0.2, 0, 1]])


def test_equation_5_by_hand():
    found = similarity(np.array([[3, 10, 0], [1, 10, 0]]))
    assert found.tolist() == [[1, 0.75, 0], [0.75, 1, 0], [0, 0, 0]]


def test_rounding_does_not_cost_a_tie():
    assert select(np.array([[0.1 + 0.7]]), 0.8) == 1


@pytest.mark.parametrize("reading", READINGS)
def test_sets_are_never_empty_and_shrink_as_t_rises(reading):
    scores = likelihoods(np.random.default_rng(0).poisson(3, (50, 8)).astype(float), reading)
    sets = np.array([select(scores, t) for t in np.linspace(0, 1, 11)])
    assert (np.diff(sets, axis=0) <= 0).all()
    assert sets.any(axis=2).all()


@pytest.mark.parametrize("reading", READINGS)
def test_a_label_absent_from_training_is_never_predicted(reading):
    model = ClusterLabeller(2, 0.0, reading).fit(X, np.c_[Y, np.zeros(6)])
    assert not model.predict(X)[:, 3].any()


def test_with_more_clusters_than_distinct_rows_each_is_one():
    model = ClusterLabeller(150).fit(np.r_[X, X], np.r_[Y, Y])
    assert len(model.counts_) == 6
    assert (model.predict(X) == Y).all()


class Signs(BaseEstimator):
    def fit(self, X):
        return self

    def predict(self, X):
        return np.where(X[:, 0] < 0, 7, 3)


def test_an_empty_cluster_answers_with_overall_frequencies():
    model = ClusterLabeller(clusterer=Signs(), likelihood="balanced").fit(X, Y)
    assert model.apply([[-1], [1]]).tolist() == [-1, 0]
    assert model.decision_function([[-1]]).tolist() == [[1, 0.2, 0.4]]


@pytest.mark.parametrize("clusterer", [KMeans(2), GaussianMixture(2)])
def test_another_clusterer_is_cloned_and_seeded(clusterer):
    model = ClusterLabeller(clusterer=clusterer, random_state=3).fit(X, Y)
    assert model.predict([[0], [12]]).tolist() == [[1, 0, 0], [1, 0, 1]]
    assert (clusterer.random_state, model.clusterer_.random_state) == (None, 3)


@pytest.mark.parametrize(
    ("options", "labels", "message"),
    [
        ({"likelihood": "other"}, Y, "likelihood must be"),
        ({"threshold": 2}, Y, "threshold"),
        ({"n_clusters": 0}, Y, "n_clusters"),
        ({"clusterer": DBSCAN()}, Y, "no `predict`"),
        ({}, 2 * Y, "0/1 matrix"),
        ({}, Y[:, 0], "0/1 matrix"),
    ],
)
def test_bad_input_is_refused(options, labels, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ClusterLabeller(**options).fit(X, labels)


def test_it_works_in_a_searched_pipeline(small_study):
    corpus = small_study.corpus
    pipeline = make_pipeline(GeometricFeatures(), StandardScaler(), ClusterLabeller(random_state=0))
    search = GridSearchCV(clone(pipeline), {"clusterlabeller__n_clusters": [1, 30]}, cv=2)
    assert search.fit(corpus.pairs, corpus.Y).best_params_ == {"clusterlabeller__n_clusters": 30}
