# %% [markdown]
# # The paper's full protocol
#
# The standard build uses a few restarts, so that the book is ready in minutes. Does that shortcut
# change anything? `make book PROFILE=paper` runs the same chapters as the paper did: 1,000 restarts
# a fit, 50 refits, and the whole grid for all seven feature sets.
#
# It also cuts the corpus to the paper's size, by drawing whole images from each side of the split.
# This page shows the tables of one such run.

# %%
from studies.notebook import say, show_table, span, stored
from studies.relations import published
from studies.speed import protocol_table

restarts = stored("paper/restarts")

# %% tags=["remove-input"]
ours = f"{restarts['corpus'][0]} with estimated depth"
both = f"{published.CORPUS} for the paper’s printed figures; {ours} for ours (stored)"
names = ("table-2", "table-3", "selected", "table-4", "table-4-selected", "mean-recalls", "table-5")
kept = {name: protocol_table(stored(f"paper/{name}", notice=False)) for name in names}

# %% [markdown]
# ## What 1,000 restarts buy
#
# Each row is the mean of 50 refits at the paper's $k$ and $t$, with its standard deviation.
# Inertia is what k-means minimises, here as a percentage of one restart's.

# %% tags=["remove-input"]
table = protocol_table(restarts)
show_table(table, "paper-restarts", "What restarts buy.", f"{ours} (stored)")
gain = table.xs(1000, level="Restarts") - table.xs(1, level="Restarts")
changes = gain[["Accuracy, as printed", "Accuracy, balanced"]].stack()
spreads = table.xs(1000, level="Restarts").filter(regex="Accuracy.* sd").stack()
say(
    f"""
    - **What 1,000 restarts buy over one:** inertia falls by {span(-gain["Inertia, %"], ".1f")}%,
      and accuracy changes by {span(changes, "+.3f")}, in a stored run of the full protocol on a
      sample of VRD. The seed alone still moves it by {span(spreads, ".3f")}.
    """,
    name="findings-restarts",
)

# %% [markdown]
# k-means never sees the labels, so tighter clusters need not be better ones for predicting them.
#
# ## The search
#
# Tables 2 and 3, and the settings that our rule selects, are read as in
# [Choosing k and t](04_optimisation.ipynb).

# %% tags=["remove-input"]
show_table(kept["table-2"], "paper-table-2", "Table 2. Accuracy over the grid.", both)
show_table(kept["table-3"], "paper-table-3", "Table 3. Validation scores.", both)
show_table(kept["selected"], "paper-selected", "Validation scores at the selected k and t.", both)

# %% [markdown]
# ## The test scores
#
# Table 4 and the means of Table 5 are read as in [Results](05_results.ipynb). The sample has far
# fewer pairs to learn from than the whole of VRD, so expect lower scores than on that.

# %% tags=["remove-input"]
show_table(kept["table-4"], "paper-table-4", "Table 4. Test scores at the paper's k and t.", both)
show_table(kept["table-4-selected"], "paper-table-4-selected", "At the selected k and t.", both)
show_table(kept["mean-recalls"], "paper-mean-recalls", "Mean recall.", both, digits=2)

# %% [markdown]
# The whole of Table 5 is folded away here.

# %% tags=["remove-input", "hide-output"]
table_5 = kept["table-5"].astype({"Test labels": int})
show_table(table_5, "paper-table-5", "Table 5. Recall at the paper's k and t.", both, digits=2)
