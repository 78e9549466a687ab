# %% [markdown]
# # Results
#
# Section 5 of the paper refits the model on all the development rows, and scores it on the test
# rows. Its rival is a random forest, which learns from one row for each label of each pair.
#
# We make the same call that you would make for your own models. Each entry is an estimator and a
# `Cut`, which turns its scores into sets of words. `Cut(0.6, balance=1)` is the balanced reading at
# $t = 0.6$, and `Cut(top=4)` is a forest's four best guesses.

# %%
from locative import compare, load_corpus
from studies.notebook import listed, plain, quoted, say, show_table, span
from studies.relations import paper_tables, published
from studies.relations.claims import judge
from studies.relations.experiments import BALANCED, PRINTED, READINGS, Study

corpus = load_corpus()
study = Study(corpus)
models = study.paper_models() | study.forest_models()
result = compare(corpus, models, seeds=study.protocol.seeds)

# %% [markdown]
# ## Table 4: test scores
#
# Each block has the paper's row, then ours under each reading of equation 2.

# %% tags=["remove-input"]
corpora = paper_tables.beside_paper(corpus, depth=True)
table_4 = paper_tables.table_4(result)
shown = table_4.drop(columns=[f"{name} sd" for name in ("Set size", "Precision", "Recall", "F")])
caption = f"""Table 4. Test scores at the paper's k and t. Ours are means of
    {study.protocol.refits} seeds, with the standard deviation of accuracy."""
show_table(shown, "table-4", caption, corpora, download=table_4)

accuracy = result.by_seed()["accuracy"].groupby(level=[0, 1]).mean()
commonest = corpus.Y[corpus.development].sum(axis=0).argmax()
constant = (result.Y[:, commonest] / result.Y.sum(axis=1)).mean()
say(
    f"""
    On {plain(corpus.title)}, the full model's accuracy is {accuracy[study.full, PRINTED]:.2f} with
    equation 2 as printed, and {accuracy[study.full, BALANCED]:.2f} with the balanced reading.
    Always answering {quoted(corpus.labels[commonest])} gives {constant:.2f}, and a tuned forest's
    best guess gives {accuracy["Forest@1", "tuned"]:.2f}. The paper reports
    {published.TABLE_4["accuracy"][published.FULL_SET]} on its own corpus.
    """,
    name="front-replication",
)

# %% [markdown]
# ## Table 5: each preposition, and the forest
#
# A preposition's *recall* is the share of its test labels that a model finds. Forest@4 counts a
# label as found if it is among the forest's top four. The forest does not use equation 2, so it is
# the same in both of our rows.

# %% tags=["remove-input"]
table_5 = paper_tables.table_5(result)
tuned = study.tuned_forest()[-1].classifier
say(f"""
    The paper tuned its forest for validation accuracy, and got 10 trees of depth 5. Tuning 30 trees
    on our corpus gives depth {tuned.max_depth} and leaves of at least {tuned.min_samples_leaf}.
    The download adds the forest at the paper's settings, the standard deviations, and the
    prepositions that our test rows lack.
""")
shown, caption = paper_tables.table_5_shown(table_5, result), "Table 5. Recall by preposition."
show_table(shown, "table-5", caption, corpora, digits=2, download=table_5)

# %% [markdown]
# The paper sums this up by *macro* recall, which weighs each preposition equally. *Micro* recall
# weighs each label equally, so common prepositions count for more. Which model is ahead can depend
# on that choice, even in the paper's own table.

# %% tags=["remove-input"]
means = paper_tables.mean_recalls(table_5, study.full)
shown = means[~means.index.get_level_values(1).str.contains("@3")]
caption = "Mean recall, on the full feature set."
show_table(shown, "mean-recalls", caption, corpora, digits=2, download=means)

# %% [markdown]
# ## Does it win on most prepositions?
#
# The paper counts the prepositions on which the model beats the forest's best guess: 14 of 17. That
# test is too easy, because one guess hardly ever names a rare word. Two *random* words would have a
# recall of 2 divided by the number of prepositions.

# %% tags=["remove-input"]
recalls = result.recalls().query("`Test labels` > 0")
chance, forest = 2 / len(corpus.labels), recalls["Forest@1, paper’s settings"]
verdicts = judge(study, "top-1")
tests = [f"{v.estimate} {v.reading} ({v.outcome})" for v in verdicts if v.estimate]
controls = [v.control_estimate.value for v in verdicts if v.control_estimate]
say(f"""
    They would beat the paper's forest on {(forest < chance).sum()} of our {len(forest)}. So we
    count a win only where the model beats both the tuned forest and chance, among the prepositions
    with 10 or more test labels. Its share of wins is then {listed(tests)}, and must be over a half.
    Its answers, shuffled among the pairs, win {span(controls or [float("nan")], ".2f")}.
    [Verdicts](00_verdicts.ipynb) has the same test against the top 2.
""")

# %% [markdown]
# ## Which words need language, and what does depth add?

# %% tags=["remove-input"]
named = recalls[recalls.index.isin(published.LANGUAGE_WORDS) & (recalls["Test labels"] >= 10)]
if corpus.has_boxes and len(named):
    lines = [
        f"{quoted(word)} has "
        + listed(
            f"{r[f'GloVe, {how}']:.2f} against {r[f'GF, {how}']:.2f} {how}" for how in READINGS
        )
        for word, r in named.iterrows()
    ]
    say(f"""
        The paper says that language does most for {quoted(published.LANGUAGE_WORDS)}. In our
        Table 5, comparing GloVe's recall with GF's, {"; ".join(lines)}. Each word has few labels,
        so we give a verdict only on the claim as a whole.
    """)

# %% [markdown]
# In Table 4's last step the paper adds depth, and also lowers $t$ from 0.6 to 0.5. It credits the
# whole gain to depth. Our verdict holds the number of words fixed instead, and needs
# [scenes with true depth](09_simulated.ipynb).
