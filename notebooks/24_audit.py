# %% [markdown]
# # The paper's prose against its tables
#
# This chapter needs no data and no model. It takes each figure in the paper's text that can be
# worked out from its printed tables, and works it out. Two figures *agree* if they differ by no
# more than the rounding of the tables can explain.

# %% tags=["remove-input"]
from studies.notebook import say, show_table
from studies.relations import audit, published

checks, implied = audit.audit(), audit.implied()
printed = f"{published.CORPUS}, as printed in the paper"
slips = audit.shown(checks[~checks["agree"]])
show_table(slips, "audit", "The figures that disagree.", printed, download=audit.shown(checks))

# %% tags=["remove-input"]
table_4 = published.TABLE_4
say(f"""
    {checks["agree"].sum()} of the {len(checks)} agree, and the download has them all. The rest
    are small slips:

    - **The gain from depth on the validation set** is measured from GloVe alone, which gives
      {implied["depth over GloVe"]:.1f}%. The gain on the test set is measured from GloVe+GF, so
      the two cannot be compared.
    - **The “precision” of GloVe+GF** is its recall, {table_4["recall"]["GloVe+GF"]}.
    - **Against the forest's top 4**, Table 5 shows {implied["wins"]} wins, {implied["ties"]} tie
      and {implied["losses"]} losses.

    ## What the tables imply

    Three things that the paper does not say matter more than those slips.

    **The win over the forest depends on the average.** The paper weighs every preposition
    equally. Weighted by Table 5's own test counts, the model recalls {implied["micro"]:.2f} of the
    labels and the forest's top 4 recall {implied["forest micro"]:.2f}.

    **The gain from depth comes with a lower threshold.** Between the last two rows of Table 4, $t$
    falls from {table_4["t"].iloc[2]} to {table_4["t"].iloc[3]} and the set size rises from
    {table_4["set_size"].iloc[2]:.2f} to {table_4["set_size"].iloc[3]:.2f}. [Some of the gain may
    be the threshold's](09_simulated.ipynb).

    **The best model's lead may be noise.** It beats GloVe alone by {implied["gap"]:.3f} in
    accuracy. On about {audit.TEST_PAIRS:,.0f} test pairs, the standard error of one accuracy could
    be as large as {implied["largest error"]:.3f}.

    ## Labels in the tables

    Table 5's “instances” are labels, not pairs. Its training column holds
    {implied["training share"]:.0%} of all labels, so it is the inner training split and not the
    development set that the final models were fitted on.
""")

# %% [markdown]
# Table 5 lists *au dessus de* twice; the second, glossed “at the level of”, is *au niveau de*. And
# the preposition dropped for occurring once is *près*, since *près de* is the commonest of all.
