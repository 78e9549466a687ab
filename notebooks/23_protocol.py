# %% [markdown]
# # The paper's full protocol
#
# The standard build uses a few restarts, so that the book is ready in minutes. Does that shortcut
# change anything? `make book PROFILE=paper` runs the same chapters as the paper did: 1,000 restarts
# per fit, 50 refits, and the whole grid for all seven feature sets.
#
# It also cuts the corpus to the paper's size, by drawing whole images from each side of the split.
# This page shows the tables of one such run, and how its verdicts differ.

# %%
from locative import load_corpus, paper_pipeline
from studies.notebook import say, show_table, span, stored
from studies.relations import paper_tables
from studies.relations.protocol import Protocol
from studies.relations.reruns import as_shown, differences

protocol = Protocol.named("paper")
corpus = protocol.narrow(load_corpus("vrd"))
ours = f"{paper_tables.with_depth(corpus)} (stored)"
both = f"{paper_tables.beside_paper(corpus, depth=True)} (stored)"

# %% [markdown]
# ## One fit, as the paper made it
#
# Only `n_init` changes. We fit one model of Table 3 here and now, and set its validation accuracy
# beside the stored one.

# %%
settings = {"n_clusters": 150, "threshold": 0.6, "n_init": 1000, "random_state": 0}
model = paper_pipeline("GloVe", corpus.glove, **settings)
model.fit(corpus.pairs[corpus.train], corpus.Y[corpus.train])
accuracy = model.score(corpus.pairs[corpus.validation], corpus.Y[corpus.validation])

table_3 = as_shown(stored("paper/table-3"))
kept = table_3.loc[("GloVe", paper_tables.PRINTED), paper_tables.HEADINGS["accuracy"]]
print(f"Fitted now: {accuracy:.4f}. Stored: {kept:.4f}.")

# %% [markdown]
# ## What 1,000 restarts buy
#
# Each row is the mean of 50 refits at the paper's $k$ and $t$, with its standard deviation.
# Inertia is what k-means minimises, here as a percentage of one restart's.

# %%
restarts = as_shown(stored("paper/restarts", notice=False))
show_table(restarts, "paper-restarts", "What restarts buy.", ours)

# %% tags=["remove-input"]
one, all_of_them = (restarts.xs(n, level=1) for n in (1, protocol.n_init))
inertia, *accuracies = paper_tables.RESTART_COLUMNS
gain, spreads = all_of_them - one, all_of_them[[f"{column} sd" for column in accuracies]]
say(f"""
    From one restart to 1,000, inertia falls by {span(-gain[inertia], ".1f")}%, and accuracy
    changes by {span(gain[accuracies].stack(), "+.3f")}. The seed alone still moves it by
    {span(spreads.stack(), ".3f")}.
""")

# %% [markdown]
# k-means never sees the labels, so tighter clusters need not be better ones for predicting them.
#
# ## The search
#
# Tables 2 and 3, and the settings that our rule selects, are read as in
# [Choosing k and t](04_optimisation.ipynb).

# %%
names = ("table-2", "selected", "table-4", "table-4-selected", "mean-recalls", "table-5")
tables = {name: as_shown(stored(f"paper/{name}", notice=False)) for name in names}
show_table(tables["table-2"], "paper-table-2", "Accuracy over the grid, as in Table 2.", both)
show_table(table_3, "paper-table-3", "Validation scores, as in Table 3.", both)
show_table(tables["selected"], "paper-selected", "Validation scores at the selected k and t.", both)

# %% [markdown]
# ## The test scores
#
# Table 4 and the means of Table 5 are read as in [Results](05_results.ipynb). The sample has far
# fewer pairs to learn from than the whole of VRD, so expect lower scores than on that.

# %%
show_table(tables["table-4"], "paper-table-4", "Test scores, as in Table 4.", both)
show_table(tables["table-4-selected"], "paper-table-4-selected", "At the selected k and t.", both)
show_table(tables["mean-recalls"], "paper-mean-recalls", "Mean recall.", both, digits=2)

# %% [markdown]
# The whole of Table 5 is folded away here.

# %% tags=["hide-output"]
show_table(tables["table-5"], "paper-table-5", "Recall, as in Table 5.", both, digits=2)

# %% [markdown]
# ## Where the verdicts differ
#
# The [tests of the claims](00_verdicts.ipynb) were run under this protocol too, with six seeds of
# 1,000 restarts each. The table has every test whose verdict is not the standard build's. The
# sample has a fifth as many test pairs, so its intervals are wider.

# %%
full = stored("paper/verdicts")
changed = differences(full, stored("verdict-seeds", notice=False))
caption = "The verdicts that differ under the full protocol."
show_table(changed, "paper-verdicts", caption, f"VRD for the standard build; {ours} for the other")

# %% tags=["remove-input"]
forest = full.set_index("name").loc[["forest-macro/balanced", "ours-forest-common/balanced"]]
(lead, lead_if_common), (verdict, verdict_if_common) = forest["value"], forest["verdict"]
say(
    f"""
    Under the [paper's full protocol](../notebooks/23_protocol.ipynb#where-the-verdicts-differ), on
    a sample of VRD of the paper's size, {len(changed)} of the {full["value"].count()} tests have
    another verdict. There, balanced clustering's macro recall minus that of the forest's top 4 is
    {span([lead], ".3f")} ({verdict}), and {span([lead_if_common], ".3f")} without the rare
    prepositions ({verdict_if_common}).
    """,
    name="findings-protocol",
)

# %% [markdown]
# ## Try it
#
# Set `n_init` to 1 in the fit above, and try a few values of `random_state`. Is the accuracy with
# 1,000 restarts any better than theirs?
