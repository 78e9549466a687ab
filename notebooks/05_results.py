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
from studies.notebook import plain, quoted, say, show_table
from studies.relations import paper_tables, published
from studies.relations.claims import judge
from studies.relations.experiments import BALANCED, PRINTED, Study
from studies.relations.reruns import confirmed

corpus = load_corpus()
study = Study(corpus)
models = study.paper_models() | study.forest_models()
result = compare(corpus, models, seeds=study.protocol.seeds)

# %% [markdown]
# ## Table 4: test scores
#
# Each block has the paper's row, then ours under each reading of equation 2. Our baseline always
# answers the commonest preposition.

# %%
table_4 = paper_tables.table_4(result)
accuracy = result.by_seed()["accuracy"].groupby(level=[0, 1]).mean()
commonest = corpus.Y[corpus.development].sum(axis=0).argmax()
constant = (result.Y[:, commonest] / result.Y.sum(axis=1)).mean()

# %% tags=["remove-input"]
corpora = paper_tables.beside_paper(corpus, depth=True)
shown = table_4.drop(columns=[f"{name} sd" for name in ("Set size", "Precision", "Recall", "F")])
caption = f"Table 4. Test scores at the paper's k and t: means of {study.protocol.refits} seeds."
show_table(shown, "table-4", caption + " ± is the standard deviation.", corpora, download=table_4)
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

# %%
table_5 = paper_tables.table_5(result)
tuned = study.tuned_forest()[-1].classifier

# %% tags=["remove-input"]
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
# weighs each label equally, so common prepositions count for more. Even in the paper's own table,
# the forest's top 4 is ahead on micro recall, and on macro recall without the three rarest words.

# %%
means = paper_tables.mean_recalls(table_5, study.full)

# %% tags=["remove-input"]
shown = means[~means.index.get_level_values(1).str.contains("@3")]
caption = "Mean recall, on the full feature set."
show_table(shown, "mean-recalls", caption, corpora, digits=2, download=means)

# %% [markdown]
# ## Does it win on most prepositions?
#
# The paper counts the prepositions on which the model beats the forest's best guess: 14 of 17. That
# test is too easy, because one guess hardly ever names a rare word. Even two *random* words pass it
# for many prepositions.

# %%
recalls = result.recalls().query("`Test labels` > 0")
wins = recalls["Forest@1, paper’s settings"] < 2 / len(corpus.labels)
print(f"Two random words beat the paper's forest on {wins.sum()} of {len(wins)} prepositions.")

# %% [markdown]
# So we count a win only where the model beats both the tuned forest and chance, among the
# prepositions with 10 or more test labels. Its share of wins must be over a half. The control is
# its own answers, shuffled among the pairs. [Verdicts](00_verdicts.ipynb) repeats this on the other
# corpora, and against the top 2.

# %%
for v in confirmed(judge(study, "top-1")):
    print(f"{v.reading}: {v.estimate}, {v.outcome}. Control: {v.control_estimate}")

# %% [markdown]
# ## Which words need language?
#
# The paper says that language does most for five words. Here are the recalls of those that have
# 10 or more test labels. They can point either way, so we judge only the claim as a whole.

# %%
named = recalls.filter(published.LANGUAGE_WORDS, axis=0).query("`Test labels` >= 10")
print(named.filter(regex="^(GloVe|GF),").T.sort_index().round(2))

# %% [markdown]
# In Table 4's last step the paper adds depth, and also lowers $t$ from 0.6 to 0.5. It credits the
# whole gain to depth. Our verdict holds the number of words fixed instead, and needs
# [scenes with true depth](09_simulated.ipynb).
