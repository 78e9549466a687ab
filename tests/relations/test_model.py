"""The estimators in scikit-learn's own tools."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate

import locative
from locative.datasets.simulated import simulate_scenes
from locative.metrics import accuracy
from locative.relations.names import VOC_CLASSES

QUICK = {"n_networks": 1, "hidden": (8,)}


@pytest.fixture(scope="module")
def scenes():
    pairs = simulate_scenes(150)
    labels = sorted(set().union(*pairs["prepositions"]) - {"none"})
    Y = pd.DataFrame(locative.label_matrix(pairs["prepositions"], labels), columns=labels)
    return pairs.drop(columns="prepositions"), Y


def estimator(name):
    vectors = locative.glove(VOC_CLASSES)
    if name == "pipeline":
        return locative.paper_pipeline("GloVe+GF", vectors, n_clusters=10, random_state=0)
    return locative.RelationModel(name, vectors=vectors, network=QUICK)


@pytest.mark.parametrize("name", ["best", "paper", "pipeline"])
def test_cross_validation_and_search_by_image(scenes, name):
    X, Y = scenes
    folds, model = GroupKFold(2), estimator(name)
    found = cross_validate(clone(model), X, Y, groups=X["image"], cv=folds, error_score="raise")
    assert (found["test_score"] > 0.15).all()
    seed = "clusterlabeller__random_state" if name == "pipeline" else "random_state"
    search = GridSearchCV(model, {seed: [0]}, cv=folds).fit(X, Y, groups=X["image"])
    assert search.best_score_ == pytest.approx(found["test_score"].mean())
    assert search.classes_.tolist() == list(Y)


@pytest.mark.parametrize("name", ["paper", "pipeline"])
def test_every_form_of_the_labels_gives_one_score(scenes, name):
    X, Y = scenes
    model = estimator(name).fit(X, Y)
    expected = accuracy(Y, model.predict(X))
    for form in (Y, Y.to_numpy(), csr_array(Y.to_numpy())):
        assert model.score(X, form) == expected


def test_names_come_from_labels_or_from_the_sets(scenes):
    X, Y = scenes
    named = estimator("paper").fit(X, csr_array(Y.to_numpy()), labels=list(Y))
    assert named.labels_ == list(Y)
    sets = ["|".join(Y.columns[row > 0]) or "none" for row in Y.to_numpy()]
    from_sets = estimator("paper").fit(X, sets, labels=list(Y))
    assert np.array_equal(named.predict(X), from_sets.predict(X))
    with pytest.raises(locative.InputError, match="different labels"):
        estimator("paper").fit(X, Y.to_numpy(), labels=["on"])


def test_label_matrix_reads_text_as_a_file_has_it():
    Y = locative.label_matrix(["on|near", "in", np.nan, ("near",)], ["in", "near", "on"])
    assert Y.tolist() == [[0, 1, 1], [1, 0, 0], [0, 0, 0], [0, 1, 0]]


def test_a_loaded_model_reports_its_parameters(scenes, tmp_path):
    model = estimator("best").set_params(random_state=7).fit(*scenes)
    locative.save_relation_model(model, tmp_path / "m")
    loaded = locative.load_relation_model(tmp_path / "m")
    assert (loaded.kind, loaded.network, loaded.random_state) == ("best", QUICK, 7)
    assert np.array_equal(clone(loaded).fit(*scenes).predict(scenes[0]), model.predict(scenes[0]))
