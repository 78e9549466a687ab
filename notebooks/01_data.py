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

from locative import load_corpus
from studies.notebook import plain, quoted, say, show_figure, show_table
from studies.relations import figures, paper_tables
from studies.relations.protocol import Protocol

# %% [markdown]
# ## Figure 1: one pair, several prepositions
#
# An example is an ordered *pair*: a subject, an object, and a box around each, in pixels from the
# top left of the image. The model never sees the pixels themselves. Here is a pair as a row of
# the *pairs table*, the form in which Locative holds every corpus.

# %%
pair = pd.DataFrame(
    {"subject": ["spoon"], "object": ["cup"], "prepositions": [("next to", "near", "against")]}
)
pair[["subject_xmin", "subject_ymin", "subject_xmax", "subject_ymax"]] = 325, 66, 426, 327
pair[["object_xmin", "object_ymin", "object_xmax", "object_ymax"]] = 172, 17, 409, 308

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
# ## The corpus
#
# The paper uses SpatialVOC2K {cite:p}`belz2018`, whose annotators ticked every French preposition
# that fits each pair, and estimated each object's depth. By default this book uses the spatial
# pairs of Visual Relationship Detection, or VRD {cite:p}`lu2016`, because that is the corpus we
# could run it on. `load_corpus` gives whichever corpus the build was asked for.

# %%
corpus = Protocol.named().narrow(load_corpus())
scale = paper_tables.scale(corpus)

# %% tags=["remove-input"]
show_table(scale, "corpora", "The two corpora.", paper_tables.beside_paper(corpus), digits=2)
say(f"""
    This build's corpus is **{plain(corpus.title)}**, {corpus.credit}. Wherever depth is used,
    it is **{corpus.depth}**. We fit on {corpus.development.sum():,} development pairs and score
    on {corpus.test.sum():,} test pairs. To choose parameters, we hold out
    {corpus.validation.sum():,} of the development pairs for validation, by {corpus.split_by}.
""")
images = corpus.pairs["image"]
if shared := images[corpus.test & images.isin(images[corpus.development])].nunique():
    say(f"{shared:,} images have pairs on both sides of the test split, which may flatter scores.")
if empty := (~corpus.Y.any(axis=1)).sum():
    say(f"""
        {empty:,} pairs have no preposition. They are kept, and score 0 whatever is predicted. If
        they are only unlabelled, take them out of the table.
    """)
if corpus.stand_ins:
    say(f"""
        GloVe has no vector here for {quoted(corpus.stand_ins[:20])} ({len(corpus.stand_ins)} in
        all). Each gets a random vector instead, which tells it from other classes and no more.
    """)
if corpus.originals:
    names = pd.Series(corpus.originals, name="Original").rename_axis("In this book")
    show_table(names.to_frame(), "names", "The names in translation.", corpus.title)

# %% [markdown]
# ## Table 1: how many prepositions a pair has
#
# The size of the label sets decides how multi-label the problem really is. `corpus.Y` is the 0/1
# matrix with a row for each pair and a column for each preposition, so its row sums are the sizes.

# %%
sizes = paper_tables.table_1(corpus)

# %% tags=["remove-input"]
show_table(
    sizes, "table-1", "Table 1. Sizes of the sets.", paper_tables.beside_paper(corpus), digits=1
)
single = sizes.reindex([1], fill_value=0).iloc[0]
say(
    f"""{single["Ours: %"]:.0f}% of our pairs have exactly one preposition, against
    {single["Paper: %"]:.0f}% of the paper's. """
    + (
        "We take each set to list every preposition that fits, as the paper does."
        if corpus.exhaustive
        else "These sets are not exhaustive: a missing preposition may fit, and nobody wrote it "
        "down. A model that offers “near” where the label is “next to” is marked wrong, so "
        "larger sets are punished, and our scores cannot be compared with the paper's one for one."
    )
)

# %% [markdown]
# ## Common and rare prepositions
#
# One more property will matter later. If a few prepositions dominate, a model can score well by
# ignoring the rest, and an average over pairs will tell a different story from an average over
# prepositions.

# %% tags=["remove-input"]
show_figure(figures.frequencies(corpus), "frequencies", "Pairs a preposition.", corpus.title)
counts = pd.Series(corpus.Y.sum(axis=0), corpus.labels)
say(f"""
    The commonest, {quoted(counts.idxmax())}, is on {counts.max() / len(corpus.Y):.0%} of the
    pairs. The rarest, {quoted(counts.idxmin())}, is on {counts.min():,} of them.
""")
