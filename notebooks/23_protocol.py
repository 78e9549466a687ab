# %% [markdown]
# # The paper's full protocol
#
# The standard build restarts k-means 3 times for each fit, and averages 10 runs. The paper uses
# 1,000 restarts and 50 runs. We ran that on all of vrd-voc: Tables 4 and 5, the whole grid for all
# seven feature sets, and each verdict, with five seeds as usual. The tables are in
# `results/paper/`. This page checks whether the shortcut changes anything.

# %%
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
quick, full = {}, {}
for name, table in reruns.the_papers_tables(study).items():
    kept = stored(f"paper/{name}", notice=name == "table-4").drop(columns=["corpus", "first_seed"])
    for side, rows in ((full, kept), (quick, flatten(table))):
        side[name] = rows.set_index(table.index.names).drop(index="paper", level=1, errors="ignore")

# %% tags=["remove-input"]
sides = {"Standard": quick["table-4"], "Full protocol": full["table-4"]}
columns = {name + sd: t[f"Accuracy{sd}"] for name, t in sides.items() for sd in ("", " sd")}
caption = "Table 4's accuracy, with its standard deviation. The download is the full protocol's."
ours = paper_tables.with_depth(study.corpus)
show_table(pd.DataFrame(columns), "paper-table-4", caption, ours, download=full["table-4"])
gaps = {n: (full[n].select_dtypes("number") - quick[n].select_dtypes("number")).abs() for n in full}
recalls, common = gaps["table-5"][study.corpus.feature_sets], quick["table-5"]["Test labels"] >= 50
say(f"""
    The largest difference in accuracy is {gaps["table-4"]["Accuracy"].max():.3f} in Table 4,
    {gaps["table-2"]["Mean"].max():.3f} in Table 2's means, and
    {gaps["table-3"]["Accuracy"].max():.3f} in Table 3, which is a single fit. In Table 5, the
    model's recall differs by up to {recalls[common].max(axis=None):.2f} for the words with 50 or
    more test labels, and by up to {recalls.max(axis=None):.2f} for any word.

    Our rule selects $k$ from {span(full["selected"]["k"])} under the full protocol, and from
    {span(quick["selected"]["k"])} in the standard build.
""")

# %% [markdown]
# More restarts find tighter clusters. But k-means never sees the labels, so tighter clusters need
# not predict them better.
#
# ## The verdicts
#
# The standard build's verdict is the one that four sets of seeds share, or else inconclusive. The
# full protocol has one set.

# %%
tests = stored("paper/verdicts", notice=False).dropna(subset="value").fillna({"reading": ""})
seeds = stored("verdict-seeds", notice=False).query("corpus == 'vrd-voc'").fillna({"reading": ""})
outcomes = seeds.groupby(["name", "reading"])["verdict"]
standard = outcomes.first().where(outcomes.nunique() == 1, INCONCLUSIVE).rename("standard")
changed = tests.join(standard, on=["name", "reading"]).query("verdict != standard")

# %% tags=["remove-input"]
changes = [
    f"“{CLAIMS[t.name].text}” ({t.reading or 'any'}) goes from *{t.standard}* to *{t.verdict}*"
    for t in changed.itertuples()
]
same = f"{len(tests) - len(changed)} of the {len(tests)} tests on vrd-voc"
text = f"Under the full protocol, {same} have the same verdict as in the standard build."
say(f"{text} {listed(changes)}." if changes else text, name="findings-protocol")
