# %% [markdown]
# # Choosing k and t
#
# The model has two settings: the number of clusters $k$, and the threshold $t$. Section 4.5 of
# the paper searches a grid of both, first to pick an encoding for the class names and then to
# pick the settings. We do the same, fitting on the training rows and scoring on the validation
# rows. The test rows play no part here.

# %%
import pandas as pd

from locative import label_matrix, load_corpus, paper_pipeline
from locative.metrics import evaluate
from studies.notebook import plain, say, show_figure, show_table, span
from studies.relations import figures, paper_tables, published
from studies.relations.experiments import Study

study = Study(load_corpus())
corpus, protocol = study.corpus, study.protocol

# %% [markdown]
# ## The metrics
#
# Each metric compares the predicted set $h_i$ with the labelled set $Y_i$, and averages over the
# $m$ pairs. The *set size*, or label cardinality, is
#
# $$ \text{LCard} = \frac{1}{m} \sum_i |Y_i| \tag{6} $$
#
# or the same of $h_i$. Then come accuracy, precision, recall and F:
#
# $$ \text{Acc} = \frac{1}{m} \sum_i \frac{|Y_i \cap h_i|}{|Y_i \cup h_i|} \tag{7} $$
#
# $$ P_i = \frac{|Y_i \cap h_i|}{|h_i|}, \quad R_i = \frac{|Y_i \cap h_i|}{|Y_i|} \tag{8, 9} $$
#
# $$ F = \frac{1}{m} \sum_i \frac{2 P_i R_i}{P_i + R_i} \tag{10} $$
#
# “Accuracy” here gives part marks: answering {near, next to} when the label is {near} earns a half.

# %%
words = ["near", "next to"]
evaluate(label_matrix([["near"]], words), label_matrix([["near", "next to"]], words))

# %% [markdown]
# ## A small search
#
# Here is the search in small, on the class names alone. The threshold does not change the clusters,
# so we fit once for each $k$, and score that fit at each $t$.

# %%
train, validation = corpus.pairs[corpus.train], corpus.pairs[corpus.validation]
trials = []
for k in (10, 50, 150):
    model = paper_pipeline("GloVe", corpus.glove, n_clusters=k, n_init=3, random_state=0)
    model.fit(train, corpus.Y[corpus.train])
    for t in (0.3, 0.6, 0.9):
        model[-1].set_params(threshold=t)
        scores = evaluate(corpus.Y[corpus.validation], model.predict(validation))
        trials.append({"Clusters": len(model[-1].counts_), "t": t} | scores)

small = pd.DataFrame(trials).set_index(["Clusters", "t"])[["set_size", "accuracy"]]
small = small.rename(columns=paper_tables.HEADINGS)
show_table(small, "small-search", "Validation scores of GloVe alone.", corpus.title)

# %% [markdown]
# A lower threshold gives larger sets. More clusters let the model tell more kinds of pair apart.
# `study.grid` runs the same loop over the whole grid, under both readings of equation 2.

# %% tags=["remove-input"]
say(f"""
    The grid has {len(study.ks) * len(protocol.ts)} points: $k$ from {study.ks[0]} to
    {study.ks[-1]} in tens, and $t$ from {protocol.ts[0]} to {protocol.ts[-1]}. This build
    restarts k-means **{protocol.n_init:,} times** for each fit; the paper does so 1,000 times.
""")
if len(study.ks) < len(protocol.ks):
    say(f"**Not available:** larger $k$, as there are {corpus.train.sum()} training pairs.")
if isinstance(corpus.word2vec, str):
    say(f"**Not available:** the W2V encoding, because {plain(corpus.word2vec)}.")

# %% [markdown]
# ## Figure 3: the four encodings
#
# First the language features alone. Each line is one threshold, and each encoding has a panel for
# equation 2 as printed and one for the balanced reading.

# %%
grid = study.grid(*study.encodings)
caption = "Figure 3. Validation accuracy by k and t."
show_figure(figures.figure_3(grid), "figure-3", caption, corpus.title)

# %% [markdown]
# ## Table 2: the encodings in numbers
#
# The paper sums up each panel by its accuracy over the whole grid, and keeps the encoding with
# the highest mean.

# %%
table_2, both = paper_tables.table_2(grid), paper_tables.beside_paper(corpus)
show_table(table_2, "table-2", "Table 2. Accuracy over the grid.", both)

# %% tags=["remove-input"]
best = grid.groupby(["features", "likelihood"])["accuracy"].mean().unstack().idxmax()
say(f"""
    In the paper, {published.TABLE_2["mean"].idxmax()} has the highest mean. In our runs it is
    {best["within_cluster"]} as printed and {best["balanced"]} when balanced. The
    [tests of the claims](00_verdicts.ipynb) compare the encodings again, on the test rows and
    with an interval. We follow the paper and use GloVe from here on.
""")

# %% [markdown]
# ## Figure 4: the size of the predicted sets
#
# The paper does not choose $k$ and $t$ for accuracy. It chooses them so that the model is as
# talkative as the annotators: $k$ where the predicted set size levels off, and $t$ so that the
# size matches the corpus's.
#
# It finds that elbow by eye, so we need a rule. We average the set size over all thresholds and
# both readings, and take the $k$ at which this curve lies farthest from the straight line between
# its ends. Then, for each reading, we take the $t$ whose set size is nearest the target.

# %%
chosen = study.selected_settings()
figure = figures.figure_4(study.grid(*corpus.feature_sets), study.set_size, chosen)
caption = """Figure 4. Predicted set size on the validation rows, on a log scale. The dashed
    lines are the corpus's set size and the paper's k; the dot is our choice."""
show_figure(figure, "figure-4", caption, paper_tables.with_depth(corpus))

# %% tags=["remove-input"]
say(f"""
    The target is the development rows' {study.set_size:.2f} prepositions per pair. Our rule puts
    $k$ at {span(chosen["k"])} and $t$ at {span(chosen["t"])}, where the paper
    has 150, and 0.5 or 0.6. The smaller the target, the higher the threshold has to be.
""")

# %% [markdown]
# ## Table 3: validation scores
#
# Here are all the metrics at the paper's own settings. A corpus may have fewer distinct rows than
# $k$. The table then says how many clusters have members, as in “38 of 150”.

# %%
both = paper_tables.beside_paper(corpus, depth=True)
table_3 = paper_tables.table_3(study.validation_scores(study.paper_settings()), corpus)
show_table(table_3, "table-3", "Table 3. Validation scores at the paper's k and t.", both)

# %% [markdown]
# And here they are at the settings that our rule selects. The next chapter takes both sets of
# settings to the test rows.

# %%
selected = paper_tables.table_3(study.validation_scores(chosen), corpus)
show_table(selected, "selected", "Validation scores at the selected k and t.", both)

# %% [markdown]
# ## Try it
#
# In the small search, change `"GloVe"` to `"GF"` or `"GloVe+GF"`, and add $k = 600$. Does accuracy
# still rise with $k$? Is the most accurate $t$ the one that matches people's set size?
