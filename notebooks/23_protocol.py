# %% [markdown]
# # The paper's full protocol
#
# The standard build restarts k-means 3 times for each fit, and averages 10 runs. The paper uses
# 1,000 restarts and 50 runs. We ran that on all of vrd-voc: Tables 4 and 5, the whole grid for all
# seven feature sets, and each verdict, with five seeds as usual. The tables are in
# `results/paper/`. This page checks whether the shortcut changes anything.

# %% tags=["remove-input"]
import pandas as pd

from locative import load_corpus
from locative.report.formatting import flatten
from locative.verdicts import INCONCLUSIVE
from studies.notebook import listed, say, show_table, span, stored
from studies.relations import paper_tables, reruns
from studies.relations.claims import CLAIMS
from studies.relations.experiments import Study
from studies.relations.protocol import Protocol

study = Study(load_corpus("vrd-voc"), Protocol())
ours = paper_tables.with_depth(study.corpus)
quick, full = {}, {}
for name, table in reruns.the_papers_tables(study).items():
    kept = stored(f"paper/{name}", notice=name == "table-4").drop(columns=["corpus", "first_seed"])
    full[name], quick[name] = (
        t.set_index(table.index.names).drop(index=paper_tables.PAPER, level=1, errors="ignore")
        for t in (kept, flatten(table))
    )

sides = {"Standard": quick["table-4"], "Full protocol": full["table-4"]}
columns = {
    f"{side}{suffix}": table[f"Accuracy{suffix}"]
    for side, table in sides.items()
    for suffix in ("", " sd")
}
caption = "Table 4's accuracy, with its standard deviation. The download is the full protocol's."
show_table(pd.DataFrame(columns), "paper-table-4", caption, ours, download=full["table-4"])


# %% tags=["remove-input"]
def largest_gap(name: str, columns: list[str], rows: object = slice(None)) -> float:
    return (full[name][columns] - quick[name][columns]).loc[rows].abs().max(axis=None)


sets, common = study.corpus.feature_sets, quick["table-5"]["Test labels"] >= 50
say(f"""
    The largest difference in accuracy is {largest_gap("table-4", ["Accuracy"]):.3f} in Table 4,
    {largest_gap("table-2", ["Mean"]):.3f} in Table 2's means, and
    {largest_gap("table-3", ["Accuracy"]):.3f} in Table 3, which is a single fit. In Table 5, the
    model's recall differs by up to {largest_gap("table-5", sets, common):.2f} for the words with 50
    or more test labels, and by up to {largest_gap("table-5", sets):.2f} for any word.

    Our rule selects $k$ from {span(full["selected"]["k"])} under the full protocol, and from
    {span(quick["selected"]["k"])} in the standard build.
""")

# %% [markdown]
# More restarts find tighter clusters. But k-means never sees the labels, so tighter clusters need
# not predict them better.
#
# ## The verdicts

# %% tags=["remove-input"]
tests = stored("paper/verdicts", notice=False).dropna(subset="value").fillna({"reading": ""})
seeds = stored("verdict-seeds", notice=False).query("corpus == 'vrd-voc'").fillna({"reading": ""})
outcomes = seeds.groupby(["name", "reading"])["verdict"]
standard = outcomes.first().where(outcomes.nunique() == 1, INCONCLUSIVE).rename("standard")
changed = tests.join(standard, on=["name", "reading"]).query("verdict != standard")
lines = [
    f"“{CLAIMS[t.name].text}”, {t.reading or 'under either reading'}, goes from *{t.standard}* to "
    f"*{t.verdict}*"
    for t in changed.itertuples()
]
say(
    f"Under the full protocol, {len(tests) - len(changed)} of the {len(tests)} tests on vrd-voc have "
    "the same verdict as in the standard build. "
    + f"The full protocol has only one set of seeds. {listed(lines)}."
    * bool(lines),
    name="findings-protocol",
)
