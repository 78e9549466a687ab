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

from locative import load_corpus
from locative.relations.labeller import similarity
from studies.notebook import available, plain, say, show_figure, show_table
from studies.relations import figures, paper_tables
from studies.relations.experiments import FULL_SET, Study
from studies.relations.synonyms import mean_similarity, near_synonyms

# %% [markdown]
# Try it on two clusters. The first preposition has three quarters of its uses in the first
# cluster, and the second has a half. They overlap by a half there and by a quarter in the other.

# %%
similarity(np.array([[3, 10], [1, 10]]))

# %% [markdown]
# ## Figure 5: every two prepositions
#
# We use the full feature set at $k = 150$, as the paper does, and average over the refits. Similar
# prepositions are placed together, so families show as dark blocks on the diagonal.

# %%
study, matrix = Study(load_corpus()), None
with available():
    matrix = mean_similarity(study.refits(FULL_SET), study.corpus.labels)

# %% tags=["remove-input"]
ours = f"{study.corpus.title} with {study.corpus.depth}"
if matrix is not None:
    show_figure(figures.figure_5(matrix), "figure-5", "Figure 5. Similarity, in hundredths.", ours)

# %% [markdown]
# A rare preposition has too few uses to spread over all the clusters that suit it, so it looks
# unlike everything. Read a pale row as “too little data” before reading it as “a meaning of its
# own”.
#
# The paper's text quotes seven values of its figure. Here they are beside ours, where our corpus
# has both prepositions.

# %% tags=["remove-input"]
if matrix is not None:
    quoted = paper_tables.quoted_similarities(matrix)
    both = paper_tables.beside_paper(study.corpus, depth=True)
    show_table(quoted, "quoted-similarities", "The quoted similarities.", both, digits=2)

# %% [markdown]
# ## Near-synonyms
#
# To turn the figure into groups, we keep merging the two most similar groups while their mean
# similarity is at least 0.6. That is about the lowest value that the paper calls similar.

# %%
if matrix is not None:
    groups = near_synonyms(matrix, at_least=0.6)
    show_table(groups, "near-synonyms", "Groups of near-synonyms.", ours, digits=2)

# %% tags=["remove-input"]
if matrix is not None and len(groups):
    say(f"The tightest group is {{{plain(groups['Group'][0])}}}.")
elif matrix is not None:
    say("No two prepositions are that alike.")

# %% [markdown]
# “Alike” here means “used for the same kinds of pair”, and most of the features describe the
# classes. So opposites can be alike: people stand both behind and in front of other people.
