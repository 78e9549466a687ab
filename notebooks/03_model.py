# %% [markdown]
# # The clustering model
#
# The model is simple enough to say in a sentence: group similar pairs without looking at their
# labels, then answer for a new pair with the prepositions that are common in its group. This
# chapter follows sections 4.1 and 4.2 of the paper, first on eight invented points and then on
# the corpus.

# %%
import numpy as np
import pandas as pd

from locative import ClusterLabeller, label_matrix, load_corpus
from studies.notebook import available, say, show_figure, show_table
from studies.relations import figures, paper_tables
from studies.relations.experiments import Study

# %% [markdown]
# ## A toy case
#
# Eight pairs, two features and three prepositions. “Near” is common and “against” is rare.

# %%
X = np.array([[0, 0], [0, 2], [2, 0], [2, 2], [7, 1], [7, 3], [9, 1], [9, 3]])
sets = [["near"], ["near"], ["near"], ["near", "against"], ["on"], ["on"], ["on", "near"], ["near"]]
names = ["against", "near", "on"]
Y = label_matrix(sets, names)

# %% [markdown]
# k-means alternates two steps until nothing changes. It gives each point to the nearest centre,
# then moves each centre $m_c$ to the mean of its cluster $c$:
#
# $$ m_c = \frac{1}{|c|} \sum_{x \in c} x \tag{1} $$
#
# The result depends on where the centres start, so they are spread out by k-means++
# {cite:p}`arthur2007`, and the best of `n_init` restarts is kept.

# %%
model = ClusterLabeller(n_clusters=2, threshold=0.5, random_state=0).fit(X, Y)

# %% tags=["remove-input"]
toy = "none; invented points"
show_figure(figures.toy_clusters(X, model.apply(X), sets), "toy", "Two clusters; × is a mean.", toy)

# %% [markdown]
# Only now do the labels come in. The model counts each preposition $p$ in each cluster, $n_{c,p}$.

# %%
counts = pd.DataFrame(model.counts_.astype(int), columns=names).rename_axis("Cluster")
show_table(counts, "toy-counts", "Prepositions in each cluster.", toy)

# %% [markdown]
# The counts become likelihoods, scaled so that each cluster's leading preposition scores 1:
#
# $$ s_{c,p} = \frac{P(p \mid c)}{\max_q P(q \mid c)} = \frac{n_{c,p}}{\max_q n_{c,q}} \tag{2} $$
#
# A new pair $x$ goes to the nearest centre, and gets every preposition that scores at least a
# threshold $t$:
#
# $$ c(x) = \arg\min_c \lVert x - m_c \rVert \tag{3} $$
#
# $$ h(x) = \{\, p : s_{c(x),p} \ge t \,\} \tag{4} $$
#
# Take a new point in the left-hand cluster. `decision_function` gives equation 2, and `predict`
# gives equation 4, each in the order *against, near, on*.

# %%
model.decision_function([[1, 1]]), model.predict([[1, 1]])

# %% [markdown]
# ## Two readings of equation 2
#
# “Against” was left out, although its only example lies in this very cluster. As printed,
# equation 2 lets a common preposition drown a rare one. Yet in the paper's results, rare
# prepositions do better than common ones.
#
# That would follow if the authors had first divided each count by the preposition's total, using
# $P(c \mid p) = n_{c,p} / \sum_d n_{d,p}$ in place of $P(p \mid c)$. We call this the *balanced*
# reading. It asks “is this cluster typical of the preposition?”, and not “is this preposition
# typical of the cluster?”

# %%
model.set_params(likelihood="balanced")
model.decision_function([[1, 1]]), model.predict([[1, 1]])

# %% [markdown]
# Now “against” leads. The clusters did not change, so one fit serves both readings and every $t$.
# The replication's tables show both, and [a later chapter](10_reading.ipynb) weighs which one the
# authors ran. The default is the one that they printed, `likelihood="within_cluster"`.
#
# ## What real clusters hold
#
# The attraction of this model is that it can be read. Here are some clusters of one fit on
# GloVe+GF with the paper's $k = 150$, from the largest to one of median size. Each percentage is
# a share of the cluster's pairs.

# %%
study = Study(load_corpus())

# %% tags=["remove-input"]
with available():
    fit = study.refits("GloVe+GF", n=1)[0]
    held = paper_tables.clusters(fit, study.corpus)
    show_table(held, "clusters", "What some clusters hold.", study.corpus.title)
    small = np.bincount(fit.fitted) < 10
    say(f"""
        Read across a row to see why the model says what it does. Of the {len(small)} clusters,
        {small.sum()} hold fewer than ten pairs. k-means spends such clusters on unusual boxes
        and rare classes, and their counts rest on very little.
    """)
