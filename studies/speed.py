"""Tables and a figure from the stored k-means benchmark."""

import pandas as pd
from matplotlib.figure import Figure

from locative.report.style import BLUE, GREY, ORANGE, styled, subplots
from studies.bench_kmeans import FAISS, OURS, REFERENCE

HEADINGS = {
    "seconds": "Seconds",
    "speed_up": "Times as fast",
    "extra_inertia": "Extra inertia, %",
}


def comparison(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each engine in each of some cases of the benchmark."""
    names = [
        f"{case.features}, {case.rows:,} × {case.columns}, {case.restarts} restarts"
        for case in rows.itertuples()
    ]
    table = rows.assign(Case=names).rename(columns={"engine": "Engine"})
    table = table.set_index(["Case", "Engine"]).loc[list(dict.fromkeys(names))]
    return table[list(HEADINGS)].rename(columns=HEADINGS)


def ratios(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each case: our engine and faiss, each against scikit-learn."""
    case = ["features", "rows", "restarts"]
    engines = rows.set_index(case).rename_axis([name.title() for name in case]).groupby("engine")
    columns = {
        (HEADINGS[name], engine): engines.get_group(engine)[name]
        for name in ("speed_up", "extra_inertia")
        for engine in (OURS, FAISS)
    }
    return pd.DataFrame(columns).reset_index()


@styled()
def growth_figure(rows: pd.DataFrame) -> Figure:
    """Each engine's time against the number of rows, in a panel for each feature set."""
    figure, axes = subplots(1, 2, height=3.3, sharex=True, sharey=True)
    looks = {REFERENCE: (GREY, "^"), FAISS: (ORANGE, "s"), OURS: (BLUE, "o")}
    for ax, (features, panel) in zip(axes, rows.groupby("features", sort=False), strict=True):
        for engine, (colour, marker) in looks.items():
            line = panel[panel["engine"] == engine]
            ax.loglog(line["rows"], line["seconds"], marker=marker, color=colour, label=engine)
        ax.set(title=f"{features}, {panel['columns'].iloc[0]} columns", xlabel="Rows")
        ax.set_xticks(panel["rows"].unique())
        ax.minorticks_off()
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.yaxis.set_major_formatter("{x:g}")
    axes[0].set(ylabel="Seconds")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
