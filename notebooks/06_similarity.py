# %% [markdown]
# # Which prepositions are alike
#
# If two prepositions fall in the same clusters, people use them for similar pairs. Section 4.3 of
# the paper measures this by the overlap of their distributions over the clusters:
#
# $$ d(p, q) = \sum_c \min\bigl(P(c \mid p),\ P(c \mid q)\bigr) \tag{5} $$
#
# The paper calls it a distance, but it is a similarity, from 0 to 1. It uses neither $t$ nor
# equation 2. Take two clusters (rows) and two prepositions (columns). One preposition has three
# quarters of its uses in the first cluster, and the other has half. They overlap by a half there,
# and by a quarter in the second cluster.

# %%
import numpy as np

from locative import load_corpus
from locative.relations.labeller import similarity
from studies.notebook import show_figure, show_table
from studies.relations import figures, paper_tables, published
from studies.relations.experiments import Study
from studies.relations.synonyms import mean_similarity

similarity(np.array([[3, 10], [1, 10]]))

# %% [markdown]
# ## Figure 5: every two prepositions
#
# We use the full feature set at $k = 150$, as the paper does, and average over five seeds. Similar
# prepositions are placed together.

# %%
study = Study(load_corpus())
matrix = mean_similarity(study, study.full)

# %% tags=["remove-input"]
ours = paper_tables.with_depth(study.corpus)
show_figure(figures.figure_5(matrix), "figure-5", "Figure 5. Similarity of prepositions.", ours)

# %% [markdown]
# A rare preposition has too few uses to fill the clusters that suit it, so it looks unlike
# everything. [Our verdict](00_verdicts.ipynb) therefore draws equally many labels of each word. It
# tests “at the level of” only where a corpus has that word, and otherwise just “near” and “next
# to”.

# %% tags=["remove-input"]
values, whole = paper_tables.quoted_similarities(matrix), matrix.rename_axis("Preposition")
both = paper_tables.beside_paper(study.corpus, depth=True)
caption = "The similarities that the paper's text quotes. The download is our whole matrix."
show_table(values, "quoted-similarities", caption, both, digits=2, download=whole)

# %% [markdown]
# ## Alike does not mean synonymous
#
# Most of the features describe the two classes, and people stand both in front of and behind other
# people. So opposites can be alike too.

# %%
couples = [("near", "next to"), ("in front of", "behind"), ("on", "under")]
couples += [("on the left of", "on the right of"), ("above", "below")]
found = matrix.stack().rename(index=published.SYNONYMS)
for first, second in found.index.intersection(couples):
    print(f"{found[first, second]:.2f}  {first}, {second}")
