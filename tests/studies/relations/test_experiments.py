from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from sklearn.pipeline import make_pipeline

from locative import ClusterLabeller, load_corpus
from locative.errors import InputError, NotSupported
from locative.fitted.measures import PEOPLE
from locative.relations.paper import make_features
from studies.relations import audit, figures, paper_tables
from studies.relations.experiments import Study
from studies.relations.forest import forest_scores
from studies.relations.protocol import Protocol
from studies.relations.reruns import RESULTS, as_shown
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


def test_the_stored_protocol_is_what_the_code_gives(vrd_corpus):
    """The whole takes an hour, so a few of its cells are fitted again."""
    study = Study(vrd_corpus, replace(Protocol.named("paper"), ks=(150,)))
    settings = study.paper_settings()
    cheap = settings.query("features in ('GloVe', 'GF')")
    single = study.test_scores(settings.query("features == @study.full"), n_init=1)
    fresh = {
        "table-3": paper_tables.table_3(study.validation_scores(cheap), study.corpus),
        "restarts": paper_tables.restarts(single.assign(restarts=1)),
    }
    for name, table in fresh.items():
        kept = as_shown(pd.read_csv(RESULTS / "paper" / f"{name}.csv")).loc[table.index]
        pd.testing.assert_frame_equal(table, kept, atol=0.001, check_dtype=False, check_names=False)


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
    table = paper_tables.table_4(scores, small_study.corpus)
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


def test_a_table_says_how_many_clusters_have_members(small_study):
    c = small_study.corpus
    few = c.pairs.assign(subject=np.resize(["cat", "dog", "cow"], len(c.pairs)), object="sofa")
    study = Study(replace(c, pairs=few), small_study.protocol)
    settings = study.paper_settings().query("features in ('GloVe', 'GF')")
    tables = (
        paper_tables.table_3(study.validation_scores(settings), c),
        paper_tables.table_4(study.test_scores(settings), c),
    )
    for table in tables:
        assert table.loc["GloVe", "k, t"].tolist() == ["150, 0.6", *["3 of 150, 0.6"] * 2]
        assert set(table.loc["GF", "k, t"]) == {"150, 0.6"}


def test_table_5_keeps_the_training_counts_and_the_corpuss_own_words(small_study):
    c = replace(small_study.corpus, originals={"near": "près de"})
    recalls = small_study.test_recalls(small_study.paper_settings())
    table = paper_tables.table_5(recalls, small_study.forest_recalls(), c)
    fitted = sum("near" in words for words in c.pairs["prepositions"][c.development])
    assert table.loc["près de (near)", "Training labels"].tolist() == [1820, fitted, fitted]


def test_the_tables_gain_rows_for_people(small_study):
    """Two people judge each pair, and the second always adds one word."""
    pairs = small_study.corpus.pairs.assign(prepositions=[("near",)] * 1200)
    second = pairs.assign(annotator="b", prepositions=[("near", "on")] * 1200)
    corpus = load_corpus(pd.concat([pairs.assign(annotator="a"), second], ignore_index=True))
    study = Study(corpus, small_study.protocol)
    table = paper_tables.table_4(study.test_scores(study.paper_settings()[:2]), corpus)
    assert table.xs(PEOPLE, level=1)[["Accuracy", "Recall"]].to_numpy().tolist() == [[0.5, 0.75]]


def test_the_step_to_depth_by_hand():
    steps = [("GloVe+GF", 0.6, 0.2), ("GloVe+GF", 0.5, 0.21), ("GloVe+GF+DF", 0.5, 0.25)]
    rows = [(reading, *step) for step in steps for reading in paper_tables.SOURCES]
    scores = pd.DataFrame(rows, columns=["likelihood", "features", "t", "accuracy"])
    table = paper_tables.depth_and_threshold(scores)
    assert table.loc[paper_tables.BALANCED].tolist() == pytest.approx([5, 25])
    assert table.loc[paper_tables.PAPER].iloc[1] == pytest.approx(9.6, abs=0.05)


def test_a_weight_scales_only_the_word_vectors(small_study):
    def spreads(X, Y, X_held_out):
        return X.std(axis=0)

    (found,) = small_study.run(spreads, "GloVe+GF", [{}], final=True, weight=0.25)
    assert found == pytest.approx([0.25] * 100 + [1] * 13)


@pytest.mark.parametrize("n", [22, 50])
def test_figure_5_can_be_read_with_many_prepositions(n):
    names = [f"on the far side of {i}" for i in range(n)]
    figure = figures.figure_5(pd.DataFrame(np.eye(n), names, names))
    FigureCanvasAgg(figure).draw()
    cells, *bar = figure.axes
    assert (len(cells.texts), len(bar)) == ((n * n, 0) if n == 22 else (0, 1))
    for labels in (cells.get_xticklabels(), cells.get_yticklabels()):
        boxes = [label.get_window_extent() for label in labels]
        assert len(boxes) == n
        assert not any(a.overlaps(b) for a, b in pairwise(boxes))


def test_the_audit_finds_the_three_slips():
    assert audit.audit().query("not agree")["prose"].tolist() == [3.7, 0.335, 10]
