from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logit
from sklearn.base import clone
from sklearn.linear_model import Ridge

from locative.concepts import tagger as module
from locative.concepts.baselines import by_concept
from locative.concepts.ontology import Concept, Edge, Ontology
from locative.concepts.tagger import ConceptTagger, ridge
from locative.errors import InputError
from locative.metrics import mf_concepts

NAMES = ["dog", "cat", "kite", "animal"]
ONTOLOGY = Ontology([*map(Concept, NAMES)], [Edge(n, "is-a", "animal") for n in NAMES[:2]])


@pytest.fixture
def world():
    """Simulated: a concept raises its own number. Half the dogs and cats are mentioned, no kite."""
    rng = np.random.default_rng(0)
    Y = rng.random((600, 3)) < 0.2
    Y = np.c_[Y, Y[:, :2].any(axis=1)]
    whole = np.c_[0.06 * Y, np.zeros((600, 20))] + rng.normal(0, 0.01, (600, 24))
    X = np.c_[whole, 0.03 + 0.08 * Y + rng.normal(0, 0.01, Y.shape)]
    said = Y[:, :2] & (rng.random((600, 2)) < 0.5)
    table = pd.DataFrame({"text": [" ".join(["see", *np.compress(row, NAMES)]) for row in said]})
    tagger = ConceptTagger(ONTOLOGY, np.eye(4, 24))
    return SimpleNamespace(X=X, Y=pd.DataFrame(Y, columns=NAMES), table=table, tagger=tagger)


def test_leaving_one_out_is_fitting_without_it():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 5)), rng.random((12, 1))
    centred, model = (
        X - X.mean(axis=0),
        Ridge(module.RIDGE * X.var(axis=0).sum(), fit_intercept=False),
    )
    without = model.fit(centred[1:], (y - y.mean())[1:, 0]).predict(centred[:1])
    assert_allclose(ridge(X, y)[1][0], without)


def test_it_finds_what_captions_leave_unsaid_and_what_none_mentions(world):
    chosen = world.tagger.fit(world.X[:400], world.table[:400]).predict(world.X[400:])
    assert mf_concepts(world.Y[400:], chosen) > 0.95
    scores = world.tagger.predict_proba(world.X[400:])
    assert_allclose(scores.mean(), world.Y[400:].mean(), atol=0.05)
    assert (scores["animal"] >= scores[["dog", "cat"]].max(axis=1)).all()


def test_a_name_that_the_encoder_does_not_know_is_learnt_from_the_text(world):
    world.X[:, 24:] = 0.02
    tagger = ConceptTagger(ONTOLOGY, np.zeros((4, 24))).fit(world.X[:400], world.table[:400])
    chosen = tagger.predict(world.X[400:])
    assert mf_concepts(world.Y[400:][["dog", "cat"]], chosen[["dog", "cat"]]) > 0.9
    assert not chosen["kite"].any()


def test_shuffled_text_scores_as_chance_and_puts_a_concept_nowhere(world):
    assert world.tagger.fit(world.X, world.table).held_out_[:2].min() > 0.9
    shuffled = world.table.sample(frac=1, random_state=0)
    assert_allclose(world.tagger.fit(world.X, shuffled).held_out_[:2], 0.5, atol=0.12)
    assert not world.tagger.predict(world.X)[["dog", "cat"]].any(axis=None)


def test_the_expected_f1_tells_a_concept_that_is_hard_to_see(world):
    noise = np.random.default_rng(1).normal(0, 0.045, (600, 2))
    world.X[:, [1, 25]] += noise  # the cat's two numbers
    tagger = world.tagger.fit(world.X[:400], world.table[:400])
    found = by_concept(world.Y[400:], tagger.predict(world.X[400:]))["f1"]
    assert found["cat"] < found["dog"] - 0.2
    assert_allclose(tagger.expected_f1_[:2], found[:2], atol=0.15)


def test_a_new_images_text_shifts_its_odds(world):
    tagger, X = world.tagger.fit(world.X, world.table), world.X[[0] * 4]
    table = pd.DataFrame({"text": ["", "a kite", "", "nice"], "tags": ["", "", "kite", ""]})
    shifts = logit(tagger.predict_proba(X, table)["kite"]) - logit(tagger.predict_proba(X)["kite"])
    assert_allclose(shifts, [0, 3.5, 1.5, 0], atol=1e-6)


def test_many_labels_move_a_concept_further_than_few(world):
    def shift(count):
        tagger = clone(world.tagger).fit(world.X, world.table)
        before = tagger.arrays_["shift"].copy()
        tagger.tune_held_out(world.X, world.table, world.Y[:count].assign(dog=False))
        return tagger.arrays_["shift"] - before

    few, many = shift(30), shift(600)
    assert many[0] - many[1] < few[0] - few[1] < 0


def test_it_clones_and_gives_the_same_again(world):
    first = world.tagger.fit(world.X, world.table).predict_proba(world.X)
    assert_array_equal(clone(world.tagger).fit(world.X, world.table).predict_proba(world.X), first)
    assert list(first) == list(world.tagger.classes_)


def test_mistakes_are_refused(world):
    with pytest.raises(InputError, match="No concept can be learnt"):
        world.tagger.fit(world.X, world.table.assign(text="nothing"))
    with pytest.raises(InputError, match="600 images but 5 rows"):
        world.tagger.fit(world.X, world.table[:5])
    with pytest.raises(InputError, match="from `encode_images`"):
        world.tagger.fit(world.X[:, :24], world.table)


def test_labels_are_matched_to_rows_by_their_index(world):
    def bias(table, labels):
        tagger = clone(world.tagger).fit(world.X, table)
        return tagger.tune_held_out(world.X, table, labels).arrays_["shift"]

    twice = [*range(300)] * 2
    plain = bias(world.table, world.Y)
    assert_allclose(bias(world.table, world.Y[::-1]), plain, atol=1e-6)
    assert_array_equal(bias(world.table.set_axis(twice), world.Y.set_axis(twice)), plain)
    mistakes = {
        "index lacks": (world.table, world.Y.rename({0: 600})),
        "index repeats": (world.table.set_axis(twice), world.Y[:50]),
        "'wolf' must be": (world.table, world.Y.assign(wolf=True)),
        "'dog' must be": (world.table, world.Y.assign(dog=np.nan)),
    }
    for message, arguments in mistakes.items():
        with pytest.raises(InputError, match=message):
            bias(*arguments)
