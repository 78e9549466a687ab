# %% [markdown]
# # Results
#
# With the settings fixed, section 5 of the paper refits the model on all the development rows and
# scores it on the test rows. It reports the mean of 50 runs. We take those to be 50 seeds on one
# split, and add their standard deviation after each ±.
#
# Each caption names the corpora. Between different corpora, compare *patterns* and not levels.

# %%
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from locative import load_corpus, paper_pipeline
from locative.metrics import evaluate, label_recall, top_k
from locative.relations.paper import make_features
from studies.notebook import plain, say, show_table, span, versus
from studies.relations import paper_tables, published
from studies.relations.experiments import Study

study = Study(load_corpus())
corpus = study.corpus
ours, corpora = paper_tables.with_depth(corpus), paper_tables.beside_paper(corpus, depth=True)

# %% [markdown]
# ## One run
#
# Here is one of those runs. It has every feature, and the paper's $k = 150$ and $t = 0.5$.

# %%
development, Y = corpus.pairs[corpus.development], corpus.Y[corpus.development]
test, Y_test = corpus.pairs[corpus.test], corpus.Y[corpus.test]

settings = {"n_clusters": 150, "threshold": 0.5, "n_init": 3, "random_state": 0}
model = paper_pipeline(corpus.full_set, corpus.glove, groups=corpus.groups, **settings)
predicted = model.fit(development, Y).predict(test)
pd.Series(evaluate(Y_test, predicted)).round(3)

# %% [markdown]
# ## Table 4: test scores
#
# `study.test_scores` repeats that for each feature set, reading and seed. In the table, each block
# is one feature set: the paper's row, then ours under each reading of equation 2.

# %%
scores = study.test_scores(study.paper_settings())
table_4 = paper_tables.table_4(scores, corpus)
show_table(table_4, "table-4", "Table 4. Test scores at the paper's k and t.", corpora)

# %% tags=["remove-input"]
accuracy = scores.groupby(["likelihood", "features"])["accuracy"]
printed, balanced = (accuracy.mean()[reading] for reading in ("within_cluster", "balanced"))
paper = published.TABLE_4["accuracy"]
say(
    f"""
    - **The first paper's model, rebuilt.** Its accuracy on {plain(corpus.title)} is
      {printed[study.both]:.2f} with the formula as printed, and {balanced[study.both]:.2f} with one
      that favours rare words. The paper reports {paper["GloVe+GF"]:.2f} on its own corpus.
      [Results](../notebooks/05_results.ipynb)
    """,
    name="front-replication",
)
say(f"""
    - **Language with the rest.** As printed, {plain(study.both)} is
      {versus(printed[study.both], printed["GloVe"])} GloVe alone. In the paper, GloVe+GF is
      {versus(paper["GloVe+GF"], paper["GloVe"])} GloVe alone.
    - **Seeds.** With {study.protocol.n_init:,} restarts per fit, the seed moves accuracy by
      {span(accuracy.std(), ".3f")}. That leaves out the luck of the split.
""")

# %% [markdown]
# The paper's settings were chosen for its corpus. Here is the same table at the settings that our
# validation rows selected.

# %%
chosen = study.selected_settings()
selected = paper_tables.table_4(study.test_scores(chosen), corpus)
show_table(selected, "table-4-selected", "Test scores at the selected k and t.", corpora)

# %% [markdown]
# ## Depth, or the threshold?
#
# From GloVe+GF to GloVe+GF+DF, the paper changes two things at once. It adds depth, and it lowers
# $t$ from 0.6 to 0.5. It credits the whole gain to depth. We take the two steps one at a time.

# %%
steps = paper_tables.depth_and_threshold(study.test_scores(study.depth_settings()))
show_table(steps, "depth-or-threshold", "Change in accuracy from GloVe+GF.", corpora, digits=1)

# %% [markdown]
# Where the two columns are alike, the change is the threshold's doing. A lower $t$ gives larger
# sets, which pays only if people gave large sets too. The [appendix](09_simulated.ipynb) repeats
# this on scenes with true depth, and with sets as large as the paper's.
#
# ## How much should language weigh?
#
# The paper scales every column alike, and GloVe has 100 columns to geometry's 13. So the clusters
# are little more than pairs of classes. To *turn language down*, we multiply its columns by a
# weight after scaling. This experiment is ours, and no table of the paper's uses it.
#
# Each row is the mean of three seeds, with $t$ set to give the corpus's own set size.

# %%
weights = paper_tables.weights(study.weight_scores(study.both))
show_table(weights, "weights", "Validation accuracy by the weight of language.", corpus.title)

# %% tags=["remove-input"]
say(f"""
    Below the paper's weight of 1, the best as printed is {study.language_weight:g}. The
    [tests of the claims](00_verdicts.ipynb) take that weight to the test rows.
""")

# %% [markdown]
# ## Table 5: each preposition, and the forest
#
# The paper's rival is a random forest of 10 trees, 5 levels deep, on the full feature set. It can
# learn only one label per row, so a pair with two prepositions becomes two rows.

# %%
features = make_features(corpus.full_set, corpus).fit(development)
rows, labels = np.nonzero(Y)
forest = RandomForestClassifier(n_estimators=10, max_depth=5, random_state=0)
forest.fit(features.transform(development)[rows], labels)

chances = np.zeros(Y_test.shape)
chances[:, forest.classes_] = forest.predict_proba(features.transform(test))

# %% [markdown]
# A preposition's *recall* is the share of its test labels that a model also gives. Forest@4 counts
# a label as found when it is among the forest's four likeliest. Here are the commonest five.

# %%
found = {"Clustering": predicted, "Forest@1": top_k(chances, 1), "Forest@4": top_k(chances, 4)}
recall = pd.DataFrame({name: label_recall(Y_test, sets) for name, sets in found.items()})
recall.index = pd.Index(corpus.labels, name="Preposition")
commonest = recall.iloc[np.argsort(-Y_test.sum(axis=0), kind="stable")[:5]]
show_table(commonest, "one-run", "Recall in one run.", ours, digits=2)

# %% [markdown]
# Table 5 is that for every preposition, over all the seeds. It is long, so its averages come first.
# The *macro* average, which the paper reports, weighs each preposition equally; we also give it
# without the rarest. The *micro* average weighs each label equally, so common prepositions count
# for more. The paper's rows for those two are our own sums of its Table 5.

# %%
recalls, forests = study.test_recalls(study.paper_settings()), study.forest_recalls()
means = paper_tables.mean_recalls(recalls, forests)
show_table(means, "mean-recalls", "Mean recall at the paper's k and t.", corpora, digits=2)

# %% [markdown]
# Set the balanced rows against Forest@4 in each block. Which model is ahead can depend on the
# average, so the [tests of the claims](00_verdicts.ipynb) give each a verdict.
#
# Now preposition by preposition, from our commonest to our rarest, and then any that only the
# paper has. The forest does not use equation 2, so its figures are the same in both of our rows.
# Our training labels are those of the development rows.

# %%
table_5 = paper_tables.table_5(recalls, forests, corpus)
show_table(table_5, "table-5", "Table 5. Recall at the paper's k and t.", corpora, digits=2)

# %% [markdown]
# The same table at the selected settings is folded away here.

# %% tags=["hide-output"]
table_5 = paper_tables.table_5(study.test_recalls(chosen), study.forest_recalls(), corpus)
show_table(table_5, "table-5-selected", "Recall at the selected k and t.", corpora, digits=2)

# %% [markdown]
# ## Two checks on the protocol
#
# **Do restarts matter?** More restarts find tighter clusters, which is to say lower *inertia*,
# given here as a percentage of one restart's. The question is whether accuracy follows. The
# [full protocol](23_protocol.ipynb) carries this table on to 1,000.

# %%
restarts = paper_tables.restarts(study.restart_scores())
show_table(restarts, "restarts", "What restarts buy.", ours)

# %% [markdown]
# **Does the split leak?** The paper holds out pairs, so one photograph can be on both sides of the
# split. Here we split the whole corpus afresh, once by pair and once by image, and fit GloVe+GF
# with five seeds. A clearly higher score by pair would mean that the model remembers photographs.
# A small gap may only be the luck of the two splits.

# %%
splits = paper_tables.splits(study.split_scores())
show_table(splits, "splits", "Holding out pairs or images.", corpus.title)

# %% [markdown]
# ## Try it
#
# The paper's forest is small. Give it `n_estimators=100, max_depth=None, min_samples_leaf=5`, and
# run its two cells again. What happens to Forest@1? Then add `"likelihood": "balanced"` to the
# model's `settings`, and see what the commonest prepositions lose.
