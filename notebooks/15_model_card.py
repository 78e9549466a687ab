# %% [markdown]
# # Model card: the ready model
#
# Locative ships with one trained model, so that `locative predict` works offline straight after
# installing. Given two class names and two boxes, it says which spatial prepositions describe the
# first object's place relative to the second. It is meant for describing a detector's output, for
# suggesting labels that a person will check, and as a baseline.
#
# This page loads the shipped file and scores it on VRD, whichever corpus the rest of the book was
# built on. The [explorer](../book/explorer.md) lets you try it.

# %%
from locative import load_corpus, ready_model
from studies import learnt
from studies.notebook import quoted, say, show_table
from studies.ready_model import facts

model = ready_model()
vrd = load_corpus("vrd")
test = vrd.pairs[vrd.test]

# %% [markdown]
# ## What it is, and what it learnt from
#
# It is the network of [Better models](12_better_models.ipynb), with two additions. It averages more
# networks, and as a side task it learnt VRD's other predicates, such as “wear” and “ride”, which it
# never answers with.
#
# Its only training data are the 4,000 training images of VRD {cite:p}`lu2016`, as labelled in
# English by that dataset's annotators. It never saw a pixel. The file holds the weights, counts of
# prepositions, and rows of GloVe {cite:p}`pennington2014`, which is in the public domain. The copy
# of VRD that we use states no terms for the annotations. `make model` rebuilds the file.

# %% tags=["remove-input"]
show_table(facts(model), "ready-facts", "The ready model.", vrd.title)

# %% [markdown]
# ## Scores
#
# The model has two operating points, both chosen on held-out training images. The *accurate* one is
# the default, and usually gives one preposition. The *balanced* one gives more, and names the rare
# ones more often. The first two rows are baselines that ignore the boxes.

# %%
scores = learnt.model_scores(model, test)

# %% tags=["remove-input"]
show_table(scores, "ready-scores", f"Scores on the {len(test):,} test pairs.", vrd.title)
say(f"""
    With a 95% interval from a bootstrap over images, accuracy at the accurate point is
    {learnt.model_interval(model, test)}. VRD's annotators usually gave one preposition where
    several would do, so “next to” counts as wrong when they wrote “beside”. These scores measure
    agreement with the annotation, which is harder than being right.
""")

# %% [markdown]
# Averages hide a good deal, so here is each preposition. A dash means that it was never predicted.

# %%
by_label = learnt.label_scores(model, test)

# %% tags=["remove-input"]
show_table(by_label, "ready-labels", "Each preposition on the test pairs.", vrd.title, digits=2)
missed = by_label.index[by_label["accurate", "Recall"] < 0.05]
say(f"At the accurate point, recall is under 5% for {quoted(missed)}.")

# %% [markdown]
# ## Classes that it has not seen
#
# Many COCO and VOC names are not among VRD's classes, and the model knows them only by their word
# vectors. Any other name is looked up in GloVe, if you have fetched it. A name with no vector is
# predicted from the boxes and the other name.
#
# To measure what that costs, we train two single networks, each without a different fifth of VRD's
# classes, and score the test pairs that have a missing class. The first and last rows are the ready
# model on those same pairs.

# %%
unfamiliar = learnt.new_classes(vrd, model)

# %% tags=["remove-input"]
show_table(unfamiliar, "ready-new-classes", "Accuracy as less is known of a class.", vrd.title)

# %% [markdown]
# ## Limits
#
# - **It never says “no relation”.** VRD lists only pairs that an annotator found worth describing,
#   so the model answers for any two boxes, however far apart. Its scores say which preposition, not
#   whether there is one. Cut pairs by nearness before you predict.
# - **Expect lower scores on your own pairs.** A detector's boxes may be looser than VRD's, its
#   classes are sometimes wrong, and most of its pairs are ones that nobody would describe. We have
#   no labels for such pairs, so we have not measured this.
# - **It has no depth and no pixels.** “Behind” and “in the front of” are guesses from the classes
#   and from where the boxes lie. It assumes an upright, everyday photograph, not an aerial view, a
#   document or a medical image.
# - **It leans on the nouns.** An unusual arrangement, such as a horse on a person, may get the
#   usual answer. Do not rely on it where a wrong answer could do harm.
# - **It speaks as VRD's annotators did**, “in the front of” included, and inherits their habits and
#   those of GloVe's text. For other words or another language, train your own with `locative fit`.
