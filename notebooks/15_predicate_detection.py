# %% [markdown]
# # A standard benchmark
#
# We know of no published scores on our 22 spatial predicates, so the last two chapters could only
# compare our models with each other. VRD {cite:p}`lu2016` has a standard task that others do
# report, *predicate detection*: given the boxes and classes of each annotated pair, name its
# relation. It has 70 predicates, verbs such as “wear” and “ride” among them.
#
# The published models look at the photograph. Ours does not, so this chapter also shows how far
# names and boxes alone can go. It is about VRD, whichever corpus the rest of the book was built on.

# %%
from studies import predicates
from studies.notebook import say, show_table, stored
from studies.predicates import MEASURES, OVERLAP, PUBLISHED

corpus = predicates.all_predicates()
unseen = predicates.unseen_triples(corpus)

# %% tags=["remove-input"]
say(f"""
    VRD's own split has {corpus.development.sum():,} training pairs and {corpus.test.sum():,} test
    pairs. The test pairs hold {corpus.Y[corpus.test].sum():,} distinct triples of subject,
    predicate and object. Of these, {unseen.sum():,} are *zero-shot*: no training image has that
    predicate between those two classes.
""")

# %% [markdown]
# ## The protocol
#
# A model makes $k$ guesses for each pair, either 1 or all 70. Each image keeps its 50 most
# confident guesses. *Recall at 50*, or R@50, is the percentage of all true triples that are among
# them. The zero-shot figure has the same guesses, and counts only the zero-shot triples.
#
# That leaves some details open, and they move the result. We score in two ways.
#
# Exact pairs
# : Each pair is a candidate once, and a guess must name that very pair's predicate.
#
# Overlap
# : This is the usual protocol. It follows the evaluation code of MATransE {cite:p}`matranse`.
#   A pair is a candidate once for each of its triples, so repeated guesses use up some of the 50
#   places. But a guess also counts for another pair of the same classes, if both boxes overlap it
#   with an intersection over union of at least a half.
#
# Even the second is not quite theirs. They keep triples that the annotations list twice, where we
# count each once, and they measure a box one pixel larger. Their zero-shot figures may also rank
# the guesses differently; we did not check.
#
# ## The results
#
# The class-pair counts are quick, so we compute them here.

# %%
counts = predicates.counts_recalls(corpus)

# %% [markdown]
# The network is `NetworkLabeller` with the settings and training of
# [Better models](14_better_models.ipynb), fitted on the 70 predicates. Nothing was tuned for this
# task. Five seeds take a few minutes, so their scores are stored.

# %%
runs = stored("predicate-detection")

# %% tags=["remove-input"]
show_table(
    predicates.summary(runs, counts),
    "predicate-detection",
    "R@50 in per cent. The published models see the pixels. The network's rows are stored, and "
    "are the mean and standard deviation of five seeds.",
    corpus.title,
    digits=2,
)
means, best = runs.groupby("protocol")[MEASURES].mean(), PUBLISHED.max()
gaps = (means - best).map(lambda gap: f"{abs(gap):.2f} points {'above' if gap > 0 else 'below'}")
say(f"""
    Under the usual overlap rule, the network recalls {means.loc[OVERLAP, "k = 1"]:.2f}% with one
    guess per pair, and {means.loc[OVERLAP, "k = 70"]:.2f}% with 70.
    That is {gaps.loc[OVERLAP, "k = 1"]} the best published row with one
    guess, and {gaps.loc[OVERLAP, "k = 70"]} with 70. On the zero-shot triples it is
    {gaps.loc[OVERLAP, "Zero-shot, k = 1"]} with one, and {gaps.loc[OVERLAP, "Zero-shot, k = 70"]}
    with 70.
""")

# %% [markdown]
# The first two published rows are from Jung's repository {cite:p}`jung`, and the third from
# MATransE's. They are the best that we could read, and later work may be better.
#
# ## What this does and does not show
#
# The benchmark asks only about pairs that an annotator chose to describe, and gives their true
# classes. Counting class pairs is already a strong answer to it, as the table shows. So a good
# score without pixels says as much about the benchmark as about the model: it does not show that
# pixels are useless for seeing relations.
#
# The spread between seeds is also not the whole uncertainty. Every seed is scored on the same
# thousand images, and another thousand would give other figures.
