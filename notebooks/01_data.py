# %% [markdown]
# # Data
#
# Ask where a bicycle is, and “next to the car”, “near the car” and “in front of the car” can all
# be right at once. {cite:t}`birmingham2019` start from that observation: a model of spatial
# language should give the whole *set* of prepositions that fit two objects, not one winner.
#
# This chapter follows their section 3. It shows what one example looks like, then loads the
# corpus and sets it beside theirs.

# %%
import pandas as pd
from skimage.data import coffee

from locative import label_matrix, load_corpus
from studies.notebook import quoted, say, show_figure, show_table
from studies.relations import figures, paper_tables, published
from studies.relations.about import about_corpus
from studies.relations.experiments import Study

# %% [markdown]
# ## Figure 1: one pair, several prepositions
#
# An example is an ordered *pair*: a subject, an object, and a box around each, in pixels from the
# top left of the image. The model never sees the pixels themselves. Here is a pair as a row of
# the *pairs table*, the form in which Locative holds every corpus.

# %%
pair = pd.DataFrame({"image": ["coffee.png"], "subject": ["spoon"], "object": ["cup"]})
pair[["image_width", "image_height"]] = 600, 400
pair[["subject_xmin", "subject_ymin", "subject_xmax", "subject_ymax"]] = 325, 66, 426, 327
pair[["object_xmin", "object_ymin", "object_xmax", "object_ymax"]] = 172, 17, 409, 308
pair["prepositions"] = [("next to", "near", "against")]

# %% tags=["remove-input"]
show_figure(
    figures.figure_1(coffee(), pair),
    "figure-1",
    "Figure 1. Several prepositions fit one pair. Photograph by Rachel Michetti, CC0.",
    "none; the boxes and prepositions are a model-labelled illustration",
)

# %% [markdown]
# The order matters. Swap the two and “next to” survives, but “on” would become “under”.
#
# A table of your own is a CSV file with those columns, and a bar between prepositions. There is
# more in [the formats](../book/formats.md).

# %%
print(pair.assign(prepositions=pair["prepositions"].str.join("|")).to_csv(index=False))

# %% [markdown]
# ## The corpus
#
# The paper uses SpatialVOC2K {cite:p}`belz2018`, whose annotators ticked every French preposition
# that fits each pair, and estimated each object's depth. By default this book uses the spatial
# pairs of Visual Relationship Detection, or VRD {cite:p}`lu2016`, because that is the corpus we
# could run it on.
#
# `load_corpus()` gives whichever corpus the build was asked for, and `load_corpus("my_pairs.csv")`
# gives yours. A `Study` runs the paper's experiments on it. Here are five of its rows, without
# their boxes.

# %%
study = Study(load_corpus())
corpus = study.corpus
rows = corpus.pairs[["subject", "prepositions", "object"]].sample(frac=1, random_state=3).head()
shown = rows.assign(prepositions=rows["prepositions"].str.join(", ")).reset_index(drop=True)
show_table(shown, "rows", "Five pairs.", corpus.title)

# %% [markdown]
# A model needs the prepositions as numbers. `label_matrix` gives a row for each pair and a column
# for each preposition, with a 1 where people gave it. `corpus.Y` is that matrix for all the pairs,
# and `corpus.labels` names its columns.

# %%
words = sorted(set().union(*rows["prepositions"]))
pd.DataFrame(label_matrix(rows["prepositions"], words), columns=words)

# %% [markdown]
# The pairs are split three ways. We choose settings by fitting on the *training* rows and scoring
# on the *validation* rows. Those two together are the *development* rows, on which the final
# models are fitted. The *test* rows only ever score them. Each is a mask over the table.

# %%
parts = {"train": corpus.train, "validation": corpus.validation, "test": corpus.test}
{name: len(corpus.pairs[mask]) for name, mask in parts.items()}

# %%
scale = paper_tables.scale(corpus)
show_table(scale, "corpora", "The two corpora.", paper_tables.beside_paper(corpus), digits=2)

# %% tags=["remove-input"]
say(about_corpus(corpus))
if corpus.originals:
    names = pd.Series(corpus.originals, name="Original").rename_axis("In this book")
    show_table(names.to_frame(), "names", "The names in translation.", corpus.title)

# %% [markdown]
# ## Table 1: how many prepositions a pair has
#
# The size of the label sets decides how multi-label the problem really is. The sizes are the row
# sums of `corpus.Y`, and Table 1 counts them.

# %%
sizes = corpus.Y.sum(axis=1)
both = paper_tables.beside_paper(corpus)
show_table(paper_tables.table_1(sizes), "table-1", "Table 1. Sizes of the sets.", both, digits=1)

# %% tags=["remove-input"]
say(
    f"""{(sizes == 1).mean():.0%} of our pairs have exactly one preposition, against
    {published.TABLE_1[1] / published.TABLE_1.sum():.0%} of the paper's. """
    + (
        "We take each set to list every preposition that fits, as the paper does."
        if corpus.exhaustive
        else "We do not take these sets to be exhaustive: a missing preposition may fit, and "
        "nobody wrote it down. A model that offers “near” where the label is “next to” is marked "
        "wrong, so larger sets are punished, and our scores cannot be compared with the paper's "
        "one for one."
    )
)

# %% [markdown]
# ## Common and rare prepositions
#
# One more property will matter later. If a few prepositions dominate, a model can score well by
# ignoring the rest, and an average over pairs will tell a different story from an average over
# prepositions.

# %%
counts = pd.Series(corpus.Y.sum(axis=0), index=corpus.labels)
caption = "How many pairs have each preposition."
show_figure(figures.frequencies(counts), "frequencies", caption, corpus.title)

# %% tags=["remove-input"]
say(f"""
    The commonest, {quoted(counts.idxmax())}, is on {counts.max() / len(corpus.Y):.0%} of the
    pairs. The rarest, {quoted(counts.idxmin())}, is on {counts.min():,} of them.
""")

# %% [markdown]
# ## Try it
#
# Pick one subject and one object, such as “person” and “horse”, and count their prepositions:
# `corpus.pairs.query("subject == 'person' and object == 'horse'")["prepositions"].explode()`,
# then `.value_counts()`. How well could you guess the preposition without seeing the boxes?
