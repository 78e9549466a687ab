# %% [markdown]
# # Data
#
# A bicycle can be “next to”, “near” and “in front of” a car all at once. So
# {cite:t}`birmingham2019` argue that a model should give the whole *set* of prepositions that fit
# two objects. This chapter follows their section 3.

# %%
import pandas as pd
from skimage.data import coffee

from locative import load_corpus
from studies.notebook import quoted, say, show_figure, show_table
from studies.relations import figures, paper_tables, published
from studies.relations.about import about_corpus

# %% [markdown]
# ## Figure 1: one pair, several prepositions
#
# An example is an ordered *pair*: a subject, an object, and a box around each, in pixels from the
# top left. The model never sees the photograph. Here is one pair as a row of a
# [pairs table](../book/formats.md).

# %%
pair = pd.DataFrame({"image": ["coffee.png"], "subject": ["spoon"], "object": ["cup"]})
pair[["image_width", "image_height"]] = 600, 400
pair[["subject_xmin", "subject_ymin", "subject_xmax", "subject_ymax"]] = 325, 66, 426, 327
pair[["object_xmin", "object_ymin", "object_xmax", "object_ymax"]] = 172, 17, 409, 308
pair["prepositions"] = [("next to", "near", "against")]
figure = figures.figure_1(coffee(), pair)

# %% tags=["remove-input"]
caption = "Figure 1. Several prepositions fit one pair. Photograph by Rachel Michetti, CC0."
show_figure(figure, "figure-1", caption, "none; a model-labelled illustration")

# %% [markdown]
# ## The corpus
#
# The paper uses SpatialVOC2K {cite:p}`belz2018`: PASCAL VOC photographs whose annotators ticked
# every French preposition that fits, and rated each object's depth. We could not obtain it. Our
# default is `vrd-voc`, the pairs of Visual Relationship Detection (VRD) {cite:p}`lu2016` whose two
# classes are both among VOC's.
#
# `load_corpus()` gives the corpus that the build was asked for. `load_corpus("vrd")` gives all of
# VRD, and `load_corpus("my_pairs.csv")` gives yours.

# %%
corpus = load_corpus()
counts = pd.Series(corpus.Y.sum(axis=0), index=corpus.labels)

# %% tags=["remove-input"]
both = paper_tables.beside_paper(corpus)
show_table(paper_tables.scale(corpus), "corpora", "The two corpora.", both, digits=2)
say(f"""
    {about_corpus(corpus)}

    Its commonest prepositions are {quoted(counts.nlargest(4).index)}. The paper's are
    {quoted(published.TABLE_5["train"].nlargest(4).index)}. Of our {len(counts)} prepositions,
    {(counts < 50).sum()} have under 50 labels. That will matter, because an average over
    prepositions gives the rare ones as much weight as the common ones.
""")
if corpus.originals:
    names = pd.Series(corpus.originals, name="Original").rename_axis("In this book")
    show_table(names.to_frame(), "names", "The names in translation.", corpus.title)

# %% [markdown]
# `corpus.Y` has a row for each pair and a column for each preposition, with a 1 where people gave
# it. We choose settings by fitting on the *training* rows and scoring the *validation* rows. Final
# models are fitted on both, the *development* rows, and scored on the *test* rows.

# %%
parts = {"train": corpus.train, "validation": corpus.validation, "test": corpus.test}
{name: len(corpus.pairs[mask]) for name, mask in parts.items()}

# %% [markdown]
# ## Table 1: how many prepositions a pair has

# %%
sizes = corpus.Y.sum(axis=1)
table_1 = paper_tables.table_1(sizes)

# %% tags=["remove-input"]
show_table(table_1, "table-1", "Table 1. Sizes of the sets.", both, digits=1)
say(f"""
    {(sizes == 1).mean():.0%} of our pairs have exactly one preposition, against
    {published.TABLE_1[1] / published.TABLE_1.sum():.0%} of the paper's.
""")
if not corpus.exhaustive:
    say("""
        These annotators did not list every word that fits, so a model that adds “near” to “next
        to” loses marks even when it is right. Compare patterns with the paper's, and not scores.
    """)
