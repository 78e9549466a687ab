"""Tables and a figure from the stored k-means benchmark and the paper's full protocol."""

import pandas as pd
from matplotlib.figure import Figure

from locative.report.style import BLUE, GREY, ORANGE, subplots

OURS, REFERENCE, FAISS = "Locative", "scikit-learn", "faiss"
CASE = ["features", "rows", "restarts"]


def against_rivals(bench: pd.DataFrame) -> pd.DataFrame:
    """Each measurement that has rivals, with its speed and inertia relative to scikit-learn's."""
    reference = bench.loc[bench["engine"] == REFERENCE, [*CASE, "seconds", "inertia"]]
    both = bench.merge(reference, on=CASE, suffixes=("", "_reference"))
    return both.assign(
        speed=both["seconds_reference"] / both["seconds"],
        excess=100 * (both["inertia"] / both["inertia_reference"] - 1),
        ms=1000 * both["seconds"] / both["restarts"],
    )


def headline(bench: pd.DataFrame) -> pd.DataFrame:
    """The three engines on the case with the most restarts."""
    rows = against_rivals(bench)
    rows = rows[rows["restarts"] == rows["restarts"].max()].set_index("engine")
    names = {"ms": "ms a restart", "speed": "Speed-up", "excess": "Extra inertia, %"}
    table = rows[list(names)].rename(columns=names).rename_axis("Engine")
    return table.assign(**{"Peak MB": rows["peak_mb"].round().astype(int)})


def every_case(bench: pd.DataFrame) -> pd.DataFrame:
    """Time, inertia and memory of each engine in each case with several restarts."""
    rows = against_rivals(bench).query("restarts > 1").astype({"peak_mb": int})
    names = {"ms": "ms a restart", "excess": "Extra inertia, %", "peak_mb": "Peak MB"}
    wide = pd.concat(
        {
            heading: rows.pivot_table(column, CASE, "engine", aggfunc="first", sort=False)
            for column, heading in names.items()
        },
        axis=1,
    )
    wide = wide.drop(columns=(names["excess"], REFERENCE)).rename_axis(columns=[None, None])
    return wide.rename_axis([name.title() for name in CASE])


def growth(bench: pd.DataFrame) -> pd.DataFrame:
    """Our engine on GloVe+GF as the rows grow."""
    rows = bench.query("engine == @OURS and features == 'GloVe+GF' and restarts == 10")
    each = rows["seconds"] / rows["restarts"]
    return pd.DataFrame(
        {
            "Rows": rows["rows"],
            "ms a restart": 1000 * each,
            "µs a row": 1e6 * each / rows["rows"],
            "Iterations": rows["iterations"].astype(int),
            "Peak MB": rows["peak_mb"].astype(int),
        }
    ).reset_index(drop=True)


def speed_figure(bench: pd.DataFrame) -> Figure:
    """Speed relative to scikit-learn for each feature set, a panel for each size."""
    rows = against_rivals(bench)
    figure, axes = subplots(1, 2, height=3.1, sharex=True, sharey=True)
    for ax, (n, panel) in zip(axes, rows.groupby("rows"), strict=True):
        for label, colour, marker, query in (
            ("Locative, 10 or 100 restarts", BLUE, "o", "engine == @OURS and restarts > 1"),
            ("Locative, 1 restart", BLUE, "|", "engine == @OURS and restarts == 1"),
            ("faiss, 10 or 100 restarts", ORANGE, "s", "engine == @FAISS and restarts > 1"),
        ):
            points = panel.query(query)
            ax.plot(points["speed"], points["features"], marker, c=colour, mew=2, label=label)
        ax.axvline(1, color=GREY)
        ax.set(title=f"{n:,} rows", xscale="log", xlabel="Times as fast as scikit-learn")
        ax.xaxis.set_major_formatter("{x:g}")
    axes[0].invert_yaxis()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def protocol_table(table: pd.DataFrame) -> pd.DataFrame:
    """A table of results/paper/, as its chapter showed it."""
    return table.drop(columns=["corpus", "first_seed"]).set_index(list(table.columns[:2]))
