# %% [markdown]
# # Which equation 2 did the authors run?
#
# Equation 2 scores a preposition by its count in a cluster. We [saw on a toy case](03_model.ipynb)
# that this favours common prepositions, and that a *balanced* reading, which first divides by the
# preposition's total count, favours rare ones. The two give very different results, so anyone who
# builds on the paper needs to know which is meant.
#
# We have not seen the authors' code. But each reading leaves marks on per-preposition recall, and
# the paper prints that in its Table 5.

# %%
import pandas as pd

from locative import load_corpus, paper_pipeline
from locative.metrics import label_recall
from studies.notebook import plain, say, show_figure, show_table
from studies.relations import audit, figures, paper_tables, published
from studies.relations.experiments import Study
from studies.relations.published import FULL_SET

study = Study(load_corpus())
corpus = study.corpus

# %% [markdown]
# ## What the printed table says
#
# As printed, the equation always gives a cluster's commonest preposition, and gives another only
# if it is at least $t$ times as common there. So a preposition that is on half of all pairs should
# be given nearly everywhere, and a rare one almost nowhere. Here are the paper's extremes.

# %%
extremes = published.TABLE_5.sort_values("train").iloc[[-1, -2, -3, 2, 1, 0]][["train", FULL_SET]]

# %% tags=["remove-input"]
show_table(
    extremes.set_axis(["Training labels", "Recall"], axis=1).rename_axis("Preposition"),
    "table-5-extremes",
    "The paper's three commonest and three rarest prepositions, on the full feature set.",
    f"{published.CORPUS}, as printed in the paper",
    digits=2,
)
near, implied = published.TABLE_5.loc["near"], audit.implied()
say(f"""
    “Near” is on {near["test"] / audit.TEST_PAIRS:.0%} of the paper's test pairs, yet the model
    finds only {near[FULL_SET]:.0%} of them. And always answering {{near, next to}} would have a
    precision of {implied["constant precision"]:.2f} on the paper's counts, above the model's
    {published.TABLE_4["precision"][FULL_SET]}. A model that picks each cluster's commonest labels
    should hardly do worse than one that picks the whole corpus's.
""")

# %% [markdown]
# ## What each reading does
#
# One fit serves both readings. We fit the full feature set at the paper's settings, switch the
# reading, and look at the recall of our own commonest and rarest prepositions.

# %%
settings = {"n_clusters": 150, "threshold": 0.5, "n_init": 3, "random_state": 0}
model = paper_pipeline(corpus.full_set, corpus.glove, groups=corpus.groups, **settings)
model.fit(corpus.pairs[corpus.development], corpus.Y[corpus.development])

test, Y = corpus.pairs[corpus.test], corpus.Y[corpus.test]
table = pd.DataFrame({"Test labels": Y.sum(axis=0)}, pd.Index(corpus.labels, name="Preposition"))
for heading, reading in (("As printed", "within_cluster"), ("Balanced", "balanced")):
    model[-1].set_params(likelihood=reading)
    table[heading] = label_recall(Y, model.predict(test))

table = table.dropna().sort_values("Test labels", ascending=False, kind="stable")
ends = table.drop(table.index[3:-3])
show_table(ends, "our-extremes", "Recall in one fit.", paper_tables.with_depth(corpus), digits=2)

# %% [markdown]
# Now every preposition, over all the refits. We plot its recall against how common it is. The
# slope is the thing to compare.

# %%
recalls = study.test_recalls(study.paper_settings().query("features == @study.full"))
both = paper_tables.beside_paper(corpus, depth=True)
figure = figures.recall_by_frequency(recalls, corpus.title)
show_figure(figure, "recall-by-frequency", "Recall against frequency.", both)

# %% [markdown]
# Three numbers sum up each panel: the rank correlation of frequency with recall, how far the
# commonest preposition's recall is above the mean, and how far micro recall is above macro recall.
# All three are positive for a model that favours common prepositions.

# %%
marks = paper_tables.reading_signatures(recalls)
show_table(marks, "reading-marks", "Three marks of a reading.", both, digits=2)

# %% tags=["remove-input"]
link = "[Which formula?](../notebooks/07_equation_2.ipynb)"
say(f"- {paper_tables.likelier_reading(marks, plain(corpus.title))} {link}", name="front-reading")

# %% [markdown]
# ## How sure can we be?
#
# This is an inference from the shape of the results. The paper gives it some support: its
# equation 5 uses $P(c \mid p)$, so the authors had that table at hand. The
# [appendix](09_simulated.ipynb) repeats the comparison on simulated scenes, whose label sets are as
# large as the paper's.
#
# The direct test is `make book CORPUS=spatialvoc2k`. There, one of our two rows in Table 5 should
# resemble the printed row. It cannot match exactly: the paper used an unnamed part of that corpus,
# and its own split.
#
# ## Try it
#
# Could a lower threshold explain the paper's table instead? Set `threshold` to 0.1 in the fit
# above. As printed, do the rarest prepositions ever overtake the commonest?
