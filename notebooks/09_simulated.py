# %% [markdown]
# # Appendix: the whole pipeline on simulated scenes
#
# Two of the paper's conclusions need things that most real corpora lack: true depth, and label
# sets that list *every* preposition that fits. A simulation has both. **Everything of ours on this
# page is simulated.** It shows what the method does when its assumptions hold, and is no evidence
# about how people speak.
#
# Each scene is two or three solid boxes of realistic size, on a floor or on each other, seen by a
# pinhole camera. Rules on the true 3D arrangement say how well each preposition fits, and a noisy
# annotator ticks each with about that probability. The rules are ours. They were set to match the
# scale of the paper's corpus, and never tuned to its scores.

# %%
import pandas as pd

from locative import load_corpus, paper_pipeline
from studies.notebook import say, show_figure, show_table, show_verdicts, stored
from studies.relations import figures, paper_tables, summaries
from studies.relations.claims import judge
from studies.relations.experiments import Study
from studies.relations.protocol import Protocol
from studies.relations.reruns import confirmed
from studies.relations.synonyms import mean_similarity

corpus = load_corpus("simulated")
study = Study(corpus, Protocol.named("standard"))
ours, both = paper_tables.with_depth(corpus), paper_tables.beside_paper(corpus, depth=True)

rows = corpus.pairs[["subject", "object", "subject_depth", "object_depth", "prepositions"]].head()
rows = rows.assign(prepositions=rows["prepositions"].str.join(", "))
show_table(rows, "simulated-rows", "The first five pairs, without their boxes.", ours, digits=1)

# %%
scale, sizes = paper_tables.scale(corpus), paper_tables.table_1(corpus.Y.sum(axis=1))
show_table(scale, "simulated-scale", "The scale of the simulation.", both, digits=2)
show_table(sizes, "simulated-table-1", "Sizes of the sets.", both, digits=1)

# %% [markdown]
# ## Choosing k and t
#
# The search is the one in [the main chapter](04_optimisation.ipynb). First the encodings, without
# word2vec, which would need a download.

# %%
grid = study.grid(*study.encodings)
show_table(paper_tables.table_2(grid), "simulated-table-2", "Accuracy over the grid.", both)

# %% [markdown]
# Then the set sizes. The dashed lines are the corpus's set size and the paper's $k$, and the dot
# is our choice.

# %%
chosen = study.selected_settings()
figure = figures.figure_4(study.grid(*corpus.feature_sets), study.set_size, chosen)
show_figure(figure, "simulated-figure-4", "Predicted set size on the validation rows.", ours)

# %% [markdown]
# ## Results
#
# The test scores and mean recalls at the paper's settings, with their spread over the refits.

# %%
table_4 = paper_tables.table_4(study.test_scores(study.paper_settings()), corpus)
show_table(table_4, "simulated-table-4", "Test scores at the paper's k and t.", both)

# %%
recalls = study.test_recalls(study.paper_settings())
means = paper_tables.mean_recalls(recalls, study.forest_recalls())
show_table(means, "simulated-mean-recalls", "Mean recall.", both, digits=2)

# %% [markdown]
# With label sets as large as the paper's, we can ask again
# [which reading of equation 2](07_equation_2.ipynb) gives a table like its Table 5.

# %%
full = recalls.query("features == 'GloVe+GF+DF'")
figure = figures.recall_by_frequency(full, corpus.title)
show_figure(figure, "simulated-recall-by-frequency", "Recall against frequency.", both)
say(paper_tables.likelier_reading(paper_tables.reading_signatures(full), corpus.title))

# %% [markdown]
# ## Does true depth help?
#
# Several of our rules depend directly on depth, so the information is there. Yet the last block of
# the test scores gains little. Part of the paper's step is a lower threshold, so first we
# [take the two apart](05_results.ipynb#depth-or-the-threshold).

# %%
steps = paper_tables.depth_and_threshold(study.test_scores(study.depth_settings()))
caption = "Change in accuracy from GloVe+GF."
show_table(steps, "simulated-depth-or-threshold", caption, both, digits=1)

# %% [markdown]
# Why does depth add so little? Beside GloVe's 100 columns, its three have little say in which pairs
# are grouped. We can give it more by shrinking those 100 columns, between the scaler and the
# clustering. Each line is the validation accuracy of one fit.

# %%
for weight in (1, 1 / 16):
    for features in ("GloVe+GF", "GloVe+GF+DF"):
        model = paper_pipeline(features, corpus.glove, threshold=0.5, random_state=0)
        X = model[:-1].fit(corpus.pairs[corpus.train]).transform(corpus.pairs)
        X[:, :100] *= weight
        labeller = model[-1].fit(X[corpus.train], corpus.Y[corpus.train])
        accuracy = labeller.score(X[corpus.validation], corpus.Y[corpus.validation])
        print(f"weight {weight:<8} {features:<13} {accuracy:.3f}")

# %% [markdown]
# The study repeats that over weights and seeds, with $t$ set to give the corpus's own set size.

# %%
scores = pd.concat(map(study.weight_scores, ("GloVe+GF", "GloVe+GF+DF")))
caption = "Validation accuracy by the weight of language."
show_table(paper_tables.weights(scores), "simulated-weights", caption, ours)

# %% [markdown]
# Our rules look mostly at geometry, so these scenes favour a low weight. The lesson is about the
# method: with equal scaling, a kind of feature counts by its number of columns, not by its use.
#
# ## Similarity
#
# Our rules make “near”, “next to” and “at the level of” overlap. So finding them together here
# shows only that equation 5 can recover a likeness that is really there.

# %%
matrix = mean_similarity(study.refits("GloVe+GF+DF"), corpus.labels)
show_figure(figures.figure_5(matrix), "simulated-figure-5", "Similarity, in hundredths.", ours)

# %% [markdown]
# ## Verdicts
#
# The [tests of the claims](00_verdicts.ipynb) can now all be run. Here in full are those that need
# true depth or sets as large as the paper's.

# %%
verdicts = confirmed(judge(study))
needy = {"depth", "depth-prepositions", "ours-depth-drowned", "ours-weighting", "ours-threshold"}
needy |= {"forest-accuracy", "trio"}
show_verdicts([v for v in verdicts if summaries.claim_of(v) in needy], "verdicts-simulated")

# %% [markdown]
# Here is the outcome of every one, with the evidence for the others folded away below.

# %%
say(summaries.findings(verdicts))
say(summaries.seeds(stored("verdict-seeds"), verdicts))

# %% tags=["hide-output"]
others = [v for v in verdicts if summaries.claim_of(v) not in needy]
show_verdicts(others, "verdicts-simulated-others")

# %% [markdown]
# ## Try it
#
# Add 0 to the weights in the loop above, which leaves language out. Then multiply the last three
# columns of GloVe+GF+DF by 3. How much can depth give when it has a larger say?
