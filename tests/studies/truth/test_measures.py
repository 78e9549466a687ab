import numpy as np
import pandas as pd
import pytest

import locative
from locative.datasets.vsr import read_vsr
from locative.errors import DataUnavailable
from locative.relations.corpus import PAIR_COLUMNS
from locative.relations.names import fingerprints
from locative.verdicts import FAILS, HOLDS, INCONCLUSIVE
from studies.truth import card, comparison, evidence, measures
from studies.truth.comparison import Said
from studies.truth.rule import MEANINGS, rule

CUPS = pd.DataFrame(
    [
        ["a", 100, 100, "cup", x, y, x + 10, y + 10, "table", 30, 50, 70, 80]
        for x, y in [(45, 42), (0, 0)]
    ],
    columns=PAIR_COLUMNS,
)


def test_accuracy_precision_and_recall_by_hand():
    found = measures.judged([1, 1, 1, 0, 0], [1, 0, 0, 1, 0])
    assert found == pytest.approx({"Accuracy": 2 / 5, "Precision": 1 / 2, "Recall": 1 / 3})


def test_a_senseless_speaker_is_caught():
    def always(*meanings):
        return lambda pairs: pd.DataFrame(
            [[m in meanings for m in MEANINGS]] * len(pairs), columns=MEANINGS
        )

    assert list(measures.sense(always("on", "left"), CUPS).values()) == [0.5, 1, 1, 2]
    assert list(measures.sense(lambda pairs: rule(pairs) > 0.5, CUPS).values())[:3] == [0, 0, 0]


def test_a_label_implies_its_converse_and_denies_its_reverse():
    found = evidence.from_people(CUPS[:1].assign(prepositions=[("over",)]))
    pro, con = (pd.DataFrame(side, columns=evidence.HEADS) for side in (found.pro, found.con))
    assert found.pairs["subject"].tolist() == ["cup", "table"]
    assert pro[["above", "under"]].to_numpy().tolist() == [[1, 0], [0, 1]]
    assert con[["above", "under"]].to_numpy().tolist() == [[0, 1], [1, 0]]
    assert not (pro["left"] + con["left"]).any()


def test_the_verdicts_see_a_planted_effect_and_no_null_one():
    rng = np.random.default_rng(0)
    true = rng.random(400) < 0.5
    test = pd.DataFrame({"image": np.arange(400) // 2, "true": true})
    coin, good = (Said("", true ^ (rng.random((1, 400)) < errors)) for errors in (0.5, 0.05))
    said = {"within_cluster": good, "balanced": coin, "forest": coin, "rule": coin}
    said["ready"] = Said("", rng.random((1, 400)) < 0.5)
    found = {verdict.name: verdict.outcome for verdict in comparison.verdicts(test, said)}
    assert {
        found[f"truth-{key}-within_cluster"] for key in ("found", "true", "forest", "rule")
    } == {HOLDS}
    assert {outcome for name, outcome in found.items() if "balanced" in name} == {FAILS}
    assert found["truth-ready"] == INCONCLUSIVE


def test_the_ready_model_meets_its_bars_on_vrd(vrd_corpus):
    test = vrd_corpus.pairs[vrd_corpus.test]
    assert not np.isin(fingerprints(test), locative.ready_model().predictor_.seen).any()
    scores = card.without_names(test).loc["Neither"]
    assert scores["Labels found"] > 0.90 and scores["First word"] > 0.61


def test_the_ready_model_meets_its_bars_on_vsr():
    try:
        vsr = read_vsr()
    except DataUnavailable:
        pytest.skip("VSR or COCO's boxes are not on this machine")
    shared = vsr[vsr["image"].isin(vsr["image"][vsr["split"] == "test"])]
    assert not np.isin(fingerprints(shared), locative.ready_model().predictor_.seen).any()
    test = measures.statements(vsr[vsr["split"] == "test"])
    scores = measures.judged(test["true"], measures.stated(comparison.ready_says(test), test))
    assert len(test) == 1483
    assert scores["Accuracy"] > 0.78 and scores["Precision"] > 0.80 and scores["Recall"] > 0.78
