import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from matplotlib.figure import Figure

import locative
from locative.errors import InputError
from locative.verdicts import Estimate


@pytest.fixture
def table():
    index = pd.MultiIndex.from_tuples(
        [("a_b", "x"), ("a_b", "y"), ("[c]", "=1")], names=["Set", ""]
    )
    scores = [Estimate(0.123456, -0.01, 0.2), np.nan, Estimate(0.5, 0.4, 0.6)]
    table = pd.DataFrame({"Share, %": scores, "R&D": [1200, 3, 4]}, index)
    table.attrs["corpus"] = "my\nscenes"
    return table


def test_latex_is_rounded_and_escaped_with_its_intervals(table, tmp_path):
    locative.export(table, tmp_path / "t.tex", digits=2)
    assert (tmp_path / "t.tex").read_text().splitlines() == [
        "% Corpus: my scenes",
        r"\begin{tabular}{llrr}",
        r"\toprule",
        r"Set &  & Share, \% & R\&D \\",
        r"\midrule",
        r"a\_b & x & 0.12 [$-$0.01, 0.20] & 1,200 \\",
        r" & y & -- & 3 \\",
        r"{}[c] & =1 & 0.50 [0.40, 0.60] & 4 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_csv_has_numbers_in_columns_and_no_formula(table, tmp_path):
    locative.export(table.rename_axis(["Set", "Way"]), tmp_path / "t.csv")
    read = pd.read_csv(tmp_path / "t.csv")
    assert read.iloc[0].tolist() == ["a_b", "x", 0.123456, -0.01, 0.2, 1200, "my\nscenes"]
    assert read["Way"][2] == "'=1"


def test_a_pdf_embeds_truetype_fonts_and_a_chart_has_its_numbers(table, tmp_path):
    plain = Figure()
    plain.subplots().set_title("Made with no help from us")
    for figure in (plain, locative.chart(table, "Share, %")):
        locative.export(figure, tmp_path / "f.pdf")
        pdf = (tmp_path / "f.pdf").read_bytes()
        assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    locative.export(figure, tmp_path / "f.csv")
    assert pd.read_csv(tmp_path / "f.csv")["Share, % high"].dropna().tolist() == [0.2, 0.6]


def test_any_figure_gives_the_numbers_that_it_draws(tmp_path):
    figure = Figure()
    left, middle, right = figure.subplots(1, 3)
    data = pd.DataFrame({"word": ["on", "in"] * 2, "recall": [1, 2, 3, 4], "model": list("aabb")})
    sns.barplot(data, x="word", y="recall", hue="model", errorbar=None, ax=left)
    middle.plot([1, 2], [5, 6], label="curve")
    middle.scatter([3], [7])
    middle.axhline(99)
    sns.heatmap(pd.DataFrame([[8, 9]], ["row"], ["p", "q"]), ax=right)
    locative.export(figure, tmp_path / "f.csv")
    read = pd.read_csv(tmp_path / "f.csv").set_index("kind")
    bars = [["a", "on", 1], ["a", "in", 2], ["b", "on", 3], ["b", "in", 4]]
    assert read.loc["bar", ["series", "x label", "y"]].values.tolist() == bars
    assert read.loc[["line", "point"], "y"].tolist() == [5, 6, 7]
    cells = read.loc["cell", ["x label", "y label", "value"]].values.tolist()
    assert cells == [["p", "row", 8], ["q", "row", 9]]


def test_a_wrong_kind_of_file_is_refused_and_not_written(table, tmp_path):
    for result, name in ((table, "t.pdf"), (Figure(), "f.tex"), (Figure(), "f.csv"), ({}, "d.csv")):
        with pytest.raises(InputError):
            locative.export(result, tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("names", [["model", "k"], ["", ""], ["k", "k"], [None, None]])
def test_any_index_is_written_and_a_missing_label_is_a_dash(names, tmp_path):
    index = pd.MultiIndex.from_arrays([["constant", "paper"], [np.nan, 50]], names=names)
    table = pd.DataFrame({"accuracy": [0.21, 0.49]}, index)
    for suffix in ("tex", "csv"):
        locative.export(table, tmp_path / f"t.{suffix}")
    rows = (tmp_path / "t.tex").read_text().splitlines()[4:6]
    assert rows == [r"constant & -- & 0.210 \\", r"paper & 50 & 0.490 \\"]
    assert (tmp_path / "t.csv").read_text().splitlines()[1:] == [
        "constant,,0.21",
        "paper,50.0,0.49",
    ]
    figure = locative.chart(table)
    assert figure.axes[0].get_yticklabels()[0].get_text() == "constant, –"
    assert figure._repr_png_().startswith(b"\x89PNG")
