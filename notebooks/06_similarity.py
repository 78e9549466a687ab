# %% [markdown]
# # Which prepositions are alike
#
# The clusters also say something about language. If two prepositions fall in the same clusters,
# people use them in the same situations. Section 4.3 of the paper measures this by the overlap
# of their distributions over clusters:
#
# $$ d(p, q) = \sum_c \min\bigl(P(c \mid p),\ P(c \mid q)\bigr) \tag{5} $$
#
# The paper calls it a distance, but it is a similarity: 1 for two prepositions that are spread
# alike, and 0 for two that never share a cluster. It uses neither $t$ nor equation 2.

# %%
import numpy as np
import pandas as pd

from locative import load_corpus, paper_pipeline
from locative.relations.labeller import similarity
from studies.notebook import show_figure, show_table
from studies.relations import figures, paper_tables
from studies.relations.experiments import Study
from studies.relations.synonyms import beside_opposites, mean_similarity, near_synonyms

study = Study(load_corpus())
corpus = study.corpus
ours = paper_tables.with_depth(corpus)

# %% [markdown]
# Take two clusters (rows) and two prepositions (columns). The first preposition has three quarters
# of its uses in the first cluster, and the second has a half. They overlap by a half there, and by
# a quarter in the other cluster.

# %%
counts = np.array([[3, 10], [1, 10]])
shares = counts / counts.sum(axis=0)
float(np.minimum(shares[:, 0], shares[:, 1]).sum())

# %% [markdown]
# `similarity` does that for every two columns, and a fitted model keeps its counts in `counts_`.
# Here are the prepositions that are most like “near” in one fit, or most like the commonest if the
# corpus has no “near”.

# %%
settings = {"n_clusters": 150, "n_init": 3, "random_state": 0}
model = paper_pipeline(corpus.full_set, corpus.glove, groups=corpus.groups, **settings)
model.fit(corpus.pairs[corpus.development], corpus.Y[corpus.development])
alike = pd.DataFrame(similarity(model[-1].counts_), index=corpus.labels, columns=corpus.labels)

word = "near" if "near" in alike else corpus.labels[corpus.Y.sum(axis=0).argmax()]
nearest = alike[[word]].nlargest(6, word).rename_axis("Similarity to")
show_table(nearest, "most-alike", "The most similar prepositions in one fit.", ours, digits=2)

# %% [markdown]
# ## Figure 5: every two prepositions
#
# We use the full feature set at $k = 150$, as the paper does, and average over the refits. Similar
# prepositions are placed together, so families show as dark blocks on the diagonal.

# %%
matrix = mean_similarity(study.refits(study.full), corpus.labels)
show_figure(figures.figure_5(matrix), "figure-5", "Figure 5. Similarity, in hundredths.", ours)

# %% [markdown]
# A rare preposition has too few uses to spread over all the clusters that suit it, so it looks
# unlike everything. Read a pale row as “too little data” before reading it as “a meaning of its
# own”.
#
# The paper's text quotes seven values of its figure. Here they are beside ours, where our corpus
# has both prepositions.

# %%
quoted = paper_tables.quoted_similarities(matrix)
both = paper_tables.beside_paper(corpus, depth=True)
show_table(quoted, "quoted-similarities", "The quoted similarities.", both, digits=2)

# %% [markdown]
# ## Near-synonyms
#
# To turn the figure into groups, we keep merging the two most similar groups while their mean
# similarity is at least 0.6. That is about the lowest value that the paper calls similar.

# %%
groups = near_synonyms(matrix, at_least=0.6)
show_table(groups, "near-synonyms", "Groups of near-synonyms.", ours, digits=2)

# %% [markdown]
# ## A control: opposites
#
# “Alike” here means “used for the same kinds of pair”, and most of the features describe the
# classes. People stand both to the left and to the right of other people, so opposites can be
# alike too. A high similarity shows a shared meaning only if opposites do not reach it.
#
# So we set “near” and “next to” beside some opposites. The second column
# [turns language down](05_results.ipynb#how-much-should-language-weigh), which gives the boxes
# more say in the clusters.

# %%
turned_down = study.refits(study.measured, n=10, weight=study.language_weight)
matrices = {
    "The paper’s scaling": matrix,
    "Language turned down": mean_similarity(turned_down, corpus.labels),
}
show_table(beside_opposites(matrices), "opposites", "Synonyms and opposites.", ours, digits=2)

# %% [markdown]
# Common words also overlap more than rare ones, merely by filling more clusters. The
# [test of this claim](00_verdicts.ipynb) therefore compares equal numbers of labels.
#
# ## Try it
#
# In the single fit, replace `corpus.full_set` by `"GloVe"`, and then by `"GF"`. Which of the two
# can tell left from right? Look at `alike.loc["on the left of", "on the right of"]`.
