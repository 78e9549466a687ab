import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path, monkeypatch, command_line):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return command_line


def test_the_manuals_commands_compare_and_save_models(run):
    pairs = pd.read_csv("examples/simulated.csv")
    pairs[:150].to_csv("examples/simulated.csv", index=False)
    page = (ROOT / "book/training.md").read_text(encoding="utf-8")
    commands = re.findall(r"^locative (.*)", page, re.MULTILINE)
    out = "".join(run(command.replace("--folds 5", "--folds 2")).out for command in commands)
    assert "network.locative minus clusters.locative" in Path("scores.tex").read_text()
    assert "it needs your columns space:height, space:gap" in out
    assert "space.locative minus names.locative" in out and "A person and the others" in out


def test_fit_keeps_the_settings_given_and_counts_clusters_with_members(run):
    options = "--kind paper --features GloVe --k 150 --threshold 0.45 --reading balanced"
    out = run(f"fit examples/simulated-votes.csv -o m {options}").out
    assert "Features GloVe, 8 clusters with members (k was 150), equation 2 balanced" in out
    assert "Threshold 0.45." in out


def test_a_named_group_is_saved_and_needed(run):
    votes = pd.read_csv("examples/simulated-votes.csv").rename(columns={"space:gap": "gap"})
    votes[:240].to_csv("train.csv", index=False)
    votes[240:].replace("near", "près").to_csv("new.csv", index=False)
    votes.drop(columns="gap").to_csv("lacking.csv", index=False)
    run("fit train.csv -o m --kind paper --group mine=gap,space:height --features mine --k 10")
    scores = run("evaluate new.csv -m m --json --word près=near")
    assert json.loads(scores.out)["accuracy"] > 0.7 and not scores.err
    assert "predicted" in run("predict new.csv -m m").out
    assert "no column gap" in run("predict lacking.csv -m m", 1).err
    assert "no boxes" in run("evaluate new.csv", 1).err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit examples/simulated.csv -o m --k 5", "need --kind paper"),
        ("fit examples/simulated.csv -o m --kind paper --group gap", "equals sign"),
        ("evaluate examples/simulated.csv --word a=on --word a=in", "given twice"),
        ("evaluate examples/simulated.csv -o scores.pdf", ".tex or .csv"),
    ],
)
def test_a_misused_option_is_named(run, command, message):
    assert message in run(command, 2).err
