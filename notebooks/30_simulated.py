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
from locative import load_corpus
from locative.relations.features import FEATURE_SETS
from studies.notebook import say, show_figure, show_table, show_verdicts
from studies.relations import figures, paper_tables
from studies.relations.claims import findings, judge
from studies.relations.evidence import Evidence
from studies.relations.experiments import FULL_SET, Study
from studies.relations.protocol import Protocol
from studies.relations.synonyms import mean_similarity

corpus = load_corpus("simulated")
study = Study(corpus, Protocol.named("standard"))

# %% tags=["remove-input"]
ours, both = f"{corpus.title} with {corpus.depth}", paper_tables.beside_paper(corpus, depth=True)
show_table(
    paper_tables.scale(corpus), "simulated-scale", "The scale of the simulation.", both, digits=2
)
show_table(paper_tables.table_1(corpus), "simulated-table-1", "Sizes of the sets.", both, digits=1)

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
figure = figures.figure_4(study.grid(*FEATURE_SETS), study.set_size, study.selected_settings())
show_figure(figure, "simulated-figure-4", "Predicted set size on the validation rows.", ours)

# %% [markdown]
# ## Results
#
# The test scores and mean recalls at the paper's settings, with their spread over the refits.

# %%
table_4 = paper_tables.table_4(study.test_scores(study.paper_settings()))
show_table(table_4, "simulated-table-4", "Test scores at the paper's k and t.", both)

# %%
recalls = study.test_recalls(study.paper_settings())
means = paper_tables.mean_recalls(recalls, study.forest_recalls())
show_table(means, "simulated-mean-recalls", "Mean recall.", both, digits=2)

# %% [markdown]
# With label sets as large as the paper's, we can ask again
# [which reading of equation 2](10_reading.ipynb) gives a table like its Table 5.

# %% tags=["remove-input"]
figure = figures.recall_by_frequency(recalls, FULL_SET, corpus.title)
show_figure(figure, "simulated-recall-by-frequency", "Recall against frequency.", both)
say(paper_tables.likelier_reading(paper_tables.reading_signatures(recalls, FULL_SET), corpus.title))

# %% [markdown]
# ## Similarity
#
# Our rules make “near”, “next to” and “at the level of” overlap. So finding them together here
# shows only that equation 5 can recover a likeness that is really there.

# %%
matrix = mean_similarity(study.refits(FULL_SET), corpus.labels)
show_figure(figures.figure_5(matrix), "simulated-figure-5", "Similarity, in hundredths.", ours)

# %% [markdown]
# ## Verdicts
#
# The [tests of the claims](09_claims.ipynb) can now all be run. Here in full are the two that need
# true depth or exhaustive labels, and then the outcome of every one.

# %%
verdicts = judge(study)
needy = [v for v in verdicts if "Depth" in v.claim or "level" in v.claim]
show_verdicts(needy, "verdicts-simulated")

# %% tags=["remove-input"]
say(findings(verdicts))

# %% [markdown]
# Several of our rules depend directly on depth, so the information is there. But beside GloVe's
# many columns, three of depth have little say in which pairs are grouped. So we also measure the
# lead in accuracy that true depth gives over geometry alone, with equation 2 as printed.

# %%
lead = Evidence(study).accuracy_lead("GF+DF", ["GF"], reading="within_cluster")

# %% tags=["remove-input"]
say(f"""
    It is {lead}. So with no language beside it, true simulated depth
    {"helps" if lead.low > 0 else "harms" if lead.high < 0 else "makes no clear difference to"}
    this model.
""")
