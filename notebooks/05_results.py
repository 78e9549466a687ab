# %% [markdown]
# # Results
#
# With the settings fixed, section 5 of the paper refits the model on all the development rows and
# scores it on the test rows. It reports the mean of 50 runs. We take those to be 50 seeds on one
# split, and add their standard deviation after each ±.
#
# Each caption names the corpora. Between different corpora, compare *patterns* and not levels.

# %%
from locative import load_corpus
from studies.notebook import available, plain, say, show_table, span, versus
from studies.relations import paper_tables
from studies.relations.experiments import FULL_SET, Study

study = Study(load_corpus())
corpora = paper_tables.beside_paper(study.corpus, depth=True)

# %% [markdown]
# ## Table 4: test scores
#
# First at the paper's own $k$ and $t$. Each block is one feature set: the paper's row, then ours
# under each reading of equation 2.

# %%
table_4 = None
with available():
    table_4 = paper_tables.table_4(study.test_scores(study.paper_settings()))
    show_table(table_4, "table-4", "Table 4. Test scores at the paper's k and t.", corpora)

# %% tags=["remove-input"]
if table_4 is not None:
    accuracy = table_4["Accuracy"].unstack()
    paper, printed, balanced = (
        accuracy[s] for s in (paper_tables.PAPER, *paper_tables.SOURCES.values())
    )
    say(
        f"""
        - **The model, refitted {study.protocol.refits} times.** On {plain(study.corpus.title)},
          language and geometry together reach an accuracy of {printed["GloVe+GF"]:.3f} with
          equation 2 as printed, and {balanced["GloVe+GF"]:.3f} with its balanced reading. The
          paper prints {paper["GloVe+GF"]:.3f} for its own corpus.
        """,
        name="findings-results",
    )
    say(f"""
        - **Language and geometry.** As printed, GloVe's accuracy is
          {versus(printed["GloVe"], printed["GF"])} geometry's, and the two together are
          {versus(printed["GloVe+GF"], printed["GloVe"])} GloVe alone. In the paper the two
          together are {versus(paper["GloVe+GF"], paper["GloVe"])} GloVe alone.
        - **Depth.** The last block changes two things at once, as the paper does: it adds
          {study.corpus.depth}, and lowers $t$. The [tests of the claims](09_claims.ipynb) take
          the two apart.
        - **Seeds.** With {study.protocol.n_init:,} restarts a fit, the seed moves accuracy by
          {span(table_4["Accuracy sd"].dropna(), ".3f")}. That leaves out the luck of the split.
    """)
else:
    say("This corpus is too small to run at the paper's $k$.", name="findings-results")

# %% [markdown]
# The paper's settings were chosen for its corpus. Here is the same table at the settings that our
# validation rows selected.

# %%
with available():
    selected = paper_tables.table_4(study.test_scores(study.selected_settings()))
    show_table(selected, "table-4-selected", "Table 4 again, at the selected k and t.", corpora)

# %% [markdown]
# ## Table 5: each preposition, and the forest
#
# A preposition's *recall* is the share of its test labels that the model also gives. The paper
# compares this with a single-label random forest of 10 trees, 5 levels deep, on the full feature
# set. Forest@4 counts a label as found when it is among the forest's four likeliest.
#
# The table is long, so its averages come first. The *macro* average, which the paper reports,
# weighs each preposition equally; we also give it without the rarest. The *micro* average weighs
# each label equally, so common prepositions count for more. The paper's rows for those two are
# our own sums of its Table 5.

# %%
means = None
with available():
    recalls, forest = study.test_recalls(study.paper_settings()), study.forest_recalls()
    means = paper_tables.mean_recalls(recalls, forest)
    show_table(means, "mean-recalls", "Mean recall at the paper's k and t.", corpora, digits=2)

# %% tags=["remove-input"]
if means is not None:
    macro, micro = (means.loc[(average, paper_tables.BALANCED)] for average in ("Macro", "Micro"))
    say(f"""
        Under the balanced reading, the full feature set's macro recall ({macro[FULL_SET]:.2f}) is
        {versus(macro[FULL_SET], macro["Forest@4"])} the forest's top 4 ({macro["Forest@4"]:.2f}).
        Its micro recall ({micro[FULL_SET]:.2f}) is {versus(micro[FULL_SET], micro["Forest@4"])}
        the forest's ({micro["Forest@4"]:.2f}).
    """)

# %% [markdown]
# Now preposition by preposition, from our commonest to our rarest, and then any that only the
# paper has. The forest does not use equation 2, so its figures are the same in both of our rows.

# %% tags=["remove-input"]
with available():
    table_5 = paper_tables.table_5(
        study.test_recalls(study.paper_settings()), study.forest_recalls()
    )
    show_table(table_5, "table-5", "Table 5. Recall at the paper's k and t.", corpora, digits=2)

# %% [markdown]
# The same table at the selected settings is folded away here.

# %% tags=["remove-input", "hide-output"]
with available():
    table_5 = paper_tables.table_5(
        study.test_recalls(study.selected_settings()), study.forest_recalls()
    )
    caption = "Table 5 again, at the selected k and t."
    show_table(table_5, "table-5-selected", caption, corpora, digits=2)

# %% [markdown]
# ## Two checks on the protocol
#
# **Do restarts matter?** More restarts find tighter clusters, which is to say lower *inertia*,
# given here as a percentage of one restart's. The question is whether accuracy follows. The
# [full protocol](08_protocol.ipynb) carries this table on to 1,000.

# %%
ours = f"{study.corpus.title} with {study.corpus.depth}"
with available():
    show_table(
        paper_tables.restarts(study.restart_scores()), "restarts", "What restarts buy.", ours
    )

# %% [markdown]
# **Does the split leak?** The paper holds out pairs, so one photograph can be on both sides of the
# split. Here we split the whole corpus afresh, once by pair and once by image, and fit GloVe+GF
# with five seeds. A clearly higher score by pair would mean that the model remembers photographs.
# A small gap may only be the luck of the two splits.

# %%
with available():
    splits = paper_tables.splits(study.split_scores())
    show_table(splits, "splits", "Holding out pairs or images.", study.corpus.title)
