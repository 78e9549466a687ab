# %% [markdown]
# # Where people ticked every word
#
# VRD's annotators usually gave one word for a pair, but the paper's gave every word that fits. So
# did the 32 participants in a
# [study at the University of Leeds](https://github.com/alrichardbollans/semantic-analysis-spatial-prepositions)
# by Richard-Bollans and colleagues in 2019, who looked at objects in virtual rooms.
#
# We keep the words that at least half of a pair's annotators gave. There are no boxes, so eight of
# the study's 3D measurements stand in for the paper's geometry. There are few pairs, so we use 20
# clusters, and score five folds of scenes.

# %%
from locative import compare
from studies.leeds import leeds_study
from studies.notebook import quoted, say, show_table

study = leeds_study()
corpus = study.corpus
result = compare(corpus, study.paper_models(), folds=5)

# %% tags=["remove-input"]
table = result.table()[["Set size", "Accuracy", "Macro recall"]].rename_axis(
    ["Features", "Reading"]
)
caption = "Scores with 95% intervals. They depend slightly on the copy of GloVe."
show_table(table, "leeds-scores", caption, corpus.title, digits=2)

commonest = corpus.Y.sum(axis=0).argmax()
constant = (corpus.Y[:, commonest] / corpus.Y.sum(axis=1)).mean()
lead = result.lead(("geometry", "as printed"), ("GloVe", "as printed"))
lacking = f"Our copy of GloVe lacks {quoted(corpus.stand_ins)}, so they have random vectors."
say(f"""
    The corpus has {len(corpus.pairs)} pairs in {corpus.pairs["image"].nunique()} scenes, with
    {corpus.Y.sum(axis=1).mean():.2f} labels per pair. Always answering
    {quoted(corpus.labels[commonest])} has an accuracy of {constant:.2f}. The last two rows show how
    well people agree with each other. {lacking if corpus.stand_ins else ""}

    With equation 2 as printed and the paper's $t$, geometry's accuracy minus language's is {lead}.
    The paper found language ahead.
""")

# %% [markdown]
# These scenes reuse a few objects in many arrangements, and the measurements were designed for
# these very words. Both favour geometry. Whether language beats geometry is therefore a fact about
# a corpus, more than about the method.
#
# The Leeds column of [Verdicts](00_verdicts.ipynb) tests each claim in these folds. Its figures
# differ from these, because it leaves out the sixth of the scenes on which the forests are tuned,
# and compares feature sets at people's number of words per pair.
