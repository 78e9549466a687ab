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
from locative import load_corpus
from studies.notebook import available, plain, say, show_figure, show_table
from studies.relations import audit, figures, paper_tables, published
from studies.relations.experiments import FULL_SET, Study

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
# Now we run both readings at the paper's settings, and plot each preposition's recall against how
# common it is. The slope is the thing to compare.

# %%
study, marks = Study(load_corpus()), None
with available():
    recalls = study.test_recalls(study.paper_settings().query("features == @FULL_SET"))
    marks = paper_tables.reading_signatures(recalls, FULL_SET)

# %% tags=["remove-input"]
both = paper_tables.beside_paper(study.corpus, depth=True)
if marks is not None:
    figure = figures.recall_by_frequency(recalls, FULL_SET, study.corpus.title)
    show_figure(figure, "recall-by-frequency", "Recall against frequency.", both)

# %% [markdown]
# Three numbers sum up each panel: the rank correlation of frequency with recall, how far the
# commonest preposition's recall is above the mean, and how far micro recall is above macro recall.
# All three are positive for a model that favours common prepositions.

# %% tags=["remove-input"]
if marks is not None:
    show_table(marks, "reading-marks", "Three marks of a reading.", both, digits=2)
    say(paper_tables.likelier_reading(marks, plain(study.corpus.title)), name="findings-reading")
else:
    say("This corpus is too small to compare the readings of equation 2.", name="findings-reading")

# %% [markdown]
# ## How sure can we be?
#
# This is an inference from the shape of the results. The paper gives it some support: its
# equation 5 uses $P(c \mid p)$, so the authors had that table at hand. The
# [appendix](30_simulated.ipynb) repeats the comparison on simulated scenes, whose label sets are as
# large as the paper's.
#
# The direct test is `make book CORPUS=spatialvoc2k`. There, one of our two rows in Table 5 should
# resemble the printed row. It cannot match exactly: the paper used an unnamed part of that corpus,
# and its own split.
