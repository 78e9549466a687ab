"""Tables as spreadsheets, surveys and R write them, each run through the command line."""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import locative

CASES = Path(__file__).parents[1] / "cases"
FIT = "fit pairs.csv --kind paper -o m.locative"


@pytest.fixture
def run(tmp_path, monkeypatch, command_line):
    def run(case, command, status=0):
        monkeypatch.chdir(shutil.copytree(CASES / case, tmp_path / case, dirs_exist_ok=True))
        return command_line(command, status)

    return run


@pytest.mark.parametrize(
    ("case", "named"),
    [("dirty-feature", "row 2: space:height is '#DIV/0!'"), ("survey-header", "row 2: height is")],
)
def test_text_among_a_features_numbers_is_named(run, case, named):
    assert named in run(case, FIT, 1).err and not Path("m.locative").exists()
    with pytest.raises(locative.InputError, match="Row 0: .*height is"):
        locative.fit(pd.read_csv("pairs.csv"), "paper")


@pytest.mark.parametrize(
    ("case", "words"), [("row-numbers", ["on", "below"]), ("true-false-features", ["on", "above"])]
)
def test_the_right_columns_are_features(run, case, words):
    run(case, FIT)
    result = pd.read_csv(io.StringIO(run(case, "predict new.csv -m m.locative").out))
    assert result["predicted"].tolist() == words


def test_a_column_that_is_no_feature_is_named():
    pairs = pd.read_csv(CASES / "row-numbers/pairs.csv")
    pairs = pairs.assign(X=pairs.index + 1, touching=["yes", "no"] * (len(pairs) // 2))
    with pytest.warns(UserWarning, match="Not used in training: 'X', 'touching'\\. "):
        model = locative.fit(pairs, "paper", features="own", n_clusters=5, threshold=0.5)
    assert list(model.predictor_.scorer.columns) == ["height", "gap"]


def test_na_among_words(run):
    assert json.loads(run("na-among-words", "evaluate pairs.csv --json").out)["pairs"] == 4
    assert set().union(*locative.read_pairs("pairs.csv")["prepositions"]) == {"on", "above"}
