from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.base import clone

from locative.concepts import annotator as module
from locative.concepts import svm
from locative.concepts.annotator import PAPER, ConceptAnnotator, Settings
from locative.concepts.kernels import combine
from locative.concepts.ontology import Concept, Ontology
from locative.errors import InputError
from locative.metrics import mf_concepts


def fitted(corpus, **settings):
    train = corpus.rows("train")
    annotator = ConceptAnnotator(corpus.ontology, Settings(**{"n": 2} | settings))
    return annotator.fit(corpus.features[train], corpus.table[train])


def test_it_learns_from_text_with_default_thresholds(corpus):
    annotator = fitted(corpus)
    chosen = annotator.predict(corpus.features[corpus.rows("test")])
    assert mf_concepts(corpus.truth("test"), chosen[corpus.scored]) > 0.9
    assert np.isnan(annotator.held_out_).tolist() == [False] * 5 + [True]
    assert not chosen["unicorn"].any()


@pytest.mark.parametrize("kernel", ["cchik", "cdk"])
def test_the_shared_kernel_matrix_changes_nothing(corpus, monkeypatch, kernel):
    expected = fitted(corpus, kernel=kernel).respond(corpus.features)
    monkeypatch.setattr(module, "TABLE_ROWS", 0)
    assert_allclose(fitted(corpus, kernel=kernel).respond(corpus.features), expected, atol=1e-6)


def test_it_clones_and_writes_only_where_it_is_told(corpus, monkeypatch, tmp_path):
    monkeypatch.setenv("LOCATIVE_CACHE", str(tmp_path / "cache"))
    annotator = fitted(corpus)
    assert not list(tmp_path.iterdir())
    copy = clone(annotator).set_params(cache=tmp_path / "fits")
    assert copy.settings == annotator.settings and not hasattr(copy, "arrays_")
    assert list(copy.fit(corpus.features, corpus.table).predict(corpus.features)) == [
        *copy.classes_
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["fits"]


def test_only_cdk_reads_urls(corpus):
    image = corpus.features[:2].mean(axis=0, keepdims=True)  # half dog, half cat
    dog = {
        kernel: [
            fitted(corpus, kernel=kernel).respond(image, [url]).probability[0, 0]
            for url in ("dog.jpg", "beach.jpg")
        ]
        for kernel in ("cchik", "cdk")
    }
    assert dog["cchik"][0] == dog["cchik"][1]
    assert dog["cdk"][0] > 2 * dog["cdk"][1]


@pytest.mark.parametrize(
    ("settings", "concept", "positives", "negatives"),
    [
        ({}, "sand", [3], [0, 1, 4]),  # a beach is made of sand, so is no negative
        ({"negatives": False}, "sand", [3], [0, 1, 2, 4]),
        ({"unlisted": False}, "sand", [3], [0, 1]),
        ({}, "animal", [0, 1], [2, 3, 4]),
        ({}, "dog", [0], [1, 2, 3, 4]),
    ],
)
def test_the_ontology_chooses_examples(
    corpus, monkeypatch, settings, concept, positives, negatives
):
    asked, sweep = [], module.sweep
    monkeypatch.setattr(module, "sweep", lambda f, t, **k: asked.extend(t) or sweep(f, t, **k))
    text = pd.DataFrame({"text": ["poodle", "cat", "beach", "sand", "a hot dog"]})
    ConceptAnnotator(corpus.ontology, Settings(n=1, **settings)).fit(corpus.features[:5], text)
    (task,) = (t for t in asked if t["seed"][1] == corpus.ontology.names.index(concept))
    assert (task["positives"].tolist(), task["negatives"].tolist()) == (positives, negatives)


@pytest.mark.parametrize("positives", [2, 3, 30])
@pytest.mark.parametrize("fold", range(5))
def test_no_training_image_is_used_to_calibrate(monkeypatch, positives, fold):
    # Under an identity kernel, an SVM gives every image that it has not seen the same margin.
    given = []
    monkeypatch.setattr(svm, "platt", lambda *arguments: given.extend(arguments) or (1, 0))
    options = {"data": np.eye(60), "precomputed": True, "context": None, "draws": 2000, "C": 1}
    svm.fit_machine(np.arange(positives), np.arange(positives, 60), (0, fold), **options)
    margins, positive, _ = given
    assert positive.any() and not positive.all()
    assert np.ptp(margins) == 0


def test_scores_on_a_small_collection_average_to_the_rate_of_mentions():
    text, found = pd.DataFrame({"text": ["dog"] * 36 + ["nothing"] * 24}), []
    for seed in range(6):
        noise = combine({"noise": np.random.default_rng(seed).random((260, 200))})
        annotator = ConceptAnnotator(Ontology([Concept("dog")])).fit(noise[:60], text)
        found.append([annotator.respond(noise[60:]).probability.mean(), annotator.held_out_[0]])
    assert_allclose(np.mean(found, axis=0), [0.6, 0.5], atol=0.06)


def test_the_papers_svms_vote_when_they_respond_positively_and_read_no_text(corpus):
    annotator = ConceptAnnotator(corpus.ontology, replace(PAPER, n=1))
    annotator.fit(corpus.features, corpus.table)
    blends = np.linspace(corpus.features[0], corpus.features[2], 200)
    probability, votes = annotator.respond(blends, table=pd.DataFrame({"text": ["unicorn"] * 200}))
    assert ((probability > 0.4) & (probability < 0.5)).any()
    assert_array_equal(votes, probability > 0.5)
    assert not probability[:, -1].any()


def test_a_new_images_own_text_counts(corpus):
    text = pd.DataFrame({"caption": ["and a cat", ""]})
    chosen = fitted(corpus).predict(corpus.features[[2, 2]], table=text)
    assert chosen[["beach", "cat", "animal"]].to_numpy().tolist() == [[1, 1, 1], [1, 0, 0]]


def test_platt_by_hand():
    # Eight a side: the targets are 9/10 and 1/10, so a margin of 1 has log-odds ln 9.
    margins = np.repeat([1.0, -1.0], 8)
    assert_allclose(svm.platt(margins, margins > 0), [np.log(9), 0], atol=1e-4)


def test_platt_at_the_draws_own_ratio_by_hand():
    # Margins that say nothing leave the mean target: (8 * 9/10 + 98 * 1/100) / 106.
    _, offset = svm.platt(np.zeros(20), np.arange(20) < 10, (8, 98))
    assert_allclose(expit(offset), 8.18 / 106, atol=1e-4)


def test_the_papers_scores_follow_the_draw_and_its_mentions_are_literal():
    noise = combine({"noise": np.random.default_rng(0).random((400, 200))})
    text = pd.DataFrame({"text": ["dog"] * 40 + ["cat"] * 80 + ["poodle"] * 80})
    ontology = Ontology([Concept("dog", kinds=["poodle"]), Concept("cat")])
    annotator = ConceptAnnotator(ontology, replace(PAPER, m=100)).fit(noise[:200], text)
    means = annotator.respond(noise[200:]).probability.mean(axis=0)
    assert_allclose(means, [40 / 240, 80 / 280], atol=0.04)  # each beside 200 negatives


def test_a_concept_with_one_image_is_not_made_likelier_than_the_others(corpus):
    table = corpus.table.assign(text=["unicorn", *corpus.table["text"][1:]])
    annotator = ConceptAnnotator(corpus.ontology, replace(PAPER, n=1)).fit(corpus.features, table)
    assert annotator.respond(corpus.features).probability[:, -1].max() < 0.01


def test_held_out_tuning_changes_only_the_thresholds(corpus):
    annotator, train = fitted(corpus), corpus.rows("train")
    before = annotator.respond(corpus.features)
    annotator.tune_held_out(corpus.features[train], corpus.table[train], corpus.truth("train"))
    assert len(annotator.thresholds.probability) == len(corpus.ontology.names)
    assert_array_equal(annotator.respond(corpus.features), before)
    assert (
        mf_concepts(corpus.labels[corpus.scored], annotator.annotate(before)[0][corpus.scored])
        > 0.9
    )


def test_training_on_dask_gives_the_same_model(corpus, monkeypatch, tmp_path):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    expected = fitted(corpus).respond(corpus.features)
    options = {
        "host": "127.0.0.1",
        "protocol": "tcp",
        "processes": False,
        "dashboard_address": None,
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        monkeypatch.setenv("LOCATIVE_DASK", cluster.scheduler_address)
        monkeypatch.setenv("LOCATIVE_CACHE", str(tmp_path / "fresh"))
        assert_array_equal(fitted(corpus).respond(corpus.features), expected)
        assert cluster.scheduler.n_tasks > 0


def test_text_that_mentions_nothing_is_refused(corpus):
    with pytest.raises(InputError, match="No concept can be learnt"):
        fitted(replace(corpus, table=corpus.table.assign(text="", url="")))


@pytest.mark.parametrize("wrong", [{"n": 11}, {"m": 0}, {"gamma": 1}, {"kernel": "rbf"}])
def test_settings_out_of_range_are_refused(wrong):
    with pytest.raises(InputError, match=f"{next(iter(wrong))} must be"):
        Settings(**wrong)
