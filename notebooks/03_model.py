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

from locative import ClusterLabeller, FastKMeans, label_matrix, load_corpus, paper_pipeline
from studies.notebook import say, show_figure, show_table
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
kmeans = FastKMeans(n_clusters=2, n_init=10, random_state=0).fit(X)
kmeans.labels_

# %% tags=["remove-input"]
toy = "none; invented points"
show_figure(figures.toy_clusters(X, kmeans.labels_, sets), "toy", "Two clusters; × is a mean.", toy)

# %% [markdown]
# Only now do the labels come in. We count each preposition $p$ in each cluster $c$, which gives
# $n_{c,p}$.

# %%
counts = pd.DataFrame(Y, columns=names).groupby(kmeans.labels_).sum().rename_axis("Cluster")
show_table(counts, "toy-counts", "Prepositions in each cluster.", toy)

# %% [markdown]
# The counts become likelihoods, scaled so that each cluster's leading preposition scores 1:
#
# $$ s_{c,p} = \frac{P(p \mid c)}{\max_q P(q \mid c)} = \frac{n_{c,p}}{\max_q n_{c,q}} \tag{2} $$

# %%
scores = counts.div(counts.max(axis=1), axis=0)
show_table(scores, "toy-scores", "Equation 2 in each cluster.", toy, digits=2)

# %% [markdown]
# A new pair $x$ goes to the nearest centre, and gets every preposition that scores at least a
# threshold $t$:
#
# $$ c(x) = \arg\min_c \lVert x - m_c \rVert \tag{3} $$
#
# $$ h(x) = \{\, p : s_{c(x),p} \ge t \,\} \tag{4} $$
#
# Take a new point in the left-hand cluster, with $t = 0.5$.

# %%
nearest = np.linalg.norm(kmeans.cluster_centers_ - [1, 1], axis=1).argmin()
[name for name in names if scores.loc[nearest, name] >= 0.5]

# %% [markdown]
# That is the whole model. `ClusterLabeller` does the same as a scikit-learn estimator. Its
# `decision_function` gives equation 2 and its `predict` gives equation 4, each in the order
# *against, near, on*.

# %%
model = ClusterLabeller(n_clusters=2, threshold=0.5, random_state=0).fit(X, Y)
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
# The replication's tables show both. [A later chapter](07_equation_2.ipynb) weighs which one the
# authors ran. The default is the one that they printed, `likelihood="within_cluster"`.
#
# ## On a real table
#
# `paper_pipeline` puts [the features](02_features.ipynb) and the scaler in front of a
# `ClusterLabeller`. We give it language and geometry, and the paper's $k = 150$ and $t = 0.6$. To
# run it on your own table, give `load_corpus` the name of your file.

# %%
corpus = Study(load_corpus()).corpus
features = "GloVe+GF" if corpus.has_boxes else corpus.full_set
settings = {"n_clusters": 150, "threshold": 0.6, "n_init": 3, "random_state": 0}
model = paper_pipeline(features, corpus.glove, groups=corpus.groups, **settings)

development = corpus.pairs[corpus.development]
model.fit(development, corpus.Y[corpus.development])
list(model.named_steps)

# %% [markdown]
# `corpus.groups` names any numeric columns of your own that are to be features; VRD has none. Now
# we ask about some pairs that the model has not seen, and turn its 0s and 1s back into words.

# %%
unseen = corpus.pairs[corpus.test].sample(frac=1, random_state=0).head(8)
answers = unseen[["subject", "object"]].reset_index(drop=True)
answers["people"] = [", ".join(words) for words in unseen["prepositions"]]
answers["model"] = [", ".join(np.compress(row, corpus.labels)) for row in model.predict(unseen)]
show_table(answers, "answers", "The model's answers for some test pairs.", corpus.title)

# %% [markdown]
# `score` compares the answers with people's over all the test pairs. It gives the accuracy that
# [the next chapter](04_optimisation.ipynb#the-metrics) defines.

# %%
round(model.score(corpus.pairs[corpus.test], corpus.Y[corpus.test]), 3)

# %% [markdown]
# ## What real clusters hold
#
# The attraction of this model is that it can be read. Here are some clusters of that fit, from the
# largest to one of median size. Each percentage is a share of the cluster's pairs.

# %%
cluster = model[-1].apply(model[:-1].transform(development))
held = paper_tables.clusters(development, cluster)
show_table(held, "clusters", "What some clusters hold.", corpus.title)

# %% tags=["remove-input"]
small = np.bincount(cluster) < 10
say(f"""
    Read across a row to see why the model says what it does. Of the {len(small)} clusters that
    have members, {small.sum()} hold fewer than ten pairs. k-means spends such clusters on unusual
    boxes and rare classes, and their counts rest on very little.
""")

# %% [markdown]
# ## Try it
#
# Run `model[-1].set_params(threshold=0.3)`, and then the cell of answers again. Nothing needs to
# be refitted. Are the extra words wrong, or only not the ones that people chose? Then try
# `likelihood="balanced"`.
