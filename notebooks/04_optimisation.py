# %% [markdown]
# # Choosing k and t
#
# The model has two settings: the number of clusters $k$, and the threshold $t$. Section 4.5 of the
# paper searches a grid of both on the validation rows, first to pick an encoding for the class
# names and then to pick the settings. A `Study` builds the models for that search.

# %%
from locative import load_corpus
from studies.notebook import plain, say, show_figure, show_table, span
from studies.relations import figures, paper_tables
from studies.relations.claims import judge
from studies.relations.experiments import Study
from studies.relations.reruns import confirmed

corpus = load_corpus()
study = Study(corpus)
grid = study.grid(*study.encodings)

# %% [markdown]
# ## The metrics
#
# Each metric compares the predicted set $h_i$ with the labelled set $Y_i$, and averages over the
# $m$ pairs. They are the *set size*, or words per pair, and then accuracy, precision, recall and F:
#
# $$ \text{LCard} = \frac{1}{m} \sum_i |Y_i| \tag{6} $$
#
# $$ \text{Acc} = \frac{1}{m} \sum_i \frac{|Y_i \cap h_i|}{|Y_i \cup h_i|} \tag{7} $$
#
# $$ P_i = \frac{|Y_i \cap h_i|}{|h_i|}, \quad R_i = \frac{|Y_i \cap h_i|}{|Y_i|} \tag{8, 9} $$
#
# $$ F = \frac{1}{m} \sum_i \frac{2 P_i R_i}{P_i + R_i} \tag{10} $$
#
# Accuracy gives part marks: answering {near, next to} when the label is {near} earns a half.
#
# ## Figure 3 and Table 2: the encodings
#
# The grid has a row for each encoding, reading, $k$ and $t$. Table 2 sums it up.

# %%
table_2 = paper_tables.table_2(grid)
means = grid.groupby(["reading", "features"])["accuracy"].mean().unstack()
distinct = len(corpus.pairs[corpus.train].drop_duplicates(["subject", "object"]))

# %% tags=["remove-input"]
caption = "Figure 3. Validation accuracy by k and t, from the class names alone."
show_figure(figures.figure_3(grid), "figure-3", caption, corpus.title)
both = paper_tables.beside_paper(corpus)
show_table(table_2, "table-2", "Table 2. Accuracy over the grid.", both)
say(f"""
    The grid has $k$ from {span(grid["k"])} and $t$ from {span(grid["t"])}, with
    {study.protocol.n_init:,} restarts for each fit. The best encoding's mean is
    {span(means.max(axis=1) - means.min(axis=1), ".3f")} above the worst's, depending on the
    reading. The training rows have {distinct:,} different pairs of classes. Once $k$ reaches that
    number, each has its own cluster under any encoding. Like the paper, we use GloVe from here on.
""")
if isinstance(corpus.word2vec, str):
    say(f"**Not available:** the W2V encoding, because {plain(corpus.word2vec)}.")

# %% [markdown]
# [Verdicts](00_verdicts.ipynb) tests the paper's claims about GloVe and the best $t$. Here are two
# more, by the same rule. Each figure is a lead in accuracy. For the peak, it is the lead of
# $k = 100$ over the best other $k$, and must be above −0.01. Few classes make an early peak likely,
# so `results/verdict-seeds.csv` has both tests on all of VRD too.

# %%
for v in confirmed(judge(study, "indicators", "peak-k")):
    print(f"{v.claim}, {v.reading}: {v.estimate or v.measure}, {v.outcome}")

# %% [markdown]
# ## Figure 4: the size of the predicted sets
#
# The paper does not choose $k$ and $t$ for accuracy. It takes the $k$ at which the set size levels
# off, and the $t$ that gives as many words per pair as people do. It finds that elbow by eye. Our
# rule, `locative.relations.choice.choose`, takes the point of the curve that is farthest from the
# straight line between its ends.

# %%
chosen = study.selected()
figure = figures.figure_4(study.grid(*corpus.feature_sets), study.set_size, chosen)

# %% tags=["remove-input"]
caption = """Figure 4. Predicted set size on the validation rows, on a log scale. The dashed
    lines are the corpus's set size and the paper's k; the dot is our choice."""
show_figure(figure, "figure-4", caption, paper_tables.with_depth(corpus))
say(f"""
    The rule puts $k$ at {span(chosen["k"])} and $t$ at {span(chosen["t"])}, where the paper has
    150, and 0.5 or 0.6. The threshold follows from the target, which is {study.set_size:.2f} words
    per pair here and 2.16 in the paper. The model always gives a cluster's top word and any that
    tie with it, so a target near 1 needs a $t$ near 1. We therefore let the rule go past the
    grid's 0.9 to 1, the largest threshold possible. The sets that it chooses have
    {span(chosen["set_size"], ".2f")} words.
""")

# %% [markdown]
# ## Table 3: validation scores
#
# To compare with the paper, we keep its own $k$ and $t$. In our rows, $k$ counts the clusters that
# have members.

# %%
result = study.validate(study.paper_models())

# %% tags=["remove-input"]
both = paper_tables.beside_paper(corpus, depth=True)
caption = "Table 3. Validation scores at the paper's k and t."
show_table(paper_tables.table_3(result), "table-3", caption, both)
