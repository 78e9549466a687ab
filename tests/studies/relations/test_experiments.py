from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from locative import ClusterLabeller
from locative.errors import InputError, NotSupported
from locative.relations.corpus import DEPTH_COLUMNS
from locative.relations.paper import make_features
from studies.relations import audit, paper_tables
from studies.relations.claims import findings, judge
from studies.relations.experiments import Study
from studies.relations.forest import forest_scores
from studies.relations.protocol import Protocol
from studies.relations.search import at_set_size, choose, elbow
from studies.relations.synonyms import near_synonyms


def test_no_image_is_in_two_splits(small_study):
    c = small_study.corpus
    train, validation, test = (set(c.pairs["image"][m]) for m in (c.train, c.validation, c.test))
    assert len(train) + len(validation) + len(test) == len(train | validation | test)
    by_pair = c.resplit("pair")
    assert (by_pair.test.sum(), by_pair.validation.sum()) == (240, 192)
    with pytest.raises(InputError, match="cannot be split"):
        replace(c, pairs=c.pairs.assign(image="one"))


def test_the_grid_has_the_papers_size():
    assert len(Protocol().ks) * len(Protocol().ts) == 342


def test_the_elbow_and_the_threshold_by_hand():
    sizes = {10: 9, 20: 4, 30: 3, 40: 2.8}
    assert elbow(pd.Series(sizes)) == 20
    rows = [(k, t, "r", size / (1 + t)) for k, size in sizes.items() for t in (0, 1, 3)]
    grid = pd.DataFrame(rows, columns=["k", "t", "likelihood", "set_size"])
    assert choose(grid, set_size=2.2)[["k", "t"]].to_numpy().tolist() == [[20, 1]]


def test_equal_set_size_by_hand():
    assert at_set_size(np.array([[1, 0.2, 0.6], [0.4, 1, 0]]), 1.5).tolist() == [
        [1, 0, 1],
        [0, 1, 0],
    ]
    assert at_set_size(np.array([[1, 1], [1, 0]]), 1).tolist() == [[1, 0], [1, 0]]


def test_the_forest_has_a_row_for_each_label_of_a_pair():
    X, Y = np.zeros((2, 1)), np.array([[1, 0, 1], [1, 0, 0]])
    assert forest_scores(X, Y, X, seed=0, bootstrap=False)[0] == pytest.approx([2 / 3, 0, 1 / 3])


def test_one_fit_serves_every_threshold_and_reading(small_study):
    c, grid = small_study.corpus, small_study.grid("GloVe+GF")
    for reading, t in (("within_cluster", 0.3), ("balanced", 0.7)):
        labeller = ClusterLabeller(50, t, reading, n_init=2, random_state=0)
        model = make_pipeline(make_features("GloVe+GF", c), labeller)
        model.fit(c.pairs[c.train], c.Y[c.train])
        expected = model.score(c.pairs[c.validation], c.Y[c.validation])
        row = grid.query("k == 50 and t == @t and likelihood == @reading")
        assert row["accuracy"].item() == pytest.approx(expected)


def test_the_search_never_sees_test_labels(small_study):
    c = small_study.corpus
    spoilt = [("near",) if t else p for t, p in zip(c.test, c.pairs["prepositions"], strict=True)]
    other = Study(replace(c, pairs=c.pairs.assign(prepositions=spoilt)), small_study.protocol)
    pd.testing.assert_frame_equal(other.grid("GF"), small_study.grid("GF"))
    assert other.set_size == small_study.set_size


@pytest.mark.parametrize(
    ("features", "reading", "reference"),
    [
        ("GloVe", "within_cluster", (0.482, 0.516, 0.25)),
        ("GF", "within_cluster", (0.394, 0.430, 0.19)),
        ("GloVe+GF", "within_cluster", (0.485, 0.520, 0.25)),
        ("GloVe+GF", "balanced", (0.222, 0.269, 0.45)),
    ],
)
def test_vrd_scores_match_an_independent_implementation(vrd_corpus, features, reading, reference):
    study = Study(vrd_corpus, Protocol(refits=8))
    settings = study.paper_settings().query("features == @features and likelihood == @reading")
    scores = study.test_scores(settings)[["accuracy", "f1", "macro_recall"]].mean()
    assert tuple(scores) == pytest.approx(reference, abs=0.02)


def test_a_sample_keeps_its_size_when_an_image_is_on_both_sides(small_study):
    c = small_study.corpus
    mixed = replace(c, pairs=c.pairs.assign(split=np.resize(["train", "train", "test"], 1200)))
    assert len(mixed.sample(300).pairs) == 300


def test_equal_readings_are_not_told_apart():
    marks = pd.DataFrame(
        {"mark": [0.5, 0.1, 0.1]}, [paper_tables.PAPER, *paper_tables.SOURCES.values()]
    )
    assert "cannot tell" in paper_tables.likelier_reading(marks, "toy")
    marks.loc[paper_tables.BALANCED] = 0.4
    assert "very likely do not" in paper_tables.likelier_reading(marks, "toy")


def test_too_few_rows_are_not_available(small_study):
    study = Study(small_study.corpus.sample(100), small_study.protocol)
    assert study.ks == [10, 50]
    with pytest.raises(NotSupported, match="too few for 150 clusters"):
        study.refits("GF")


def test_tables_set_the_paper_beside_our_mean_and_spread(small_study):
    scores = small_study.test_scores(small_study.paper_settings())
    table = paper_tables.table_4(scores)
    ours = scores.query("features == 'GF' and likelihood == 'balanced'")["accuracy"]
    assert table.loc[("GF", paper_tables.PAPER), "Accuracy"] == 0.229
    found = table.loc[("GF", paper_tables.BALANCED), ["Accuracy", "Accuracy sd"]].tolist()
    assert found == pytest.approx([ours.mean(), ours.std()])
    recalls = small_study.test_recalls(small_study.paper_settings())
    means = paper_tables.mean_recalls(recalls, small_study.forest_recalls())
    macro = scores.query("features == 'GF' and likelihood == 'balanced'")["macro_recall"]
    assert means.loc[("Macro", paper_tables.BALANCED), "GF"] == pytest.approx(macro.mean())


def test_near_synonyms_by_hand():
    matrix = [[1, 0.8, 0.5], [0.8, 1, 0.6], [0.5, 0.6, 1]]
    frame = pd.DataFrame(matrix, index=list("abc"), columns=list("abc"))
    assert near_synonyms(frame, 0.6).to_numpy().tolist() == [["a, b", 0.8]]
    assert near_synonyms(frame, 0.5)["Group"].tolist() == ["a, b, c"]


def test_verdicts_follow_the_corpus(small_study):
    """Labels that depend on the classes alone, then on the boxes alone, flip the verdict."""
    c = small_study.corpus
    pairs = c.pairs.drop(columns=DEPTH_COLUMNS)
    for cue, outcome in (
        (pairs["subject"] < "dog", "holds"),
        (pairs["subject_xmin"] < pairs["object_xmin"], "does not hold"),
    ):
        labelled = pairs.assign(prepositions=[("a",) if yes else ("b",) for yes in cue])
        verdicts = judge(Study(replace(c, pairs=labelled), small_study.protocol))
        assert {v.outcome for v in verdicts if v.claim == "Language beats geometry"} == {outcome}
        groups = findings(verdicts).split("- **")
        assert next(g for g in groups if "Language beats" in g).startswith(outcome.capitalize())
        depth = [v.outcome for v in verdicts if v.claim == "Depth helps"]
        assert depth == ["not testable on this corpus"]


def test_the_audit_finds_the_three_slips():
    assert audit.audit().query("not Agree")["Prose"].tolist() == [3.7, 0.335, 10]
