from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import locative
from locative.errors import InputError

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def street():
    return locative.read_pairs(EXAMPLES / "street.csv")


def test_predict_agrees_with_the_model_across_blocks(street, monkeypatch):
    monkeypatch.setattr("locative.workflow.BLOCK", 2)
    model = locative.ready_model()
    result = locative.predict(street.set_axis([7, 5, 5]), balanced=True)
    sets = locative.label_matrix(result["predicted"], model.labels_)
    assert np.array_equal(sets, model.predict(street, point="balanced"))
    assert result.index.tolist() == [7, 5, 5]


def test_a_table_made_in_memory_is_checked(street):
    with pytest.raises(InputError, match="Row 1: the subject's box .* reversed"):
        locative.predict(street.assign(subject_xmin=[130, 500, 430]))
    with pytest.raises(InputError, match="Give a pairs table"):
        locative.predict(street.drop(columns="object"))


def test_scores_and_baselines_by_hand(street):
    """The model says "on" for the cyclist. Training says "near" twice, and "on" once for her."""
    pairs = street.iloc[[0, 1, 1, 0, 0]].assign(
        split=["train", "train", "train", "test", "test"],
        prepositions=[("on",), ("near",), ("near",), ("on",), ("on", "near")],
    )
    scores = locative.evaluate(pairs)
    assert (scores["pairs"], scores["accuracy"], scores["macro_recall"]) == (2, 0.75, 0.5)
    assert scores["baselines"]["constant"]["accuracy"] == 0.25
    assert scores["baselines"]["class pair"]["accuracy"] == 0.75
    assert scores["baselines_learnt_from"] == "the train rows"


def test_with_no_split_every_labelled_row_is_scored(street):
    pairs = street.assign(prepositions=[("on",), ("sur",), ()])
    with pytest.warns(UserWarning) as caught:
        scores = locative.evaluate(pairs)
    assert "Left out 1 pairs" in str(caught[0].message)
    assert "never gives 'sur'" in str(caught[1].message)
    assert (scores["rows"], scores["accuracy"]) == ("all", 0.5)
    assert scores["baselines_learnt_from"] == "the model's training pairs"


def test_fit_never_sees_the_test_rows():
    pairs = locative.read_pairs(EXAMPLES / "simulated.csv")
    secret = pd.Series([("secret",)] * len(pairs))
    pairs["prepositions"] = pairs["prepositions"].mask(pairs["split"] == "test", secret)
    assert "secret" not in locative.fit(pairs, "paper").labels_
    with pytest.raises(InputError, match="No row's split is train"):
        locative.fit(pairs.assign(split="test"))
