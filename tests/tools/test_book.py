import sys

import pandas as pd
import pytest

from locative.errors import DataUnavailable
from tools import book, check, notebooks, pages

SOURCE = """# %% [markdown]
# # A chapter

# %%
import os
import pandas as pd
from locative.errors import DataUnavailable
from studies.notebook import quoted, say, show_table

if os.environ.get("NO_DATA"):
    raise DataUnavailable("Fetch the data.")
table = pd.DataFrame({"name": ["<b>=1", "=1"], "score": [0.5, 0.25], "score sd": [0.125, None]})
show_table(table, "scores", "Scores.", "<i>.csv")
say(quoted("*<b>*"), name="sentence")
"""


@pytest.fixture(scope="module")
def chapter(tmp_path_factory):
    source = tmp_path_factory.mktemp("notebooks") / "01_chapter.py"
    source.write_text(SOURCE)
    notebooks.write(notebooks.execute(source), source.with_suffix(".ipynb"))
    return source


def test_tables_download_and_users_text_stays_text(chapter, tmp_path):
    pages.stage_notebook(notebooks.read_stored(chapter), "01", tmp_path, is_stored=False)
    assert "'=1,0.25" in (tmp_path / "extra/downloads/scores.csv").read_text()
    html = (tmp_path / "snippets/scores.md").read_text()
    assert "&lt;b&gt;=1" in html and "Corpus: &lt;i&gt;.csv" in html
    assert "0.500<small> ± 0.125</small>" in html
    assert not set("*<") & set((tmp_path / "snippets/sentence.md").read_text())
    assert "Stored outputs" not in (tmp_path / "notebooks/01.ipynb").read_text()


def test_missing_data_shows_stored_outputs_under_a_notice(chapter, tmp_path, monkeypatch):
    monkeypatch.setenv("NO_DATA", "1")
    done, missing = book.run_all([chapter], tmp_path)
    assert missing == {"01_chapter": "Fetch the data."}
    pages.stage_notebook(done["01_chapter"], "01", tmp_path, is_stored=True)
    for page in ("notebooks/01.ipynb", "snippets/sentence.md"):
        assert "Stored outputs" in (tmp_path / page).read_text()


def test_a_corpus_asked_for_by_name_must_be_there(monkeypatch):
    monkeypatch.delenv("LOCATIVE_DATA", raising=False)
    for name in ("LOCATIVE_CORPUS", "LOCATIVE_PROFILE"):
        monkeypatch.setenv(name, "")
    monkeypatch.setattr(sys, "argv", ["book", "--corpus", "spatialvoc2k"])
    with pytest.raises(DataUnavailable, match="SpatialVOC2k_French.json"):
        book.main()


@pytest.mark.parametrize(
    ("code", "message"), [("1 / 0", "failed"), ("import warnings; warnings.warn('x')", "warning")]
)
def test_a_failed_cell_or_a_warning_fails_the_build(tmp_path, code, message):
    (tmp_path / "01.py").write_text(f"# %%\n{code}\n")
    with pytest.raises(notebooks.BuildError, match=message):
        notebooks.execute(tmp_path / "01.py")


def test_an_edited_source_is_out_of_step(chapter, tmp_path):
    assert notebooks.in_step(chapter)
    (tmp_path / "01.py").write_text(SOURCE.replace("A chapter", "Another"))
    (tmp_path / "01.ipynb").write_bytes(chapter.with_suffix(".ipynb").read_bytes())
    assert not notebooks.in_step(tmp_path / "01.py")


def test_drift_beyond_the_tolerance_is_found(chapter):
    stored = check.tables(notebooks.read_stored(chapter))
    table = stored["scores"]
    assert check.differences(stored, {"scores": table.assign(score=[0.51, 0.25])}) == []
    assert check.differences(stored, {"scores": table.assign(score=[0.5, 0.28])}) == [
        "scores, row 2, score: stored 0.25, fresh 0.28"
    ]
    for fresh in ({}, {"scores": table.assign(name="x")}, {"scores": pd.concat([table, table])}):
        assert check.differences(stored, fresh)


@pytest.mark.parametrize(
    ("stored", "fresh", "alike"),
    [
        ("0.298 [0.273, 0.324]", "0.298 [0.274, 0.325]", True),
        ("−0.001 [−0.003, 0.001]", "0.001 [−0.002, 0.004]", True),
        ("0.298 [0.273, 0.324]", "0.298 [0.273, 0.350]", False),
        ("−0.015", "0.015", False),
        ("holds", "inconclusive", False),
        (1e-05, 0, True),
        (float("nan"), 0.0, False),
    ],
)
def test_drift_allows_the_same_margin_inside_text(stored, fresh, alike):
    assert check.alike(stored, fresh) is alike
